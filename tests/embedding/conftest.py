"""Fixtures for the embedding tests."""

import pytest

from tests.support.models import write_small_siglip


@pytest.fixture(scope="session")
def small_siglip(tmp_path_factory):
    return str(write_small_siglip(tmp_path_factory.mktemp("siglip")))
