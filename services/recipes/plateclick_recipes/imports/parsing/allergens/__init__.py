"""Parses the columns of allergen matrices and allergen lists."""
