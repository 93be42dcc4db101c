"""The embedded server on a loopback port with a real SQLite file, and a REST client for tests."""

import socket
import subprocess
import time
from concurrent.futures import wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import httpx
from anyio.from_thread import start_blocking_portal

import plateclick_embedding.app
from plateclick.runtime.data_directory import DATABASE_FILE
from plateclick.runtime.database import open_database
from plateclick.runtime.embedded import create_embedded_app
from plateclick.runtime.process import create_http_server
from plateclick_common.clients.transports import create_asgi_transport
from plateclick_common.ids import generate_id
from plateclick_common.settings import Settings
from plateclick_gateway.auth import tenants
from tests.support.fake_encoder import FakeEncoder

NO_RATE_LIMITS = {"user_rate_limit": 10**6, "failed_login_limit": 10**6}
"""Settings for a server that many tests share."""


def wait_until(predicate, timeout_seconds=60, poll_interval_seconds=0.02):
    deadline = time.monotonic() + timeout_seconds
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"predicate returned {result!r} after timeout_seconds={timeout_seconds}"
        time.sleep(poll_interval_seconds)
    return result


def get_question_ids(quiz):
    return [dish["id"] for dish in quiz["question"]["dishes"]]


def get_recipe_ids(response):
    return [item["recipe"]["id"] for item in response["items"]]


class ApiClient(httpx.Client):
    def __init__(self, url, secret):
        headers = {"Authorization": f"Bearer {secret}"}
        super().__init__(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)
        self.url = url
        self.secret = secret

    def request_json(self, method, path, body=None, **params):
        response = self.request(method, path, json=body, params=params)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def wait_for_embeddings(self, timeout_seconds=60):
        wait_until(lambda: self.request_json("GET", "/v1/catalog")["waiting"] == 0, timeout_seconds)

    def upsert_recipes(self, recipes):
        self.request_json("POST", "/v1/recipes", {"recipes": recipes})
        self.wait_for_embeddings()

    def create_user_client(self, user):
        self.request_json("PUT", f"/v1/users/{user}", {})
        return ApiClient(self.url, self.request_json("POST", f"/v1/users/{user}/tokens", {})["token"])

    def start_quiz(self, user="u", **options):
        return self.request_json("POST", f"/v1/users/{user}/quizzes", {"seed": 1, **options})

    def answer_question(self, quiz, liked):
        return self.request_json("POST", f"/v1/quizzes/{quiz['id']}/answers", {"round": quiz["round"], "liked": liked})

    def complete_quiz(self, user="u", likes="beef", **options):
        """Answer a quiz, liking each dish with `likes` in its id. Return the quiz and each round's dish ids."""
        quiz, rounds = self.start_quiz(user, **options), []
        while not quiz["done"]:
            rounds.append(get_question_ids(quiz))
            liked = [dish_id for dish_id in get_question_ids(quiz) if likes in dish_id]
            quiz = self.answer_question(quiz, liked[:1] if quiz["question"]["kind"] == "pair" else liked)
        return quiz, rounds

    def get_scores(self, user="u", **params):
        """Return the scores by recipe id in descending order, without the feed's diversity penalty."""
        ids = self.get_recommended_ids(user, limit=200, **params)
        items = self.request_json("POST", f"/v1/users/{user}/rankings", {"recipe_ids": sorted(ids), **params})["items"]
        return {item["recipe"]["id"]: item["score"] for item in items}

    def get_recommended_ids(self, user="u", **params):
        return get_recipe_ids(self.request_json("GET", f"/v1/users/{user}/recommendations", **params))

    def record_events(self, event_type, *recipe_ids, user="u", days_ago=None):
        at = {} if days_ago is None else {"at": (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()}
        events = [{"user_id": user, "recipe_id": recipe_id, "type": event_type, **at} for recipe_id in recipe_ids]
        outcome = self.request_json("POST", "/v1/events", {"events": events})
        assert not outcome["rejected"], outcome

    def list_all_items(self, path, **params):
        page = self.request_json("GET", path, **params)
        items = page["items"]
        while page["next_cursor"]:
            page = self.request_json("GET", path, cursor=page["next_cursor"], **params)
            items += page["items"]
        return items

    def run_training(self):
        job = self.request_json("POST", "/v1/jobs", {"kind": "train"})
        wait_until(lambda: self.request_json("GET", f"/v1/jobs/{job['id']}")["finished_at"])
        return self.request_json("GET", f"/v1/jobs/{job['id']}")


@dataclass
class RunningServer:
    url: str
    api: ApiClient
    settings: Settings

    def run_in_transaction(self, callback):
        with closing(open_database(self.settings)) as database, database.begin_transaction() as connection:
            return callback(connection)

    def dump_database(self):
        """Return the bytes of the database files, read by a subprocess: closing them here would drop SQLite's locks."""
        return subprocess.check_output(["cat", *self.settings.data_dir.glob(f"{DATABASE_FILE}*")])

    def create_tenant(self):
        name = generate_id("tenant")
        self.run_in_transaction(lambda connection: tenants.create_tenant(connection, name))
        return ApiClient(
            self.url, self.run_in_transaction(lambda connection: tenants.create_key(connection, name, "test"))[1]
        )


@contextmanager
def run_embedded_server(directory, demo=False, load_encoder=lambda _: FakeEncoder(), **overrides):
    directories = {"data_dir": directory / "data", "cache_dir": directory / "cache"}
    settings = Settings(**{**directories, "train_interval": 0, "fetch_images": False, **overrides})
    embedding = create_asgi_transport(plateclick_embedding.app.create_app(settings, load_encoder))
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        start_blocking_portal(backend_options={"use_uvloop": True}) as portal,
        portal.wrap_async_context_manager(create_embedded_app(settings, demo, embedding)) as (gateway, key),
    ):
        server = create_http_server(gateway)
        server_future = portal.start_task_soon(server.serve, [listener.dup()])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with ApiClient(url, key) as api:
                yield RunningServer(url, api, settings)
        finally:
            server.should_exit = True
            wait([server_future])
