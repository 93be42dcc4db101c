"""Sequential and concurrent HTTP load, and a minimal reverse proxy as the baseline for throughput."""

import asyncio
import random
import secrets
import socket
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import Process

import aiohttp
import httpx
import numpy as np
import uvicorn
import uvloop
from fastapi import FastAPI, Request, Response
from httpx_aiohttp import AiohttpTransport

from plateclick_client.schemas.quizzes import Answer


def time_quiz(api: httpx.Client, user_id: str, think_time_seconds: float = 0, **options: object) -> list[float]:
    """Complete one quiz, and return the latency in seconds of the request that starts it and then of each answer."""
    responses = [api.post(f"/v1/users/{user_id}/quizzes", json=options)]
    while not (quiz := responses[-1].json())["done"]:
        time.sleep(think_time_seconds)
        answer = {"round": quiz["round"], "liked": [quiz["question"]["dishes"][0]["id"]]}
        responses.append(api.post(f"/v1/quizzes/{quiz['id']}/answers", json=answer))
    return [response.elapsed.total_seconds() for response in responses]


@dataclass
class LoadGenerator:
    """Sends requests, and records the latency in seconds of each success and the count of each error status."""

    session: aiohttp.ClientSession
    latencies: list[float] = field(default_factory=list)
    error_counts: Counter[int] = field(default_factory=Counter)
    requests_per_second: float = 0

    async def send_request(self, method: str, path: str, body: object = None) -> dict:
        start_time = time.perf_counter()
        async with self.session.request(method, path, json=body, raise_for_status=True) as response:
            response_body = await response.json()
        self.latencies.append(time.perf_counter() - start_time)
        return response_body

    async def complete_quiz(self, user_ids: list[str], rounds: int = 15) -> None:
        """Answer a quiz at random as a new user, and append that user's id to `user_ids`."""
        user_id = secrets.token_hex(8)
        quiz = await self.send_request("POST", f"/v1/users/{user_id}/quizzes", {"rounds": rounds})
        while not quiz["done"]:
            answer = {"round": quiz["round"], "liked": [random.choice(quiz["question"]["dishes"])["id"]]}
            quiz = await self.send_request("POST", f"/v1/quizzes/{quiz['id']}/answers", answer)
        user_ids.append(user_id)

    def __str__(self) -> str:
        median_ms, p99_ms = np.percentile(self.latencies, [50, 99]) * 1e3
        return (
            f"{self.requests_per_second:,.0f} requests/s, median {median_ms:.1f} ms, p99 {p99_ms:.1f} ms, "
            f"errors {dict(self.error_counts)}"
        )


def run_load(
    api: httpx.Client,
    scenario: Callable[[LoadGenerator], Awaitable[object]],
    duration_seconds: float,
    connection_count: int = 32,
) -> LoadGenerator:
    """Repeat `scenario` on `connection_count` concurrent connections, with the URL and credentials of `api`."""

    async def repeat_scenario(generator: LoadGenerator, deadline: float) -> None:
        while time.perf_counter() < deadline:
            try:
                await scenario(generator)
            except aiohttp.ClientResponseError as error:
                generator.error_counts[error.status] += 1
                await asyncio.sleep(float(error.headers.get("retry-after", 1)))

    async def run_connections() -> LoadGenerator:
        headers = {"authorization": api.headers.get("authorization", "")}
        connector = aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(str(api.base_url), headers=headers, connector=connector) as session:
            generator = LoadGenerator(session)
            start_time = time.perf_counter()
            deadline = start_time + duration_seconds
            await asyncio.gather(*(repeat_scenario(generator, deadline) for _ in range(connection_count)))
            generator.requests_per_second = len(generator.latencies) / (time.perf_counter() - start_time)
            return generator

    return uvloop.run(run_connections())


@contextmanager
def run_baseline_proxy() -> Iterator[httpx.Client]:
    """Yield a client of a FastAPI app that forwards each `Answer` to a second app, which echoes it."""
    with (
        socket.create_server(("127.0.0.1", 0)) as proxy_listener,
        socket.create_server(("127.0.0.1", 0)) as upstream_listener,
    ):
        proxy_url, upstream_url = (
            f"http://127.0.0.1:{listener.getsockname()[1]}" for listener in (proxy_listener, upstream_listener)
        )
        processes = [
            Process(target=_serve_baseline_app, args=(proxy_listener, upstream_url)),
            Process(target=_serve_baseline_app, args=(upstream_listener, None)),
        ]
        for process in processes:
            process.start()
        try:
            yield httpx.Client(base_url=proxy_url)
        finally:
            for process in processes:
                process.kill()


def _serve_baseline_app(listener: socket.socket, upstream_url: str | None) -> None:
    """Forward requests to `upstream_url`, or echo them if it is None."""
    app = FastAPI()
    client = httpx.AsyncClient(transport=AiohttpTransport(), trust_env=False)

    async def echo_answer(answer: Answer) -> Answer:
        return answer

    async def forward_request(request: Request) -> Response:
        response = await client.post(
            f"{upstream_url}/", content=await request.body(), headers={"content-type": "application/json"}
        )
        return Response(response.content, media_type="application/json")

    app.post("/")(forward_request if upstream_url else echo_answer)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
