"""Backup and restore between SQLite and PostgreSQL, and between a local directory and S3."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx
import pytest

from tests.support.executables import find_executable
from tests.support.s3_server import run_s3_server
from tests.support.samples import build_recipes, create_photo
from tests.support.server import ApiClient, run_embedded_server
from tests.support.stack import run_service_stack

PUBLIC_URL_SETTINGS = {"public_url": "https://food.example"}


def seed_tenant(server):
    """Create a tenant with a photo, a deleted recipe, a trained model and an active quiz. Return (key, token)."""
    api = server.create_tenant()
    api.upsert_recipes(build_recipes())
    api.put("/v1/recipes/beef-curry/image", content=create_photo())
    api.wait_for_embeddings()
    for user in "abcdeu":
        api.complete_quiz(user, seed=ord(user), rounds=4)
    api.run_training()
    api.request_json("DELETE", "/v1/recipes/tofu-pie")
    api.answer_question(api.start_quiz(), [])
    return api.secret, api.create_user_client("u").secret


def fetch_tenant_state(url, api_key, token):
    """Return the recipes, the export of user "u", one photo and the rounded scores of that user."""
    api, user_client = ApiClient(url, api_key), ApiClient(url, token)
    photo_path = httpx.URL(api.request_json("GET", "/v1/recipes/beef-curry")["image_url"]).path
    scores = {recipe_id: round(score, 3) for recipe_id, score in user_client.get_scores().items()}
    return (
        api.list_all_items("/v1/recipes"),
        user_client.request_json("GET", "/v1/users/u/export"),
        api.get(photo_path).content,
        scores,
    )


def test_backup_round_trips_between_sqlite_with_local_photos_and_postgres_with_s3(tmp_path):
    with run_embedded_server(tmp_path / "first", **PUBLIC_URL_SETTINGS) as server:
        credentials = seed_tenant(server)
        *exact_state, scores = fetch_tenant_state(server.url, *credentials)
        subprocess.run(
            [find_executable("plateclick"), "backup", tmp_path / "first.zip", "--data-dir", server.settings.data_dir],
            check=True,
        )

    with (
        run_s3_server(tmp_path / "s3") as (s3_process, s3_settings),
        run_service_stack(tmp_path / "stack", **PUBLIC_URL_SETTINGS, **s3_settings) as stack,
    ):
        restore_result = stack.run_cli("restore", "-", input=(tmp_path / "first.zip").read_bytes())
        assert restore_result.returncode == 0, restore_result.stderr
        assert fetch_tenant_state(stack.url, *credentials) == (*exact_state, pytest.approx(scores, abs=2e-3))
        assert not list(stack.directory.glob("**/*.jpg"))
        assert stack.api.request_json("GET", "/v1/catalog")["recipes"] == 0
        api = ApiClient(stack.url, credentials[0])
        assert api.complete_quiz("newcomer")[0]["done"]
        assert b"Restore to a new one" in stack.run_cli("restore", tmp_path / "first.zip").stderr
        (tmp_path / "second.zip").write_bytes(stack.run_cli("backup", "-", check=True).stdout)
        s3_process.kill()
        error_response = api.put("/v1/recipes/beef-pie/image", content=create_photo("blue"))
        assert (error_response.status_code, "photo store" in error_response.json()["detail"]) == (503, True)
        assert api.complete_quiz("another")[0]["done"]

    subprocess.run(
        [find_executable("plateclick"), "restore", tmp_path / "second.zip", "--data-dir", tmp_path / "last" / "data"],
        check=True,
    )
    with run_embedded_server(tmp_path / "last", **PUBLIC_URL_SETTINGS) as server:
        assert fetch_tenant_state(server.url, *credentials) == (*exact_state, pytest.approx(scores, abs=2e-3))


def test_backup_during_writes_is_consistent_snapshot_with_all_photos(server, tmp_path):
    api, stop_event = server.create_tenant(), threading.Event()

    def run_write_loop():
        for index in count():
            if stop_event.is_set():
                return
            api.request_json("PUT", f"/v1/recipes/{index}", {"title": "Dish"})
            api.put(f"/v1/recipes/{index}/image", content=create_photo(size=(8 + index, 8))).raise_for_status()

    with ThreadPoolExecutor() as executor:
        write_future = executor.submit(run_write_loop)
        result = server.run_cli("backup", tmp_path / "backup.zip")
        stop_event.set()
    assert (result.returncode, write_future.result()) == (0, None)
    subprocess.run(
        [find_executable("plateclick"), "restore", tmp_path / "backup.zip", "--data-dir", tmp_path / "data"], check=True
    )
    with run_embedded_server(tmp_path) as restored_server:
        api = ApiClient(restored_server.url, api.secret)
        recipes = api.list_all_items("/v1/recipes")
        api.request_json("PUT", "/v1/users/u", {})
        assert sorted(int(recipe["id"]) for recipe in recipes) == list(range(len(recipes))) != []
        assert all(api.get(recipe["image_url"]).is_success for recipe in recipes)
        assert len(api.list_all_items("/v1/users/u/preferences")) == len(recipes)
