"""Helpers shared by the recorder and the tests. They prefer REST and the command to internal modules."""

import hashlib
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import numpy as np

from plateclick_common.settings import Settings
from plateclick_embedding.models.loading import load_encoder
from tests.support.server import run_embedded_server

RELEASES_DIRECTORY = Path(__file__).parent
RELEASE_DIRECTORIES = sorted(path.parent for path in RELEASES_DIRECTORY.glob("*/expected.json"))
MODEL_KINDS = ["basis", "crowd", "habits"]
# Stored vectors are tagged with the encoder's name, and links in responses start with the public URL.
SERVER_SETTINGS = {"encoder_model": "fixture/fake-encoder", "public_url": "http://plateclick.test"}


class RestClient(httpx.Client):
    def __init__(self, url, secret):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {secret}"}, timeout=60, trust_env=False)

    def request_json(self, method, path, body=None, **request_options):
        response = self.request(method, path, json=body, **request_options)
        assert response.is_success, f"{method} {path} returned {response.status_code}: {response.text}"
        return response.json() if response.content else None

    def wait_for_processing(self):
        wait_until(lambda: self.request_json("GET", "/v1/catalog")["waiting"] == 0)

    def answer_question(self, quiz, liked_substring):
        """Answer the current question, liking each dish whose id contains `liked_substring`."""
        question = quiz["question"]
        liked_ids = [dish["id"] for dish in question["dishes"] if liked_substring in dish["id"]]
        liked_ids = liked_ids[:1] if question["kind"] == "pair" else liked_ids
        answer = {"round": quiz["round"], "liked": liked_ids, "seconds": 2.5}
        return self.request_json("POST", f"/v1/quizzes/{quiz['id']}/answers", answer)

    def fetch_scores(self, user_id, ranking_request):
        ranking = self.request_json("POST", f"/v1/users/{user_id}/rankings", ranking_request)
        return {
            "scores": {item["recipe"]["id"]: item["score"] for item in ranking["items"]},
            "excluded_ids": sorted(exclusion["recipe_id"] for exclusion in ranking["excluded"]),
        }

    def fetch_sha256(self, path):
        return hashlib.sha256(self.get(path).raise_for_status().content).hexdigest()


def wait_until(predicate, timeout_seconds=180):
    deadline = time.monotonic() + timeout_seconds
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"predicate returned {result!r} after timeout_seconds={timeout_seconds}"
        time.sleep(0.05)
    return result


@contextmanager
def start_server(root_directory, **settings):
    """Serve `root_directory / "data"` in this process with the fake encoder, and yield the server's URL."""
    with run_embedded_server(root_directory, **SERVER_SETTINGS, **settings) as server:
        yield server.url


def run_command(*arguments, **environment):
    """Run `plateclick` with additional environment variables, and return its standard output."""
    command = [sys.executable, "-m", "plateclick", *map(str, arguments)]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def read_api_key(data_directory):
    return (data_directory / "api-key").read_text("utf-8").strip()


def execute_sql(data_directory, statement, *parameters):
    """Execute one statement on the database of a stopped server, and return its rows."""
    with closing(sqlite3.connect(data_directory / "plateclick.db")) as connection, connection:
        return connection.execute(statement, parameters).fetchall()


def compute_encoder_vectors(archive_directory):
    """Return unit vectors for the name and then the content of each photo in an unpacked `encoder.zip`."""
    encoder = load_encoder(Settings(encoder_model=str(archive_directory / "encoder"), encoder_device="cpu"))
    photo_paths = sorted(archive_directory.glob("*.jpg"))
    text_vectors = encoder.embed_texts([path.stem for path in photo_paths])
    vectors = np.vstack([text_vectors, encoder.embed_photos([path.read_bytes() for path in photo_paths])])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
