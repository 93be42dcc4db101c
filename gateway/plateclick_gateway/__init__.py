"""The gateway, the only public port: authentication, rate limits, the reverse proxy, API docs and web pages."""
