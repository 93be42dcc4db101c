"""Latency of quiz answers and searches on an idle server, and while the same server embeds recipes.

For the encoder's own throughput, see inference.py.
"""

import json
import time
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import httpx
import numpy as np
import typer
from deployment import run_command, start_deployment

from plateclick.runtime.server import STARTER_MENU_PATH

REQUEST_INTERVAL_SECONDS = 0.01


def measure_latency(api: httpx.Client, phase: str, duration_seconds: float) -> None:
    """Complete a quiz and a search as one new user after another, and print the latencies under the label `phase`."""
    latencies_ms = defaultdict(list)

    def send_timed_request(operation: str, method: str, path: str, **options: object) -> dict:
        time.sleep(REQUEST_INTERVAL_SECONDS)
        response = api.request(method, path, **options)
        latencies_ms[operation].append(response.elapsed.total_seconds() * 1000)
        return response.json()

    deadline = time.monotonic() + duration_seconds
    while time.monotonic() < deadline:
        user_id = f"{phase}-{len(latencies_ms['search'])}"
        quiz = api.post(f"/v1/users/{user_id}/quizzes", json={}).json()
        while question := quiz["question"]:
            answer = {"round": quiz["round"], "liked": [question["dishes"][0]["id"]]}
            quiz = send_timed_request("answer", "POST", f"/v1/quizzes/{quiz['id']}/answers", json=answer)
        # Each query is new, so that it misses the query cache.
        send_timed_request("search", "GET", f"/v1/users/{user_id}/search", params={"q": f"warm soup {user_id}"})
    for operation, samples in sorted(latencies_ms.items()):
        median, p99 = np.percentile(samples, [50, 99])
        print(f"{phase:<10} {len(samples):4} × {operation}: median {median:.1f} ms, p99 {p99:.1f} ms")


def main(
    recipe_directory: Annotated[Path, typer.Argument(help="A directory with recipes.jsonl and its photos.")],
    duration_seconds: Annotated[float, typer.Option("--seconds", help="The duration of each phase.")] = 15,
    recipe_count: Annotated[int, typer.Option("--recipes", help="Recipes to embed in the second phase.")] = 400,
) -> None:
    lines = (recipe_directory / "recipes.jsonl").read_text("utf-8").splitlines()
    with start_deployment(real_encoder=True) as deployment:
        run_command(deployment.env, "import", STARTER_MENU_PATH)
        api = deployment.api
        measure_latency(api, "idle", duration_seconds)
        for recipe_id, recipe in enumerate(map(json.loads, lines[:recipe_count])):
            api.put(f"/v1/recipes/{recipe_id}", json={"title": recipe["title"]})
            api.put(f"/v1/recipes/{recipe_id}/image", content=(recipe_directory / recipe["image"]).read_bytes())
        measure_latency(api, "embedding", duration_seconds)
        is_still_embedding = api.get("/v1/catalog").json()["waiting"]
        assert is_still_embedding, f"Embedding finished during the measurement. Use --recipes above {recipe_count}."


if __name__ == "__main__":
    typer.run(main)
