"""Metric learning for the photo encoder (Yang et al., §4)."""
