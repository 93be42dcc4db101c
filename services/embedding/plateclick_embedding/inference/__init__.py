"""Preprocessing, batching and the networks that turn photos and texts into vectors.

This package imports nothing else from the project and runs on Python 3.12, so that it can be benchmarked by itself on
a GPU host.
"""
