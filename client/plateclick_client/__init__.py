"""The Python client of PlateClick. `plateclick_client.models` has its request and response models."""

from plateclick_client.errors import ApiError, PlateClickError, Unreachable
lazy from plateclick_client.client import Client

__all__ = ["ApiError", "Client", "PlateClickError", "Unreachable"]
