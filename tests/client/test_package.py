"""The client is usable without the server or its libraries."""

import subprocess
import sys
import tomllib

import pytest

from tests.support.compose import PROJECT_ROOT

SERVER_MODULES = {"fastapi", "numpy", "plateclick_common", "scipy", "sqlalchemy", "torch"}


def read_project(path):
    return tomllib.loads(path.read_text("utf-8"))["project"]


@pytest.mark.parametrize("package", ["plateclick", "plateclick_client"])
def test_client_imports_no_server_library(package):
    code = f"import sys, {package}.models; from {package} import Client; print(*sys.modules)"
    imported_modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "httpx" in imported_modules and not SERVER_MODULES.intersection(imported_modules)


def test_client_and_server_declare_the_same_version_and_client_dependencies():
    client = read_project(PROJECT_ROOT / "client" / "pyproject.toml")
    server = read_project(PROJECT_ROOT / "pyproject.toml")
    assert (client["version"], client["requires-python"]) == (server["version"], server["requires-python"])
    assert set(client["dependencies"]) <= set(server["dependencies"])
