"""Every public name of each release still exists. Additional names are allowed."""

import json

import httpx
import pytest
from prometheus_client import REGISTRY

import plateclick
from tests.release.harness import read_api_key, start_server, wait_until
from tests.release.public_names import collect_public_names

PATHS_OUTSIDE_OPENAPI = ["/healthz", "/readyz", "/docs", "/quiz", "/console", "/static/widget.js"]
TASK_NAMES = [
    "embed",
    "fetch",
    "judge",
    "sweep",
    "jobs",
    "imports",
    "sweep_imports",
    "schedule training",
    "finish erasures",
]


@pytest.fixture(scope="module")
def current_names(tmp_path_factory):
    return collect_public_names(tmp_path_factory.mktemp("names"))


@pytest.mark.parametrize("category", ["openapi", "commands", "settings", "client", "metrics"])
def test_released_names_exist(release_directory, current_names, category):
    released_names = json.loads((release_directory / "public_names.json").read_text("utf-8"))[category]
    assert sorted(set(released_names) - set(current_names[category])) == []


def test_task_names_are_metric_label_values(tmp_path):
    def get_idle_step_count(task_name):
        return REGISTRY.get_sample_value("plateclick_chore_steps_total", {"chore": task_name, "outcome": "idle"})

    with start_server(tmp_path, train_interval=3600, fetch_images=True):
        wait_until(lambda: all(map(get_idle_step_count, TASK_NAMES)), timeout_seconds=30)


def test_released_ueda_parameters_are_accepted(expected, tmp_path):
    with start_server(tmp_path, ueda=expected["ueda_parameters"]) as url:
        assert httpx.get(f"{url}/healthz", trust_env=False).is_success


def test_unknown_ueda_parameter_is_rejected(tmp_path):
    """Shows that `test_released_ueda_parameters_are_accepted` fails if a parameter is renamed."""
    with pytest.raises(Exception, match="unknown_parameter"), start_server(tmp_path, ueda={"unknown_parameter": 1}):
        pass


def test_paths_outside_openapi_are_served(tmp_path):
    with start_server(tmp_path) as url, httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        assert [path for path in PATHS_OUTSIDE_OPENAPI if not client.get(path).is_success] == []


def test_api_error_has_status_and_problem(tmp_path):
    with (
        start_server(tmp_path) as url,
        plateclick.Client(url=url, key=read_api_key(tmp_path / "data")) as client,
        pytest.raises(plateclick.ApiError) as error,
    ):
        client.get_recipe("missing")
    assert error.value.status == error.value.problem.status == 404
