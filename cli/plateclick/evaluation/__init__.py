"""Offline evaluation: replays of users' ratings and histories, which measure recommendation accuracy.

The serialized field names of the result classes are the keys of `results.json`.
"""
