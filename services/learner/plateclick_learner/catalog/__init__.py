"""The in-memory replica of each tenant's catalog and models, and the candidate filters."""
