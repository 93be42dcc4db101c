"""Turns the text of a source record that no field holds into the recipe's notes."""
