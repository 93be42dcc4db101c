"""Authentication and rate limiting: tenants, API keys and user tokens."""
