import os

import pytest
from hypothesis import settings

from tests.support.samples import build_recipes
from tests.support.server import NO_RATE_LIMITS, run_embedded_server
from tests.support.website import run_website

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("PLATECLICK_")]:
    del os.environ[name]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Turn a skip into a failure in CI, where every dependency must be installed."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with run_embedded_server(tmp_path_factory.mktemp("server"), **NO_RATE_LIMITS) as running_server:
        yield running_server


@pytest.fixture
def api(server):
    """A client with the API key of a new, empty tenant."""
    with server.create_tenant() as client:
        yield client


@pytest.fixture
def seeded_api(api):
    api.upsert_recipes(build_recipes())
    return api


@pytest.fixture
def site():
    with run_website() as website:
        yield website
