"""Runs each API test in both modes: on `plateclick serve`, and on the compose file's separate services."""

import pytest

from tests.api.nutrition_catalog import build_nutrition_catalog
from tests.support.server import NO_RATE_LIMITS, run_embedded_server
from tests.support.stack import run_service_stack


@pytest.fixture(scope="package", params=[run_embedded_server, run_service_stack], ids=["embedded", "services"])
def run_server(request):
    """A context manager that runs a dedicated server in the current mode, given a directory and settings."""
    return request.param


@pytest.fixture(scope="package")
def server(run_server, tmp_path_factory):
    with run_server(tmp_path_factory.mktemp("server"), **NO_RATE_LIMITS) as running_server:
        yield running_server


@pytest.fixture
def nutrition_api(api):
    """A tenant with the nutrition catalog, whose user "u" has completed a quiz and prefers beef."""
    api.upsert_recipes(build_nutrition_catalog())
    api.complete_quiz()
    return api
