"""The foods, their names and the other known words, loaded from TOML files."""
