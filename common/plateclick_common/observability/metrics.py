"""Every Prometheus metric. They are served on a separate port, and no label identifies a tenant or a user."""

from prometheus_client import Counter, Histogram

REQUEST_SECONDS = Histogram(
    "plateclick_request_seconds",
    "Request latency.",
    ["method", "route", "status"],
    buckets=(0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30),
)
TASK_STEPS = Counter("plateclick_chore_steps", "Steps of background tasks.", ["chore", "outcome"])
JOBS = Counter("plateclick_jobs", "Jobs that finished.", ["kind", "status"])
STATE_CACHE_LOOKUPS = Counter("plateclick_hot_states", "Lookups of a user's cached engine state.", ["outcome"])
DEPENDENCY_FAILURES = Counter("plateclick_part_failures", "Failed calls to another service or to Redis.", ["part"])
