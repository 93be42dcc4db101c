import asyncio

import pytest

from plateclick_common.errors import ServiceUnavailableError
from plateclick_common.messages.catalog import AnalyzerStatus
from plateclick_learner.catalog import analyzer_version
from plateclick_learner.catalog.analyzer_version import AnalyzerVersionTracker


class FakeRecipesClient:
    """Its version is the number of requests so far."""

    def __init__(self, is_reloadable):
        self.is_reloadable = is_reloadable
        self.is_available = True
        self.request_count = 0

    async def fetch_analyzer_status(self):
        if not self.is_available:
            raise ServiceUnavailableError("unavailable")
        self.request_count += 1
        status = AnalyzerStatus(version=str(self.request_count), is_reloadable=self.is_reloadable)
        await asyncio.sleep(0.01)
        return status


@pytest.mark.parametrize(("is_reloadable", "expected"), [(True, ["1", "2", "2"]), (False, ["1", "1", "1"])])
def test_callers_share_a_request_but_not_one_that_could_be_outdated(monkeypatch, is_reloadable, expected):
    monkeypatch.setattr(analyzer_version, "STATIC_VERSION_TTL_SECONDS", 60)
    tracker = AnalyzerVersionTracker(FakeRecipesClient(is_reloadable))

    async def get_versions():
        return await asyncio.gather(*(tracker.get_version() for _ in range(3)))

    assert asyncio.run(get_versions()) == expected


def create_tracker_after_outage(is_reloadable):
    tracker = AnalyzerVersionTracker(client := FakeRecipesClient(is_reloadable))
    asyncio.run(tracker.get_version())
    client.is_available = False
    return tracker


def test_outage_keeps_a_static_version_and_fails_with_a_reloadable_one(monkeypatch):
    monkeypatch.setattr(analyzer_version, "STATIC_VERSION_TTL_SECONDS", 0)
    assert asyncio.run(create_tracker_after_outage(is_reloadable=False).get_version()) == "1"
    with pytest.raises(ServiceUnavailableError):
        asyncio.run(create_tracker_after_outage(is_reloadable=True).get_version())
