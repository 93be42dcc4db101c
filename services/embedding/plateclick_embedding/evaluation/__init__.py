"""Retrieval metrics that measure how well an encoder groups the photos of a class (Yang et al., §6.1)."""
