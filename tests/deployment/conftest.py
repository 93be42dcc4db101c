"""Runs the deployment tests on the separate services, with one stack for each module."""

import pytest

from tests.support.stack import run_service_stack


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with run_service_stack(tmp_path_factory.mktemp("stack")) as stack:
        yield stack
