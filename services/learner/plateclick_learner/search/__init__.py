"""Search by text or photo, similar recipes and healthier alternatives."""
