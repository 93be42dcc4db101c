"""Derives a recipe's allergens, diets, course and traits from its fields."""
