"""Runs every evaluation for which a dataset directory has the input files."""

import asyncio
import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec import to_builtins
from threadpoolctl import threadpool_limits

from plateclick.evaluation.catalog import load_catalog
from plateclick.evaluation.config import EvaluationConfig
from plateclick.evaluation.datasets import read_histories, read_ratings
from plateclick.evaluation.histories import evaluate_histories
from plateclick.evaluation.ingredients import RECIPE_SAMPLE_SIZE, evaluate_ingredient_extraction
from plateclick.evaluation.plot import save_accuracy_plot
from plateclick.evaluation.quizzes import evaluate_quizzes
from plateclick.evaluation.report import print_history_results, print_ingredient_results, print_quiz_results
from plateclick.terminal import create_progress_bars, print_message
from plateclick_common.errors import CommandError
from plateclick_common.settings import Settings
from plateclick_recipes.ueda.scorer import UedaConfig

RECIPES_FILE = "recipes.jsonl"
RATINGS_FILE = "ratings.csv"
HISTORIES_FILE = "cooked.csv"
RESULTS_FILE = "results.json"
PLOT_FILE = "accuracy.png"


def run_evaluation(
    dataset_directory: Path,
    output_directory: Path,
    config: EvaluationConfig,
    neutral_rating: float | None,
    settings: Settings,
) -> None:
    recipes_path = dataset_directory.absolute() / RECIPES_FILE
    ratings_path = dataset_directory / RATINGS_FILE
    histories_path = dataset_directory / HISTORIES_FILE
    if not recipes_path.is_file() or not (ratings_path.is_file() or histories_path.is_file()):
        raise CommandError(
            f"{dataset_directory} must be a directory with {RECIPES_FILE}, "
            f"and with {RATINGS_FILE}, {HISTORIES_FILE} or both."
        )
    # The CSV files are read first, so that an error in them is reported before the slow embedding.
    ratings_by_user = read_ratings(ratings_path, neutral_rating) if ratings_path.is_file() else []
    histories = read_histories(histories_path) if histories_path.is_file() else []
    output_directory.mkdir(parents=True, exist_ok=True)

    threadpool_limits(1, user_api="blas")  # as in a server: the matrices are too small to gain from threads
    snapshot = asyncio.run(load_catalog(recipes_path, settings))
    rows_by_id = snapshot.recipes.rows_by_id
    _check_recipe_ids(ratings_path, ratings_by_user, rows_by_id)
    _check_recipe_ids(histories_path, histories, rows_by_id)
    results: dict[str, object] = {
        "settings": {"encoder": settings.encoder, "recipes": len(rows_by_id), **to_builtins(config)}
    }
    if ratings_by_user:
        row_ratings = [
            {rows_by_id[recipe_id]: rating for recipe_id, rating in ratings.items() if recipe_id in rows_by_id}
            for ratings in ratings_by_user
        ]
        with create_progress_bars() as progress:
            results["quizzes"] = quiz_results = evaluate_quizzes(snapshot, row_ratings, config, progress)
        print_quiz_results(quiz_results)
        save_accuracy_plot(quiz_results, dataset_directory.resolve().name, output_directory / PLOT_FILE)
    if histories:
        row_histories = list(map(snapshot.recipes.find_rows, histories))
        ueda_config = UedaConfig.model_validate(settings.ueda)
        with create_progress_bars() as progress:
            history_results = evaluate_histories(snapshot, row_histories, config, ueda_config, progress)
        results["histories"] = history_results
        print_history_results(history_results)
    if ingredient_results := evaluate_ingredient_extraction(snapshot.recipes.list_food_names(), config.seed):
        results["ingredients_of_simulated_people"] = ingredient_results
        print_ingredient_results(ingredient_results)
    else:
        print_message(f"Ueda's experiment was skipped. It needs {RECIPE_SAMPLE_SIZE} recipes with varied ingredients.")

    results_path = output_directory / RESULTS_FILE
    results_path.write_text(json.dumps(to_builtins(results), indent=1) + "\n", encoding="utf-8")
    output_paths = f"{results_path} and {output_directory / PLOT_FILE}" if ratings_by_user else results_path
    print_message(f"± is a 95% confidence interval over users. Wrote {output_paths}")


def _check_recipe_ids(path: Path, ids_by_user: Sequence[Collection[str]], rows_by_id: Mapping[str, int]) -> None:
    """Warn if some recipe ids in the file at `path` are not in the catalog, and raise CommandError if none is."""
    recipe_ids = {recipe_id for user_recipe_ids in ids_by_user for recipe_id in user_recipe_ids}
    if unknown_ids := recipe_ids.difference(rows_by_id):
        message = (
            f"{len(unknown_ids):,} of the {len(recipe_ids):,} items in {path} are not ids in {RECIPES_FILE}, "
            f"such as {min(unknown_ids)[:128]!r}."
        )
        if unknown_ids == recipe_ids:
            raise CommandError(message)
        print_message(f"{message} Their rows are skipped.", "yellow")
