"""The embedding service: photos and text to vectors."""
