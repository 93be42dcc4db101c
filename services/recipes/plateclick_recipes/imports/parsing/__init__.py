"""Parses an uploaded file into entries, without SQL or network access. The entry point is `detection.parse_file`."""
