"""The command's global options."""

import subprocess
import sys
import tomllib
from pathlib import Path

PYPROJECT_PATH = Path(__file__).parents[2] / "pyproject.toml"


def test_version_option_prints_the_project_version(plateclick):
    expected_version = tomllib.loads(PYPROJECT_PATH.read_text("utf-8"))["project"]["version"]
    result = plateclick("--version")
    assert (result.status, result.out) == (0, f"plateclick {expected_version}\n")


def test_help_imports_no_heavy_library():
    script = "import atexit, sys, plateclick.main; atexit.register(lambda: print(*sys.modules)); plateclick.main.main()"
    output = subprocess.check_output([sys.executable, "-c", script, "--help"], text=True)
    module_names = set(output.splitlines()[-1].split())
    assert "typer" in module_names
    assert not module_names & {"celery", "fastapi", "httpx", "numpy", "sqlalchemy", "torch"}
