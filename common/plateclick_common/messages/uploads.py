"""Chunked uploads, from the gateway to the recipes service."""

UPLOAD_HEADER = "x-plateclick-upload"
"""Holds the upload's id and the number of parts that the gateway has already sent, separated by a space."""
