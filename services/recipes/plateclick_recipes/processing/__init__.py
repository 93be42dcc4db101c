"""Background processing of recipes: photo download, reanalysis and embedding."""
