"""The `plateclick encoder` commands: train, evaluate, fetch and map."""

from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from plateclick.commands.options import DataDirectoryOption, load_settings
from plateclick.connection import connect_client
from plateclick.terminal import create_progress_bars, escape_control_characters, print_message
from plateclick_common.errors import CommandError
from plateclick_common.settings import Settings
from plateclick_embedding.models.reference import Backbone, ModelReference, get_base_model
from plateclick_embedding.training.config import DEFAULT_TRAINING_CONFIGS, HoldOut, prepare_output_directory
lazy from plateclick_embedding.evaluation.comparison import evaluate_encoder, select_held_out_examples
lazy from plateclick_embedding.evaluation.plot import plot_precision_recall
lazy from plateclick_embedding.models.download import download_model, export_model
lazy from plateclick_embedding.training.dataset import read_examples, select_training_classes
lazy from plateclick_embedding.training.trainer import Trainer

MIN_LOSS_REPORTS = 10
MAX_STEPS_PER_LOSS_REPORT = 100
PLOT_SUFFIXES = (".png", ".svg", ".pdf")

encoder_commands = typer.Typer(help="Train, compare and fetch encoders, and map the catalog.", no_args_is_help=True)

PhotoDirectoryArgument = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="A directory with one subdirectory of photos per class.")
]


@encoder_commands.command("train")
def train_encoder(
    photo_directory: PhotoDirectoryArgument,
    output_directory: Annotated[
        Path, typer.Option("--output", file_okay=False, help="The directory to save the encoder in.")
    ] = Path("food-encoder"),
    backbone: Annotated[Backbone, typer.Option(help="A head on SigLIP, or the paper's Food-CNN.")] = Backbone.HEAD,
    hold_out: Annotated[
        HoldOut, typer.Option(help="Reserve every second photo or class for `evaluate`.")
    ] = HoldOut.NOTHING,
    step_count: Annotated[
        int | None, typer.Option("--steps", min=1, help="Training steps. Default: 200 for head, 20,000 for alexnet.")
    ] = None,
    similar_pairs_per_step: Annotated[
        int, typer.Option("--pairs", min=2, max=1024, help="Similar pairs per step.")
    ] = 64,
    learning_rate: Annotated[
        float | None, typer.Option(min=1e-9, max=1e3, help="Default: 3 for head, 0.1 for alexnet.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="The random seed.")] = 0,
) -> None:
    """Train a Siamese network that gives photos of one class similar vectors. Repeat the command to resume it."""
    settings = load_settings()
    default_config = DEFAULT_TRAINING_CONFIGS[backbone]
    config = replace(
        default_config,
        step_count=step_count or default_config.step_count,
        learning_rate=learning_rate or default_config.learning_rate,
        similar_pairs_per_step=similar_pairs_per_step,
        seed=seed,
    )
    steps_per_report = min(config.step_count / MIN_LOSS_REPORTS, MAX_STEPS_PER_LOSS_REPORT)
    with create_progress_bars() as progress:
        classes = select_training_classes(read_examples(photo_directory, progress.track), hold_out)
        prepare_output_directory(output_directory)
        trainer = Trainer(classes, config, output_directory, settings, progress.track)
        resume_note = f", resuming after step {trainer.completed_steps:,}" if trainer.completed_steps else ""
        print_message(f"Training on {sum(map(len, classes)):,} photos in {len(classes):,} classes{resume_note}.")
        losses = []
        for loss in trainer.train():
            losses.append(loss)
            if len(losses) >= steps_per_report or trainer.completed_steps == config.step_count:
                print_message(f"Step {trainer.completed_steps:,}: loss {fmean(losses):.4f}")
                losses.clear()
    print_message(f"Saved. Serve it with PLATECLICK_ENCODER_MODEL={output_directory.resolve()}", "green")


@encoder_commands.command("evaluate")
def evaluate_encoders(
    photo_directory: PhotoDirectoryArgument,
    encoders: Annotated[
        list[str] | None,
        typer.Argument(help="Trained encoders, SigLIP models or image models. Default: PLATECLICK_ENCODER_MODEL."),
    ] = None,
    plot_path: Annotated[
        Path | None, typer.Option("--plot", dir_okay=False, help="An output file for the precision-recall curves.")
    ] = None,
) -> None:
    """Measure how well each encoder retrieves photos of the same class. Training photos are excluded."""
    if plot_path and plot_path.suffix.lower() not in PLOT_SUFFIXES:
        raise CommandError(f"--plot {plot_path} must end in one of {', '.join(PLOT_SUFFIXES)}.")
    settings = load_settings()
    references = [_resolve_model(model, settings) for model in dict.fromkeys(encoders or [settings.encoder_model])]
    with create_progress_bars() as progress:
        examples = select_held_out_examples(read_examples(photo_directory, progress.track), references)
        evaluations = {
            reference.model: evaluate_encoder(examples, reference, settings, progress.track) for reference in references
        }
    print_message(f"{len(examples):,} photos in {len({example.label for example in examples}):,} classes")
    print_message("  mAP  centred  classes trained on  encoder", "bold")
    for model, evaluation in evaluations.items():
        print_message(
            f"{evaluation.metrics.mean_average_precision:.3f}  "
            f"{evaluation.centered_metrics.mean_average_precision:7.3f}  "
            f"{evaluation.training_class_count:18,}  {model}"
        )
    if plot_path:
        metrics = {escape_control_characters(model): evaluation.metrics for model, evaluation in evaluations.items()}
        plot_precision_recall(metrics, plot_path)


@encoder_commands.command("fetch")
def fetch_encoder(
    output_directory: Annotated[
        Path | None, typer.Argument(file_okay=False, help="A new directory. Default: only fill the local model cache.")
    ] = None,
) -> None:
    """Download the encoder now, optionally into a directory that can be copied to a host without internet access."""
    reference = ModelReference.from_settings(load_settings())
    if output_directory:
        export_model(reference, output_directory)
        print_message(f"Copy {output_directory} to the host, and set PLATECLICK_ENCODER_MODEL to its path.", "green")
    else:
        print_message(f"The model is in {download_model(get_base_model(reference))}.", "green")


@encoder_commands.command("map")
def save_catalog_map(
    output_path: Annotated[Path, typer.Argument(dir_okay=False, help="The JPEG file to write.")],
    data_dir: DataDirectoryOption = None,
) -> None:
    """Save the running server's t-SNE map of its catalog, which shows similar recipes close together."""
    if output_path.suffix.lower() not in (".jpg", ".jpeg"):
        raise CommandError(f"The map is a JPEG, so {output_path} must end in .jpg or .jpeg: {output_path.stem}.jpg.")
    with connect_client(load_settings(data_dir)) as client:
        output_path.write_bytes(client.get_catalog_map())
    print_message(f"Saved {output_path}.", "green")


def _resolve_model(model: str, settings: Settings) -> ModelReference:
    """Return the reference to `model`. PLATECLICK_ENCODER_REVISION applies only to PLATECLICK_ENCODER_MODEL."""
    if model != settings.encoder_model:
        settings = Settings(encoder_model=model, encoder_revision=None)
    return ModelReference.from_settings(settings)
