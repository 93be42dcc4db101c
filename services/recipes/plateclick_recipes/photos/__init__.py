"""Photo normalization, download and storage."""
