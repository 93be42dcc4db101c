"""Argument parsing, with one module for each command. Other imports are lazy, so that `--help` is fast."""
