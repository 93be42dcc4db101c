"""The `plateclick` command, which also assembles the services. It re-exports the Python client."""

from plateclick_client.errors import ApiError, PlateClickError, Unreachable
lazy from plateclick_client.client import Client

__all__ = ["ApiError", "Client", "PlateClickError", "Unreachable"]
