"""An image of a catalog in which similar recipes are adjacent (Yang et al., Fig. 7)."""
