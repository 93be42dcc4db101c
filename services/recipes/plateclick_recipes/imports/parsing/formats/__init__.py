"""One parser module for each file format."""
