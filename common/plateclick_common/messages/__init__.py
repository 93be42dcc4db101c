"""Internal messages between services. Public models are in `plateclick_client.schemas`."""
