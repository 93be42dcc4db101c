"""`plateclick serve` in a subprocess, with the real encoder."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from huggingface_hub import snapshot_download
from PIL import Image

from plateclick.runtime.server import STARTER_MENU_PATH
from plateclick_common.settings import DEFAULT_MODEL, DEFAULT_MODEL_REVISION
from tests.support.samples import build_recipes, write_jsonl
from tests.support.server import ApiClient, get_question_ids, wait_until

COMMAND = [sys.executable, "-m", "plateclick"]


@pytest.fixture(scope="module")
def model_directory():
    try:
        return snapshot_download(DEFAULT_MODEL, revision=DEFAULT_MODEL_REVISION)
    except OSError as error:
        pytest.skip(f"The real encoder needs huggingface.co: {error}")


@pytest.fixture
def environment(tmp_path):
    directories = {"PLATECLICK_CACHE_DIR": str(tmp_path / "cache"), "XDG_STATE_HOME": str(tmp_path / "state")}
    return {**os.environ, **directories, "PLATECLICK_DATA_DIR": ""}


@contextmanager
def run_server_process(directory, environment, *options):
    """Yield the server's process and a client. Its output goes to the file `log` in `directory`."""
    log_path = directory / "log"
    with log_path.open("w") as log_file:
        arguments = [*COMMAND, "serve", "--data-dir", directory / "data", "--port", "0", *options]
        process = subprocess.Popen(arguments, env=environment, stdout=log_file, stderr=log_file)
    try:
        wait_until(lambda: process.poll() is not None or "/docs" in log_path.read_text(), 600)
        assert process.poll() is None, log_path.read_text()
        url = re.search(r"(http://\S+)/docs", log_path.read_text())[1]
        yield process, ApiClient(url, (directory / "data" / "api-key").read_text().strip())
    finally:
        process.kill()
        process.wait()


def test_demo_learns_a_dessert_preference_and_keeps_it_after_sigkill(model_directory, tmp_path, environment):
    with run_server_process(tmp_path, environment, "--demo") as (_, api):
        recipes = api.list_all_items("/v1/recipes")
        assert len(recipes) == len(STARTER_MENU_PATH.read_text("utf-8").splitlines()) >= 150
        assert all(recipe["embedded"] and "model-written" in recipe["credit"] for recipe in recipes)
        dessert_ids = [recipe["id"] for recipe in recipes if recipe["course"] == "dessert"]
        guest = httpx.post(f"{api.url}/demo/guests", trust_env=False).json()
        guest_api = ApiClient(api.url, guest["token"])
        user_id = guest["user_id"]
        held_out_ids = dessert_ids[::2]
        assert guest_api.delete(f"/v1/recipes/{dessert_ids[0]}").status_code == 403
        quiz = guest_api.start_quiz(user_id, exclude_ids=held_out_ids)
        while quiz["round"] < 12:
            liked_ids = [recipe_id for recipe_id in get_question_ids(quiz) if recipe_id in dessert_ids]
            quiz = guest_api.answer_question(quiz, liked_ids)
        scores = guest_api.get_scores(user_id)
        assert len(set(list(scores)[:25]) & set(held_out_ids)) >= 0.7 * len(held_out_ids)
        assert f"{api.url}/demo" in (tmp_path / "log").read_text()

    with run_server_process(tmp_path, environment, "--demo") as (process, api):
        guest_api = ApiClient(api.url, guest["token"])
        assert get_question_ids(guest_api.request_json("GET", f"/v1/quizzes/{quiz['id']}")) == get_question_ids(quiz)
        assert guest_api.get_scores(user_id) == pytest.approx(scores, abs=1e-4)
        process.terminate()
        assert process.wait(30) == 0
    log = (tmp_path / "log").read_text()
    assert not any(text in log for text in ("Loading the encoder", "Traceback", api.secret))
    assert (tmp_path / "data" / "api-key").stat().st_mode & 0o777 == 0o600


def test_local_model_embeds_photos_and_import_finds_the_registered_key(model_directory, tmp_path, environment):
    colors = {"red": (200, 20, 20), "crimson": (220, 30, 50), "green": (20, 160, 40), "leaf": (50, 180, 40)}
    for name, color in colors.items():
        Image.new("RGB", (300, 200), color).save(tmp_path / f"{name}.png")
    rows = [{"id": name, "title": "Special", "image": f"{name}.png"} for name in colors]
    server_environment = {**environment, "PLATECLICK_ENCODER_MODEL": model_directory, "HF_HUB_OFFLINE": "1"}
    with run_server_process(tmp_path, server_environment) as (_, api):
        catalog_path = write_jsonl(tmp_path / "recipes.jsonl", rows)
        subprocess.run([*COMMAND, "import", catalog_path], env={**environment, "PLATECLICK_URL": api.url}, check=True)
        api.complete_quiz(likes="red", exclude_ids=["crimson", "leaf"])
        assert list(api.get_scores()) == ["red", "crimson", "leaf", "green"]


def test_sigint_during_embedding_exits_cleanly(model_directory, tmp_path, environment):
    with run_server_process(tmp_path, environment) as (process, api):
        api.request_json("POST", "/v1/recipes", {"recipes": build_recipes()})
        wait_until(lambda: "The encoder runs on" in (tmp_path / "log").read_text(), 300)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0


def test_demo_reports_how_to_use_a_local_model_when_the_download_fails(tmp_path, environment, site):
    environment |= {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_ENDPOINT": site.url}
    arguments = [*COMMAND, "serve", "--demo", "--data-dir", tmp_path, "--port", "0"]
    result = subprocess.run(arguments, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 1
    assert "PLATECLICK_ENCODER_MODEL=DIRECTORY" in result.stderr
    assert "Traceback" not in result.stderr


def test_port_in_use_is_reported(tmp_path, environment, site):
    arguments = [*COMMAND, "serve", "--data-dir", tmp_path, "--port", str(site.server_port)]
    result = subprocess.run(arguments, env=environment, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "Choose another --port" in result.stderr
