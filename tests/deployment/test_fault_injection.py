"""Kills and restarts each service in turn, under a load of quizzes, events, imports and training."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import httpx
import pytest

from tests.support.samples import build_recipes, create_photo, write_jsonl
from tests.support.server import ApiClient, get_question_ids, wait_until
from tests.support.stack import APP_SERVICES, run_service_stack

QUIZ_CLIENT_COUNT = 3
RECIPES_PER_IMPORT = 150
DEPENDENCY_LABELS = {"recipes": "recipes service", "learner": "learner service", "postgres": "database"}


class RetryingApiClient(ApiClient):
    """Retries a request with the same idempotency key after a 503 or a transport error, and after no other error."""

    def __init__(self, api):
        super().__init__(api.url, api.secret)
        self.acknowledged_count = 0
        self.retry_count = 0

    def request(self, method, path, **options):
        headers = {"Idempotency-Key": f"{id(self)}-{self.acknowledged_count}"}
        deadline = time.monotonic() + 120
        while True:
            try:
                response = super().request(method, path, headers=headers, **options)
                if response.status_code != 503:
                    self.acknowledged_count += 1
                    return response
            except httpx.TransportError:
                pass
            assert time.monotonic() < deadline
            self.retry_count += 1
            time.sleep(0.1)


def run_quiz_loop(api, client_index, stop_event):
    """Complete quizzes, with one event per answer. Return the acknowledged answers and final scores by user id."""
    results_by_user = {}
    for index in count():
        if stop_event.is_set():
            return results_by_user
        user, answers = f"{client_index}-{index}", []
        quiz = api.start_quiz(user, seed=index, engine=("adaptive", "plateclick")[index % 2])
        while not quiz["done"]:
            answers.append(sorted(recipe_id for recipe_id in get_question_ids(quiz) if "beef" in recipe_id))
            quiz = api.answer_question(quiz, answers[-1])
            api.record_events("viewed", build_recipes()[len(answers)]["id"], user=user)
            time.sleep(0.03)
        results_by_user[user] = answers, api.get_scores(user)


def run_import_loop(stack, api_key, site, stop_event):
    retrying_client = RetryingApiClient(ApiClient(stack.url, api_key))
    for import_index in count():
        if stop_event.is_set():
            return import_index * RECIPES_PER_IMPORT
        rows = [
            {"id": f"{import_index}-{row_index}", "title": f"Dish {import_index} {row_index}"}
            for row_index in range(RECIPES_PER_IMPORT)
        ]
        for row_index, recipe in enumerate(rows[:20]):
            file_name = f"{recipe['id']}.png"
            site.pages[f"/{file_name}"] = photo = create_photo((import_index, row_index, 0), image_format="PNG")
            (stack.directory / file_name).write_bytes(photo)
            recipe["image"] = file_name if row_index % 2 else f"{site.url}/{file_name}"
        run_import = partial(
            stack.run_cli,
            "import",
            write_jsonl(stack.directory / "more.jsonl", rows),
            env={"PLATECLICK_API_KEY": api_key},
        )
        while b"Start the server" in (result := run_import()).stderr:
            # The command retries after a lost connection, but exits if its first connection fails.
            assert retrying_client.request("GET", f"/v1/recipes/{import_index}-0").status_code == 404
        assert result.returncode == 0, result.stderr


def run_training_loop(api, stop_event):
    job_ids = []
    while not stop_event.wait(1):
        job_ids.append(api.request_json("POST", "/v1/jobs", {"kind": "train"})["id"])
    return job_ids


def wait_for_progress(quiz_clients, futures):
    initial_counts = [api.acknowledged_count for api in quiz_clients]
    for api, initial_count in zip(quiz_clients, initial_counts, strict=True):
        wait_until(
            lambda api=api, initial_count=initial_count: (
                api.acknowledged_count > initial_count + 20 or any(future.done() for future in futures)
            )
        )
    assert not any(future.done() and future.result() for future in futures)


def check_outage(stack, service, quiz_clients, futures):
    if service in DEPENDENCY_LABELS:
        path = "/v1/users/nobody" + ("/recommendations" if service == "learner" else "")
        for response in (stack.api.get(path), stack.api.get("/readyz")):
            assert (response.status_code, response.headers["retry-after"]) == (503, "5")
            assert DEPENDENCY_LABELS[service] in response.json()["detail"]
    elif service != "gateway":
        retry_count = sum(api.retry_count for api in quiz_clients)
        wait_for_progress(quiz_clients, futures)
        assert stack.api.get("/readyz").status_code == 200
        assert sum(api.retry_count for api in quiz_clients) == retry_count


def test_acknowledged_writes_are_not_lost_or_duplicated_across_outages(tmp_path, site):
    with (
        run_service_stack(tmp_path, fetch_images=True, fetch_allowed_hosts=["127.0.0.1"]) as stack,
        ThreadPoolExecutor() as executor,
    ):
        stack.api.upsert_recipes(build_recipes())
        other_tenant, stop_event = stack.create_tenant(), threading.Event()
        quiz_clients = [RetryingApiClient(stack.api) for _ in range(QUIZ_CLIENT_COUNT)]
        quiz_futures = [
            executor.submit(run_quiz_loop, api, client_index, stop_event)
            for client_index, api in enumerate(quiz_clients)
        ]
        import_future = executor.submit(run_import_loop, stack, other_tenant.secret, site, stop_event)
        training_future = executor.submit(run_training_loop, RetryingApiClient(other_tenant), stop_event)
        futures = [*quiz_futures, import_future, training_future]
        try:
            for service in (*APP_SERVICES, "redis", "postgres"):
                wait_for_progress(quiz_clients, futures)
                with stack.simulate_outage(service):
                    check_outage(stack, service, quiz_clients, futures)
            for _ in range(2):
                wait_for_progress(quiz_clients, futures)
                stack.redis.flushall()
        finally:
            stop_event.set()

        imported_count, catalog_status = import_future.result(), other_tenant.request_json("GET", "/v1/catalog")
        assert (catalog_status["recipes"], catalog_status["with_photos"], catalog_status["waiting"]) == (
            imported_count,
            imported_count // RECIPES_PER_IMPORT * 20,
            0,
        )
        for job_id in training_future.result():
            assert wait_until(
                lambda job_id=job_id: other_tenant.request_json("GET", f"/v1/jobs/{job_id}")["finished_at"]
            )
            assert other_tenant.request_json("GET", f"/v1/jobs/{job_id}")["status"] == "succeeded"
        results_by_user = {user: result for future in quiz_futures for user, result in future.result().items()}
        with stack.simulate_outage("learner", "redis"):
            pass
        for user, (answers, scores) in results_by_user.items():
            export = stack.api.request_json("GET", f"/v1/users/{user}/export")
            [quiz] = export["quizzes"]
            assert len(export["events"]) == len({event["recipe_id"] for event in export["events"]}) == len(answers)
            assert [quiz_round["liked"] for quiz_round in quiz["rounds"]] == answers
            assert stack.api.get_scores(user) == pytest.approx(scores, abs=1e-4)
        assert len(results_by_user) > 3 * QUIZ_CLIENT_COUNT
        assert sum(api.retry_count for api in quiz_clients) > 0
        assert not any('"status": 500' in stack.read_log(service) for service in APP_SERVICES)


def test_tasks_with_lost_notifications_run_once_with_two_workers(tmp_path, site):
    site.pages |= {f"/{index}.jpg": create_photo((index * 6, 0, 0)) for index in range(40)}
    recipes = [{**recipe, "image": f"{site.url}/{index}.jpg"} for index, recipe in enumerate(build_recipes(40))]
    with run_service_stack(
        tmp_path, [*APP_SERVICES, "worker2"], fetch_images=True, fetch_allowed_hosts=["127.0.0.1"]
    ) as stack:
        with stack.simulate_outage("worker", "worker2", "redis"):
            stack.api.request_json("POST", "/v1/recipes", {"recipes": recipes})
            job = stack.api.request_json("POST", "/v1/jobs", {"kind": "train"})
        # Repeated upserts notify both workers concurrently.
        for _ in range(10):
            stack.api.request_json("POST", "/v1/recipes", {"recipes": recipes})
        stack.api.wait_for_embeddings()
        assert wait_until(lambda: stack.api.request_json("GET", f"/v1/jobs/{job['id']}")["status"] == "succeeded")
    assert sorted(path for _, path in site.requests) == sorted(site.pages)
