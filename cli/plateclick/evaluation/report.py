"""Prints evaluation results as terminal tables."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table

from plateclick.evaluation.histories import HistoryResults
from plateclick.evaluation.ingredients import ExtractionMetrics, IngredientResults
from plateclick.evaluation.metrics import TOP_K
from plateclick.evaluation.quizzes import PAPER_METHOD, QuizResults
from plateclick.terminal import print_message


def print_quiz_results(results: QuizResults) -> None:
    round_count = len(results.methods[PAPER_METHOD].accuracy_by_round) - 1
    _print_table(
        f"Quizzes of {round_count} rounds: {results.user_count:,} users, {results.quizzes_per_user:,} per user. "
        "A random order scores 0.5.",
        ["Engine", "Pairwise\naccuracy", f"Gain over\n{PAPER_METHOD}", "Top-bottom\naccuracy", "Rounds\nto match"],
        (
            [
                name,
                f"{metrics.accuracy_by_round[-1]:.3f}",
                "" if name == PAPER_METHOD else f"{metrics.gain_over_paper:.3f}",
                f"{metrics.top_bottom_accuracy:.3f}",
                "never" if metrics.rounds_to_match_paper is None else str(metrics.rounds_to_match_paper),
            ]
            for name, metrics in results.methods.items()
        ),
    )
    print_message(
        f"{PAPER_METHOD} is the paper's engine. "
        f"The last column is the number of rounds needed to reach its accuracy after {round_count}."
    )
    if results.personalization_gain:
        print_message(f"A user's own answers add {results.personalization_gain:.3f} to the population mean's accuracy.")
    else:
        print_message("There are too few users to fit a population model.", "yellow")


def print_history_results(results: HistoryResults) -> None:
    _print_table(
        f"Histories: {results.user_count:,} users, predicting the last fifth of each history.",
        ["Ranking", f"NDCG@{TOP_K}", f"Recall@{TOP_K}", "Coverage"],
        (
            [name, f"{metrics.ndcg:.4f}", f"{metrics.recall:.4f}", f"{metrics.coverage:.1%}"]
            for name, metrics in results.methods.items()
        ),
    )
    print_message(f"The blend's NDCG minus popularity's is {results.blend_gain_over_popularity:.4f}.")


def print_ingredient_results(results: IngredientResults) -> None:
    def format_row(label: str, metrics: ExtractionMetrics) -> list[str]:
        return [label, f"{metrics.precision:.3f}", f"{metrics.recall:.3f}", f"{metrics.f_measure:.3f}"]

    rows = [format_row(f"Favourites, N = {cutoff}", metrics) for cutoff, metrics in results.favorites_by_cutoff.items()]
    _print_table(
        f"Ueda's ingredient extraction: {results.user_count:,} SIMULATED users, on these recipes.",
        ["Extracted", "Precision", "Recall", "F"],
        [*rows, format_row("Disliked (Eq. 9)", results.dislikes)],
    )
    print_message(f"Guessing favourites at random has a precision of {results.random_precision:.3f}.")


def _print_table(heading: str, column_names: list[str], rows: Iterable[list[str]]) -> None:
    table = Table(*column_names, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*row)
    console = Console(highlight=False)
    console.print()
    print_message(heading, "bold")
    console.print(table)
