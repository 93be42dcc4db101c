"""Checks that the version hashes cover every file that affects an analysis."""

import ast
import importlib
import inspect
from pathlib import Path

import pytest

import plateclick_recipes
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.ingredients import Taxonomy

PACKAGE_DIRECTORY = Path(plateclick_recipes.__file__).parent
MODULES_WITHOUT_EFFECT = {"plateclick_common.errors"}


def list_dependencies(*package_names):
    """Return every file in the packages, and the source of every project module that they import."""
    paths = {
        path
        for name in package_names
        for path in (PACKAGE_DIRECTORY / name).rglob("*.*")
        if path.suffix != ".pyc" and not path.name.startswith(".")
    }
    module_names = set()
    for path in (path for path in paths if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                module_names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("plateclick"):
                for alias in node.names:
                    value = getattr(importlib.import_module(node.module), alias.name)
                    module_names.add((inspect.getmodule(value) or importlib.import_module(node.module)).__name__)
    project_modules = {name for name in module_names if name.startswith("plateclick")} - MODULES_WITHOUT_EFFECT
    return paths | {Path(importlib.import_module(name).__file__) for name in project_modules}


@pytest.fixture
def find_unhashed_files(monkeypatch):
    """Return a function that lists the paths for which a simulated edit does not change `compute_version()`."""
    read_bytes = Path.read_bytes

    def find(paths, compute_version):
        original_version = compute_version()
        unhashed_paths = []
        for edited_path in sorted(paths):
            with monkeypatch.context() as patch:
                patch.setattr(
                    Path, "read_bytes", lambda path, edited=edited_path: read_bytes(path) + b"\n" * (path == edited)
                )
                if compute_version() == original_version:
                    unhashed_paths.append(edited_path)
        return unhashed_paths

    return find


def test_taxonomy_version_depends_on_every_source_and_data_file(find_unhashed_files):
    paths = list_dependencies("ingredients")
    assert {"line_parser.py", "dairy.toml", "diet.py"} <= {path.name for path in paths}
    assert find_unhashed_files(paths, lambda: Taxonomy([]).version) == []


def test_analyzer_version_depends_on_every_source_and_data_file(find_unhashed_files):
    paths = list_dependencies("analysis", "drawings")
    assert {"courses.toml", "spec_builder.py", "savory.toml", "catalog.py"} <= {path.name for path in paths}
    assert find_unhashed_files(paths, lambda: RecipeAnalyzer(Taxonomy([])).version) == []


def test_analyzer_version_depends_on_the_operator_file(taxonomy, tmp_path):
    (path := tmp_path / "foods.toml").write_text('[names]\nrice = "Reis"')
    assert RecipeAnalyzer(Taxonomy.load(path)).version != RecipeAnalyzer(taxonomy).version
