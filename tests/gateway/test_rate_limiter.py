"""The token bucket rate limiter."""

from hypothesis import given
from hypothesis import strategies as st

from plateclick_gateway.auth.rate_limiter import RateLimiter


@given(st.integers(1, 50), st.lists(st.floats(0, 5), max_size=200))
def test_acquisitions_are_bounded_by_capacity_plus_refill(limit_per_minute, intervals_seconds):
    elapsed_seconds = 0.0
    limiter = RateLimiter(limit_per_minute, lambda: elapsed_seconds)
    acquired_count = 0
    for interval_seconds in intervals_seconds:
        elapsed_seconds += interval_seconds
        acquired_count += limiter.try_acquire("a")
    min_count = min(len(intervals_seconds), limit_per_minute)
    assert min_count <= acquired_count <= limit_per_minute * (1 + elapsed_seconds / 60) + 1e-6
    elapsed_seconds += 60
    assert all(limiter.try_acquire("a") for _ in range(limit_per_minute))
