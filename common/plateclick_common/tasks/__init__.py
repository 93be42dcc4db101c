"""Background tasks and the job queue."""
