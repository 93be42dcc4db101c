"""Takes parsed entries to the database: batching, matching, validation, merging and writing."""
