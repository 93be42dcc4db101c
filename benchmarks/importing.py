"""Measures the duration, CPU time and memory of an import of SIZE text recipes, and the quiz latency during it.

The recipes of CATALOG, a JSON Lines file, are repeated with new ids and titles, and have a method only if CATALOG
does. The encoder is replaced by one that only sleeps, so the figures exclude embedding. It needs Linux's /proc.
"""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, cycle, islice
from pathlib import Path
from threading import Event
from typing import IO, NamedTuple

import numpy as np
import typer
from deployment import run_command, start_deployment
from synthetic_data import ENCODER_RATE_VARIABLE

from plateclick import Client
from plateclick.models import Answer
from plateclick.runtime.server import STARTER_MENU_PATH

ENCODER_TEXTS_PER_SECOND = 100
ANSWER_INTERVAL_SECONDS = 0.25
POLL_INTERVAL_SECONDS = 0.25


class ProcessUsage(NamedTuple):
    memory_mib: float
    cpu_seconds: float


def write_catalog(output_file: IO[bytes], source_path: Path, recipe_count: int) -> None:
    recipes = [json.loads(line) for line in source_path.read_text("utf-8").splitlines()]
    for index, recipe in enumerate(islice(cycle(recipes), recipe_count)):
        overrides = {"id": f"{recipe['id'][:100]}-{index}", "title": f"{recipe['title']} {index}", "image": None}
        output_file.write(json.dumps(recipe | overrides).encode() + b"\n")


def iter_answer_latencies(client: Client, stop_event: Event) -> Iterator[float]:
    """Answer quizzes until `stop_event` is set, and yield the latency of each answer in seconds."""
    for user_index in count():
        quiz = client.start_quiz(f"visitor-{user_index}")
        while quiz.question:
            start_time = time.perf_counter()
            quiz = client.answer_question(quiz.id, Answer(round=quiz.round, liked=[quiz.question.dishes[0].id]))
            yield time.perf_counter() - start_time
            if stop_event.wait(ANSWER_INTERVAL_SECONDS):
                return


def read_process_usage(pid: int) -> ProcessUsage:
    stat_fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return ProcessUsage(
        memory_mib=int(stat_fields[21]) * os.sysconf("SC_PAGESIZE") / 2**20,
        cpu_seconds=(int(stat_fields[11]) + int(stat_fields[12])) / os.sysconf("SC_CLK_TCK"),
    )


def read_usage_with_children(parent_pid: int) -> dict[int, ProcessUsage]:
    """Return the usage of process `parent_pid` and of each of its direct children, by process id."""
    children_paths = Path(f"/proc/{parent_pid}/task").glob("*/children")
    child_pids = [int(pid) for path in children_paths for pid in path.read_text().split()]
    return {pid: read_process_usage(pid) for pid in (parent_pid, *child_pids)}


def main(catalog: Path, size: int = 100_000, quizzes: bool = True) -> None:
    os.environ[ENCODER_RATE_VARIABLE] = str(ENCODER_TEXTS_PER_SECOND)
    with start_deployment() as deployment:
        run_command(deployment.env, "import", STARTER_MENU_PATH)
        server_pid = deployment.get_pid("recipes")
        stop_event = Event()
        with (
            Client(str(deployment.api.base_url), deployment.env["PLATECLICK_API_KEY"]) as client,
            tempfile.TemporaryFile() as catalog_file,
            ThreadPoolExecutor() as executor,
        ):
            write_catalog(catalog_file, catalog, size)
            print(f"{size:,} recipes, {catalog_file.tell() / 2**20:.0f} MiB")
            catalog_file.seek(0)
            latencies_future = executor.submit(list, iter_answer_latencies(client, stop_event) if quizzes else [])
            initial_usage = read_usage_with_children(server_pid)
            last_usage = dict(initial_usage)
            memory_by_quintile: dict[int, str] = {}
            start_time = time.perf_counter()
            job = client.start_import(catalog_file)
            while not job.finished_at:
                with suppress(OSError):  # A thread or a process exited while /proc was being read.
                    current_usage = read_usage_with_children(server_pid)
                    last_usage |= current_usage
                    server_mib = current_usage[server_pid].memory_mib
                    total_mib = sum(usage.memory_mib for usage in current_usage.values())
                    memory_by_quintile[job.counts.created * 5 // (size + 1)] = f"{server_mib:.0f}/{total_mib:.0f}"
                time.sleep(POLL_INTERVAL_SECONDS)
                job = client.get_import(job.id)
            elapsed_seconds = time.perf_counter() - start_time
            stop_event.set()
            latencies = latencies_future.result()
    created_count = job.counts.created
    print(
        f"{created_count:,} stored in {elapsed_seconds:.1f} s, including the upload: "
        f"{created_count / elapsed_seconds:,.0f} recipes/s"
    )
    server_cpu_seconds = last_usage.pop(server_pid).cpu_seconds - initial_usage[server_pid].cpu_seconds
    child_cpu_seconds = sum(usage.cpu_seconds for usage in last_usage.values())
    print(f"CPU time: {server_cpu_seconds:.0f} s in the server and {child_cpu_seconds:.0f} s in its child processes")
    print("MiB in the server / including its children, after each 20%:", *memory_by_quintile.values())
    if latencies:
        median_ms, p95_ms, max_ms = np.percentile(latencies, [50, 95, 100]) * 1000
        print(f"{len(latencies)} answers: median {median_ms:.0f} ms, p95 {p95_ms:.0f} ms, max {max_ms:.0f} ms")


if __name__ == "__main__":
    typer.run(main)
