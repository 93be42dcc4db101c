"""The import API: stores an uploaded file, imports it as a background job, and serves the report."""
