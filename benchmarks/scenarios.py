"""Benchmarks of throughput, overload, bulk events, restart time, memory, training and latency during embedding."""

import json
import random
import statistics
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from deployment import Deployment, read_memory_mib, wait_for_embeddings
from load_generator import LoadGenerator, run_baseline_proxy, run_load, time_quiz
from sqlalchemy import create_engine, insert
from synthetic_data import generate_events, generate_import_archive, generate_photo

from plateclick_recipes.tables import events

WARMUP_SECONDS = 1
LOAD_DURATION_SECONDS = 8


def measure_throughput(deployment: Deployment, catalog_size: int) -> None:
    """Compare the throughput of quizzes and recommendations with the baseline proxy's, then overload the server."""
    user_ids: list[str] = []

    def send_answer(generator: LoadGenerator) -> Awaitable[object]:
        return generator.send_request("POST", "/", {"round": 1, "liked": ["a"]})

    def complete_quiz(generator: LoadGenerator) -> Awaitable[object]:
        return generator.complete_quiz(user_ids)

    def get_recommendations(generator: LoadGenerator) -> Awaitable[object]:
        return generator.send_request("GET", f"/v1/users/{random.choice(user_ids)}/recommendations?limit=10")

    with run_baseline_proxy() as proxy:
        run_load(proxy, send_answer, WARMUP_SECONDS)
        baseline = run_load(proxy, send_answer, LOAD_DURATION_SECONDS)
    print("baseline proxy:", baseline)
    for name, scenario in (("quiz", complete_quiz), ("recommendations", get_recommendations)):
        run_load(deployment.api, scenario, WARMUP_SECONDS)
        result = run_load(deployment.api, scenario, LOAD_DURATION_SECONDS)
        ratio = result.requests_per_second / baseline.requests_per_second
        print(f"{name}: {result}; {ratio:.2f} of the baseline", flush=True)
    overload_result = run_load(deployment.api, get_recommendations, LOAD_DURATION_SECONDS, connection_count=900)
    print("recommendations from 900 connections:", overload_result)


def measure_bulk_events(deployment: Deployment, catalog_size: int) -> None:
    """Compare one request of 10,000 events with a direct insert of as many rows, in one statement and one commit."""
    engine = create_engine(deployment.database_url)
    request_durations = []
    insert_durations = []
    for run_index in range(5):
        batch = [
            event
            for user_index in range(100)
            for event in generate_events(f"bulk-{run_index}-{user_index}", 100, catalog_size)
        ]
        body = json.dumps({"events": batch})
        response = deployment.api.post("/v1/events", content=body, headers={"content-type": "application/json"})
        request_durations.append(response.elapsed.total_seconds())
        rows = [
            {"incarnation": event["user_id"].ljust(37), "id": event["at"], "recipe_id": event["recipe_id"]}
            | {"revision": 1, "row": 1, "kind": 1, "time": 1.0}
            for event in batch
        ]
        start_time = time.perf_counter()
        with engine.begin() as connection:
            connection.execute(insert(events), rows)
        insert_durations.append(time.perf_counter() - start_time)
    request_ms = statistics.median(request_durations) * 1e3
    insert_ms = statistics.median(insert_durations) * 1e3
    print(f"10,000 events: {request_ms:.0f} ms, direct insert {insert_ms:.0f} ms: {request_ms / insert_ms:.1f}×")


def measure_restart(deployment: Deployment, catalog_size: int) -> None:
    time_quiz(deployment.api, "before")
    deployment.kill_learner()
    start_time = time.perf_counter()
    deployment.start_learner()
    deployment.api.post("/v1/users/after/quizzes", json={})
    elapsed_seconds = time.perf_counter() - start_time
    for path in ("recommendations", "profile"):
        deployment.api.get(f"/v1/users/before/{path}")
    peak_mib = read_memory_mib(deployment.get_pid("learner"), peak=True)
    print(f"from kill -9 to the first quiz: {elapsed_seconds:.1f} s; peak memory of the learner: {peak_mib} MiB")


def measure_quiz_memory(deployment: Deployment, catalog_size: int, quiz_count: int = 100_000) -> None:
    """Each quiz has only two rounds, because memory depends on the number of users and not on the number of rounds."""
    user_ids: list[str] = []
    while len(user_ids) < quiz_count:
        run_load(deployment.api, lambda generator: generator.complete_quiz(user_ids, rounds=2), duration_seconds=60)
        print(f"{len(user_ids):,} quizzes: {read_memory_mib(deployment.get_pid('learner'))} MiB", flush=True)


def measure_training(deployment: Deployment, catalog_size: int, user_count: int = 100_000) -> None:
    api = deployment.api
    events_per_user = 50
    users_per_batch = 200
    for offset in range(0, user_count, users_per_batch):
        batch = [
            event
            for user_index in range(offset, offset + users_per_batch)
            for event in generate_events(f"t{user_index}", events_per_user, catalog_size)
        ]
        api.post("/v1/events", json={"events": batch})
    start_time = time.perf_counter()
    job = api.post("/v1/jobs", json={"kind": "train"}).json()
    while not (job := api.get(f"/v1/jobs/{job['id']}").json())["finished_at"]:
        time.sleep(1)
    elapsed_seconds = time.perf_counter() - start_time
    peak_mib = read_memory_mib(deployment.get_pid("worker"), peak=True)
    print(
        f"training on {user_count:,} users and {events_per_user * user_count:,} events {job['status']}: "
        f"{elapsed_seconds:.0f} s, peak memory {peak_mib} MiB"
    )


def measure_latency_during_embedding(deployment: Deployment, catalog_size: int, photo_count: int = 300) -> None:
    """Meaningful only with the real encoder. The load is 50 answers per second, about a tenth of the capacity."""
    api = deployment.api

    def measure_p99_ms(should_stop: Callable[[list[float]], bool]) -> float:
        latencies: list[float] = []
        while not should_stop(latencies):
            latencies += time_quiz(api, f"p{random.random()}", think_time_seconds=0.02)[1:]
        return float(np.percentile(latencies, 99)) * 1e3

    def upload_photos(photos: list[bytes]) -> None:
        for index, photo in enumerate(photos):
            api.put(f"/v1/recipes/{index}/image", content=photo)
        wait_for_embeddings(api)

    def import_archive(archive: bytes) -> None:
        job = api.post("/v1/imports", params={"name": "dishes.zip"}, content=archive).json()
        while not (job := api.get(f"/v1/imports/{job['id']}").json())["finished_at"]:
            time.sleep(0.5)
        assert job["counts"]["created"] == photo_count and not job["counts"]["failed_photos"], job
        wait_for_embeddings(api)

    workloads = {
        "imported": (import_archive, generate_import_archive(photo_count)),
        "individually uploaded": (upload_photos, [generate_photo() for _ in range(min(catalog_size, photo_count))]),
    }
    upload_photos([generate_photo()])  # The first photo loads the encoder.
    idle_ms = measure_p99_ms(lambda latencies: len(latencies) > 600)
    for name, (send_photos, payload) in workloads.items():
        with ThreadPoolExecutor() as executor:
            future = executor.submit(send_photos, payload)
            busy_ms = measure_p99_ms(lambda _, future=future: future.done())
        future.result()
        print(
            f"p99 of an answer: {idle_ms:.1f} ms idle, {busy_ms:.1f} ms while {name} photos are embedded: "
            f"{busy_ms / idle_ms:.1f}×"
        )
