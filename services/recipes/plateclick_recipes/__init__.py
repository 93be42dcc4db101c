"""The recipes service: the system of record for recipes, their photos, users and events."""
