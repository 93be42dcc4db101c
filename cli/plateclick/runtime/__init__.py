"""Assembles and runs the services, either as one embedded server or as one process for each service."""
