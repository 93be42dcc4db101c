"""Parses what a text states about allergens and diets: warnings, denials, claims and codes."""
