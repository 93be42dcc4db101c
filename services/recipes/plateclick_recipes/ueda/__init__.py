"""Ingredient preferences and recipe scores by the method of Ueda et al. (2011), computed from a user's events."""
