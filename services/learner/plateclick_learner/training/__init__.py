"""The `train` job, which fits the models that a tenant's users share."""
