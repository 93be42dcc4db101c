"""Recording and listing user events."""
