"""Meal plans, for one user or a group."""
