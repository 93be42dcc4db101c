"""The options of a training run. This module does not import torch, so an invalid option is reported immediately."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from plateclick_common.settings import REVISION_FILE
from plateclick_embedding.models.reference import WEIGHTS_FILE, Backbone
lazy from plateclick_common.errors import CommandError

CHECKPOINT_FILE = "checkpoint.safetensors"


class HoldOut(StrEnum):
    NOTHING = "nothing"
    PHOTOS = "photos"
    CLASSES = "classes"


@dataclass(frozen=True)
class TrainingConfig:
    backbone: Backbone
    step_count: int
    learning_rate: float
    """The initial learning rate, which decays linearly to 0."""
    margin: float
    """The contrastive loss margin (Yang et al., Eq. 2). At 1.4, dissimilar photos are trained to be orthogonal."""
    similar_pairs_per_step: int = 64
    seed: int = 0


DEFAULT_TRAINING_CONFIGS = {
    Backbone.HEAD: TrainingConfig(Backbone.HEAD, step_count=200, learning_rate=3, margin=1.4),
    Backbone.ALEXNET: TrainingConfig(Backbone.ALEXNET, step_count=20_000, learning_rate=0.1, margin=1),
}


def prepare_output_directory(directory: Path) -> None:
    """Create `directory`, and check that it contains only files from a previous training run."""
    directory.mkdir(parents=True, exist_ok=True)
    unexpected_names = [
        path.name
        for path in directory.glob("[!.]*")
        if path.name not in (WEIGHTS_FILE, REVISION_FILE, CHECKPOINT_FILE) and path.suffix != ".part"
    ]
    if unexpected_names:
        raise CommandError(
            f"--output {directory} contains other files, such as {min(unexpected_names)}. Choose another directory."
        )
