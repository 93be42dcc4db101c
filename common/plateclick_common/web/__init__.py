"""The FastAPI setup that all four services share."""
