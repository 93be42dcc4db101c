"""Code that two or more services share. It has no food logic."""
