"""Static checks of the compose file, the Dockerfile and the CI workflow, which need no Docker engine."""

import re
import subprocess

import pytest

from plateclick_common.settings import Settings
from tests.support.compose import PROJECT_ROOT, copy_deployment, find_compose_command, resolve_services
from tests.support.executables import require_executable


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return resolve_services(tmp_path_factory.mktemp("compose"))


def test_only_gateway_publishes_port_and_only_on_loopback(services):
    published_ports = [
        (name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])
    ]
    assert published_ports == [("gateway", "127.0.0.1")]


def test_every_long_running_service_has_healthcheck_and_restart_policy(services):
    long_running = {name for name, service in services.items() if service["restart"] != "no" and service["healthcheck"]}
    assert set(services) - long_running == {"migrate", "cli"}


def test_no_service_runs_as_root(services):
    stages = re.split(r"^FROM .* AS ", (PROJECT_ROOT / "deploy" / "Dockerfile").read_text(), flags=re.MULTILINE)
    non_root_stages = {stage.split()[0] for stage in stages if "\nUSER 10001\n" in stage}
    assert all(service.get("user") or service["build"]["target"] in non_root_stages for service in services.values())


def test_only_embedding_service_uses_embedding_image_and_it_has_no_database_credentials(services):
    names = [name for name, service in services.items() if service.get("build", {}).get("target") == "embedding"]
    assert names == ["embedding"]
    assert not re.search("DATABASE|POSTGRES|REDIS|API_KEY", str(services["embedding"]["environment"]))


def test_gpu_override_reserves_gpu(tmp_path):
    embedding = resolve_services(tmp_path, "-f", "docker-compose.yml", "-f", "deploy/gpu.yml")["embedding"]
    assert embedding["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def test_secrets_have_no_defaults_and_write_env_creates_unique_private_ones_without_overwriting(tmp_path, services):
    copy_deployment(tmp_path)
    result = subprocess.run([*find_compose_command(), "config"], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode > 0, "deploy/write-env" in result.stderr) == (True, True)
    subprocess.run(tmp_path / "deploy" / "write-env", check=True)
    env_text = (tmp_path / ".env").read_text()
    assert subprocess.run(tmp_path / "deploy" / "write-env").returncode == 1
    assert ((tmp_path / ".env").read_text(), (tmp_path / ".env").stat().st_mode & 0o777) == (env_text, 0o600)
    assert len(set(re.findall("[0-9a-f]{48}", env_text + str(services)))) == 8


def test_dockerfile_passes_hadolint():
    subprocess.run(
        [require_executable("hadolint", "make test installs it"), "deploy/Dockerfile"], cwd=PROJECT_ROOT, check=True
    )


def test_workflow_passes_actionlint():
    linter = require_executable("actionlint", "conda-forge has it")
    subprocess.run([linter, *PROJECT_ROOT.glob(".github/workflows/*.yml")], check=True)


def test_every_setting_is_documented():
    documented_names = set(
        re.findall(r"^\| `PLATECLICK_(\w+)`", (PROJECT_ROOT / "docs" / "settings.md").read_text(), re.MULTILINE)
    )
    assert documented_names >= {name.upper() for name in Settings.model_fields}
