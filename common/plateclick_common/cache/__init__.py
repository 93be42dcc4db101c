"""Byte caches, in memory and in Redis."""
