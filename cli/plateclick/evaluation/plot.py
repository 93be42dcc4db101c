"""The plot of quiz accuracy against the number of rounds."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from plateclick.evaluation.quizzes import (
    COLD_START_METHOD,
    PAPER_METHOD,
    POPULATION_MEAN_METHOD,
    POPULATION_PRIOR_METHOD,
    QuizResults,
)

METHOD_COLORS = {
    POPULATION_PRIOR_METHOD: "#0072b2",
    POPULATION_MEAN_METHOD: "#0072b2",
    COLD_START_METHOD: "#009e73",
    PAPER_METHOD: "#d55e00",
}
"""From Okabe and Ito's color-blind-safe palette."""
DEFAULT_COLOR = "#777777"
BASELINE_LINE_STYLES = {POPULATION_MEAN_METHOD: "--", "LE+RS": "--", "OP+EE": "-.", "OP+RS": ":"}


def save_accuracy_plot(results: QuizResults, title: str, output_path: Path) -> None:
    """Draw a line for each method, with a 95% confidence band unless it is a baseline."""
    figure = Figure(figsize=(7.2, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, metrics in reversed(results.methods.items()):
        means, margins = np.transpose([(accuracy.mean, accuracy.margin) for accuracy in metrics.accuracy_by_round])
        color = METHOD_COLORS.get(name, DEFAULT_COLOR)
        is_baseline = name in BASELINE_LINE_STYLES
        axes.plot(means, BASELINE_LINE_STYLES.get(name, "-"), color=color, label=name, lw=1.2 if is_baseline else 2)
        if not is_baseline:
            axes.fill_between(range(len(means)), means - margins, means + margins, color=color, alpha=0.12, lw=0)
    axes.set_title(f"{title}: {results.user_count:,} users", loc="left", parse_math=False)
    axes.set(xlabel="Rounds answered", ylabel="Pairwise accuracy on held-out recipes", xmargin=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(output_path, dpi=110)
