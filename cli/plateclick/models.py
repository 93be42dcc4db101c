"""The request and response models of `plateclick_client`."""

from plateclick_client.models import *  # noqa: F403
from plateclick_client.models import __all__ as __all__
