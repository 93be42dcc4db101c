"""Single-threaded CPU time of the quiz engines (beside a direct transcription of the paper), ranking and training."""

import resource
import statistics
import time
import timeit
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import numpy as np
import typer
from threadpoolctl import threadpool_limits

from plateclick_learner.algorithms.features.basis import MAX_FEATURE_COUNT
from plateclick_learner.algorithms.features.ingredients import INGREDIENT_FEATURE_COUNT
from plateclick_learner.algorithms.quiz.adaptive import AdaptiveEngine
from plateclick_learner.algorithms.quiz.base import QuizEngine, RoundObservation
from plateclick_learner.algorithms.quiz.plateclick import PlateClickEngine
from plateclick_learner.algorithms.ranking.blend import BlendScorer
from plateclick_learner.algorithms.ranking.collaborative import AlignedFactors, fit_collaborative_model
from plateclick_learner.algorithms.ranking.diversity import rerank_for_diversity
from plateclick_learner.algorithms.ranking.interactions import SECONDS_PER_DAY, EventCode, Interactions

CATALOG_SIZES = (300, 10_028, 100_000)
QUESTION_SIZES = (2, 10)
PAPER_FEATURE_COUNT = 1_200
NOW = datetime.now(UTC)

app = typer.Typer(help=__doc__, add_completion=False)
rng = np.random.default_rng(0)


def generate_features(recipe_count: int, feature_count: int) -> np.ndarray:
    return rng.standard_normal((recipe_count, feature_count), np.float32) / np.float32(feature_count**0.5)


def generate_interactions(event_count: int, recipe_count: int, day_count: int) -> Interactions:
    """Generate events other than impressions, with a long-tailed distribution over recipes."""
    rows = (recipe_count * rng.random(event_count) ** 3).astype(np.intp)
    codes = rng.choice(np.array([code for code in EventCode if code != EventCode.SHOWN], np.int8), event_count)
    return Interactions(rows, codes, NOW.timestamp() - rng.random(event_count) * day_count * SECONDS_PER_DAY)


def measure_milliseconds(function: Callable[[], object], repeat_count: int = 201) -> float:
    return statistics.median(timeit.repeat(function, timer=time.thread_time, number=1, repeat=repeat_count)) * 1e3


def run_paper_round(features: np.ndarray, question_size: int) -> None:
    """Algorithms 2 to 4 as printed, with each loop over recipes vectorized."""
    recipe_count = len(features)

    def compute_squared_distances(row: int) -> np.ndarray:
        return ((features - features[row]) ** 2).sum(axis=1)

    distances = np.array([compute_squared_distances(row) for row in range(question_size)])
    is_neighbor = distances <= 1.9
    probabilities = np.full(recipe_count, 1 / recipe_count)
    propagated_labels = rng.choice([-1, 1], question_size) @ (np.exp(-distances / 4) * is_neighbor)
    probabilities *= np.exp(0.2 / recipe_count * propagated_labels / probabilities)
    probabilities /= probabilities.sum()
    if question_size == 2:
        rng.choice(np.flatnonzero(probabilities >= np.percentile(probabilities, 99)))
        rng.choice(np.flatnonzero(~is_neighbor.any(axis=0)))
        return
    min_distances = compute_squared_distances(0).astype(float)
    for _ in range(question_size - 2):
        row = rng.choice(recipe_count, p=min_distances / min_distances.sum())
        min_distances = np.minimum(min_distances, compute_squared_distances(row))


def run_engine_round(engine: QuizEngine, candidates: np.ndarray, question_size: int) -> None:
    is_pair = question_size == 2
    observation = RoundObservation((0,), tuple(range(1, question_size)), is_pair)
    state = engine.update_state(engine.create_state(), observation)
    engine.select_question(state, candidates, question_size, is_pair, rng)


@app.command("rounds")
def benchmark_rounds() -> None:
    """Time one round of each engine: a state update, then question selection."""
    for recipe_count in CATALOG_SIZES:
        paper_features = generate_features(recipe_count, PAPER_FEATURE_COUNT)
        paper_ms = [measure_milliseconds(partial(run_paper_round, paper_features, size), 5) for size in QUESTION_SIZES]
        timings = {"the paper's step": paper_ms}
        engines = {
            "plateclick": PlateClickEngine(
                generate_features(recipe_count, MAX_FEATURE_COUNT + INGREDIENT_FEATURE_COUNT)
            ),
            "adaptive": AdaptiveEngine(generate_features(recipe_count, MAX_FEATURE_COUNT)),
        }
        for name, engine in engines.items():
            run_round = partial(run_engine_round, engine, np.arange(recipe_count))
            timings[name] = [measure_milliseconds(partial(run_round, size), 51) for size in QUESTION_SIZES]
        for name, (pair_ms, grid_ms) in timings.items():
            pair_cell = f"pair {pair_ms:7.2f} ms {paper_ms[0] / pair_ms:5.0f}×"
            grid_cell = f"grid {grid_ms:8.2f} ms {paper_ms[1] / grid_ms:5.0f}×"
            print(f"{recipe_count:>7,} recipes  {name:<17} {pair_cell}   {grid_cell}")


@app.command("ranking")
def benchmark_ranking() -> None:
    """Time the steps of a recommendation, for a user with a quiz and 100 events in the past 30 days."""
    for recipe_count in CATALOG_SIZES:
        features = generate_features(recipe_count, MAX_FEATURE_COUNT)
        interactions = generate_interactions(100, recipe_count, 30)
        engine = AdaptiveEngine(features)
        factors = AlignedFactors(generate_features(recipe_count, 1)[:, 0], generate_features(recipe_count, 32))
        scorer = BlendScorer(features, factors)
        posterior = engine.update_state(engine.create_state(), RoundObservation((0, 1, 2), tuple(range(3, 10)), False))
        compute_blend = partial(scorer.compute_components, engine.predict_scores(posterior), interactions, NOW)
        steps = {
            "quiz scores": partial(engine.predict_scores, posterior),
            "blend": compute_blend,
            "top-10 rerank": partial(
                rerank_for_diversity, compute_blend().total, features, np.arange(recipe_count), 10
            ),
        }
        cells = [f"{name} {measure_milliseconds(step):.2f} ms" for name, step in steps.items()]
        print(f"{recipe_count:>7,} recipes", *cells, sep="   ")


@app.command("training")
def benchmark_training(user_count: int = 100_000, recipe_count: int = 100_000, event_count: int = 5_000_000) -> None:
    """Time fitting the collaborative model. The memory is the peak of the whole process, including the inputs."""
    recipe_ids = [f"recipe-{row}" for row in range(recipe_count)]
    features = generate_features(recipe_count, MAX_FEATURE_COUNT)
    user_indices = rng.integers(user_count, size=event_count, dtype=np.int32)
    interactions = generate_interactions(event_count, recipe_count, 365)
    start_time = time.thread_time()
    fit_collaborative_model(recipe_ids, features, user_indices, interactions, NOW)
    seconds = time.thread_time() - start_time
    peak_gib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{user_count:,} users, {recipe_count:,} recipes, {event_count:,} events: {seconds:.0f} s, {peak_gib:.2f} GiB"
    )


if __name__ == "__main__":
    threadpool_limits(1)
    app()
