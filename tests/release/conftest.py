"""Fixtures that run each test once for every recorded release."""

import json

import pytest

from tests.release.harness import RELEASE_DIRECTORIES


@pytest.fixture(scope="session", params=RELEASE_DIRECTORIES, ids=lambda directory: directory.name)
def release_directory(request):
    return request.param


@pytest.fixture(scope="session")
def expected(release_directory):
    return json.loads((release_directory / "expected.json").read_text("utf-8"))
