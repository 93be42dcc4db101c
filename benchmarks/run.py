"""Benchmarks a deployment with SIZE synthetic recipes. Without --real-encoder, the embeddings are random vectors."""

import time
from typing import Annotated

import scenarios
import typer
from commands import measure_commands
from deployment import Mode, seed_catalog, start_deployment
from routes import measure_routes

BENCHMARKS = {
    "routes": measure_routes,
    "commands": measure_commands,
    "restart": scenarios.measure_restart,
    "throughput": scenarios.measure_throughput,
    "events": scenarios.measure_bulk_events,
    "quizzes": scenarios.measure_quiz_memory,
    "training": scenarios.measure_training,
    "embedding": scenarios.measure_latency_during_embedding,
}
DEFAULT_BENCHMARKS = "routes,commands,restart,throughput,events"


def main(
    mode: Mode,
    size: int,
    parts: Annotated[
        str, typer.Option(help=f"Comma-separated benchmarks, from: {', '.join(BENCHMARKS)}.")
    ] = DEFAULT_BENCHMARKS,
    real_encoder: bool = False,
) -> None:
    selected_benchmarks = [BENCHMARKS[name] for name in parts.split(",")]
    start_time = time.perf_counter()
    with start_deployment(mode, real_encoder) as deployment:
        seed_catalog(deployment.api, size)
        print(f"\n{mode}, {size:,} recipes, ready after {time.perf_counter() - start_time:.0f} s", flush=True)
        for run_benchmark in selected_benchmarks:
            run_benchmark(deployment, size)


if __name__ == "__main__":
    typer.run(main)
