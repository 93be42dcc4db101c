"""Header detection and row parsing, shared by CSV files, workbooks and JSON objects."""
