"""Locates the third-party executables that some tests need."""

import os
import shutil
import sys
from pathlib import Path

import pytest

POSTGRES_DIRECTORIES = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)  # not on Debian's PATH
SEARCH_PATH = [
    Path(sys.executable).parent,
    Path(sys.prefix, "programs", "bin"),
    os.environ["PATH"],
    *POSTGRES_DIRECTORIES,
]


def find_executable(name):
    return shutil.which(name, path=os.pathsep.join(map(str, SEARCH_PATH)))


def require_executable(name, install_hint):
    return find_executable(name) or pytest.skip(f"These tests need `{name}`: {install_hint}.")
