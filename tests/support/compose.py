"""The compose file, as Docker Compose itself resolves it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.executables import find_executable

PROJECT_ROOT = Path(__file__).parents[2]


def find_compose_command():
    if executable := find_executable("docker-compose"):
        return [executable]
    if shutil.which("docker") and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode:
        return ["docker", "compose"]
    pytest.skip(
        "These tests need Docker Compose 2 or newer, though no Docker engine. conda-forge has `docker-compose`."
    )


def copy_deployment(directory):
    shutil.copy(PROJECT_ROOT / "docker-compose.yml", directory)
    shutil.copytree(PROJECT_ROOT / "deploy", directory / "deploy")


def resolve_services(directory, *options, **settings):
    """Write a .env with `settings` as an operator would, and return the services that Compose resolves."""
    command = find_compose_command()
    copy_deployment(directory)
    subprocess.run([directory / "deploy" / "write-env"], check=True, capture_output=True)
    with (directory / ".env").open("a") as file:
        for name, value in settings.items():
            name = name if name.isupper() else f"PLATECLICK_{name.upper()}"
            print(f"{name}={','.join(value) if isinstance(value, list) else value}", file=file)
    arguments = [*command, "--profile", "tools", *options, "config", "--format", "json"]
    return json.loads(subprocess.check_output(arguments, cwd=directory))["services"]
