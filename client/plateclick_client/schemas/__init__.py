"""Every public request and response model. Class names are OpenAPI schema names, so they must not change."""
