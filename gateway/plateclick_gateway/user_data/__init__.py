"""Export, erasure and merging of a user's data across services."""
