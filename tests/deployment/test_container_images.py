"""Builds each image's Python environment as the Dockerfile does, and runs its services with the real encoder."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from tests.support.compose import PROJECT_ROOT
from tests.support.samples import build_recipes, create_photo, write_jsonl
from tests.support.stack import APP_SERVICES, run_service_stack


def copy_build_context(directory):
    """Copy the paths that .dockerignore includes to `directory`."""
    for name in (line[1:] for line in (PROJECT_ROOT / ".dockerignore").read_text().split() if line.startswith("!")):
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (PROJECT_ROOT / name).is_dir() else shutil.copy)(PROJECT_ROOT / name, directory / name)
    return directory


@pytest.fixture(scope="module")
def images_directory():
    if os.environ.get("CI") != "true":
        pytest.skip("Building the images' environments installs PyTorch again (6 GB). Set CI=true to run these tests.")
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        context_directory = copy_build_context(directory / "source")
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", directory, context_directory], check=True
        )
        for image in ("app", "embedding"):
            subprocess.run(
                [sys.executable, context_directory / "deploy" / "environment.py", image, directory / image], check=True
            )
            subprocess.run(
                [directory / image / "bin" / "pip", "install", "--no-deps", *directory.glob("*.whl")], check=True
            )
        yield directory


def test_only_embedding_image_has_torch(images_directory):
    assert [
        path.relative_to(images_directory).parts[0] for path in images_directory.glob("*/lib/*/site-packages/torch")
    ] == ["embedding"]


def test_image_environments_import_catalog_and_run_quiz(images_directory, tmp_path):
    programs = {name: [images_directory / "app" / "bin" / "plateclick"] for name in (*APP_SERVICES, "migrate", "cli")}
    programs["embedding"] = [images_directory / "embedding" / "bin" / "plateclick"]
    (tmp_path / "dish.png").write_bytes(create_photo(image_format="PNG"))
    catalog_path = write_jsonl(
        tmp_path / "recipes.jsonl", [{**build_recipes()[0], "image": "dish.png"}, *build_recipes()[1:]]
    )
    with run_service_stack(tmp_path / "stack", programs=programs) as stack:
        # The model comes from this machine's hub cache, so that it is downloaded once for all the tests.
        (tmp_path / "stack" / "encoder" / "huggingface").mkdir(parents=True, exist_ok=True)
        (tmp_path / "stack" / "encoder" / "huggingface" / "hub").symlink_to(ensure_hub_cache_directory())
        import_result = stack.run_cli("import", catalog_path)
        assert import_result.returncode == 0, import_result.stderr
        smoke_test_command = [sys.executable, PROJECT_ROOT / "deploy" / "try_quiz.py"]
        assert b"15 rounds answered" in subprocess.check_output(
            smoke_test_command, env={**stack.get_environment("cli"), "no_proxy": "*"}
        )
        stack.api.complete_quiz(likes="chocolate")
        assert all("chocolate" in recipe_id for recipe_id in list(stack.api.get_scores())[:5])
        assert stack.api.run_training()["status"] == "succeeded"
        assert stack.run_cli("backup", tmp_path / "backup.zip").returncode == 0


def ensure_hub_cache_directory():
    Path(HF_HUB_CACHE).mkdir(parents=True, exist_ok=True)
    return HF_HUB_CACHE
