"""Feeds and rankings, for one user or a group."""
