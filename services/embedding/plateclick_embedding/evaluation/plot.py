"""The precision-recall plot of `plateclick encoder evaluate`."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from plateclick_embedding.evaluation.retrieval import RetrievalMetrics


def plot_precision_recall(metrics_by_encoder: Mapping[str, RetrievalMetrics], output_path: Path) -> None:
    """Plot one curve for each encoder, as in Yang et al., Fig. 6."""
    figure = Figure(figsize=(7, 6), dpi=120, layout="constrained")
    axes = figure.subplots()
    lines = [axes.plot(metrics.recall, metrics.precision)[0] for metrics in metrics_by_encoder.values()]
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    labels = [f"mAP {metrics.mean_average_precision:.3f}  {name}" for name, metrics in metrics_by_encoder.items()]
    for text in figure.legend(lines, labels, loc="outside lower left", frameon=False).get_texts():
        text.set_parse_math(False)
    figure.savefig(output_path)
