"""The `plateclick evaluate` command."""

from pathlib import Path
from typing import Annotated

import typer

from plateclick.commands.options import load_settings
lazy from plateclick.evaluation.config import EvaluationConfig
lazy from plateclick.evaluation.run import run_evaluation


def evaluate_dataset(
    directory: Annotated[
        Path, typer.Argument(help="A directory with recipes.jsonl, and with ratings.csv, cooked.csv or both.")
    ],
    output_directory: Annotated[
        Path, typer.Option("--out", file_okay=False, help="The output directory for the results and the plot.")
    ] = Path("evaluation"),
    round_count: Annotated[int, typer.Option("--rounds", min=1, max=100, help="The number of rounds in a quiz.")] = 15,
    quiz_count: Annotated[
        int,
        typer.Option(
            "--quizzes",
            min=1,
            max=100_000,
            help="The number of quizzes for each engine, divided among the users. Each user takes at least one.",
        ),
    ] = 750,
    max_user_count: Annotated[
        int, typer.Option("--people", min=2, help="The maximum number of users. Above it, a random sample is used.")
    ] = 5_000,
    neutral_rating: Annotated[
        float | None,
        typer.Option("--neutral", help="A rating above this is positive. Default: the middle of the rating range."),
    ] = None,
    seed: Annotated[int, typer.Option("--seed", min=0, help="The random seed.")] = 0,
) -> None:
    """Measure recommendation accuracy offline, by replaying your users' ratings and histories.

    It needs no running server, and does not access a server's database.
    """
    config = EvaluationConfig(round_count, quiz_count, max_user_count, seed)
    run_evaluation(directory, output_directory, config, neutral_rating, load_settings())
