"""A dataset of labeled photos, with one subdirectory for each class, as in Food-101."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from plateclick_common.errors import CommandError
from plateclick_embedding.inference.preprocessing import PhotoDecodeError, decode_photo
from plateclick_embedding.training.config import HoldOut
from plateclick_embedding.training.progress import ProgressTracker

logger = logging.getLogger(__name__)

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".avif"}


@dataclass(frozen=True)
class Example:
    path: Path
    label: str
    digest: str
    """A hash of the file's content, which identifies a training photo under any file name."""


def read_examples(directory: Path, track_progress: ProgressTracker) -> list[Example]:
    """Return the photos sorted by class and file name. A photo that cannot be decoded is logged and skipped."""
    paths = [
        path
        for path in sorted(directory.glob("*/*"))
        if path.suffix.lower() in PHOTO_SUFFIXES and not any(part.startswith(".") for part in path.parts[-2:])
    ]
    examples = []
    for path in track_progress(paths, description="Reading photos"):
        try:
            content = path.read_bytes()
            decode_photo(content, side_pixels=1)
        except OSError, PhotoDecodeError:
            logger.warning("Skipped %r, which cannot be read as a photo.", str(path))
        else:
            examples.append(Example(path, path.parent.name, sha256(content).hexdigest()[:16]))
    return examples


def group_by_class(examples: Sequence[Example], dataset_name: str = "the directory") -> list[list[Example]]:
    """Return the classes with at least two examples, which a similar pair needs.

    A dissimilar pair needs two such classes. With fewer, raises a CommandError that names `dataset_name`.
    """
    examples_by_label: dict[str, list[Example]] = {}
    for example in examples:
        examples_by_label.setdefault(example.label, []).append(example)
    classes = [class_examples for class_examples in examples_by_label.values() if len(class_examples) > 1]
    if len(classes) < 2:
        raise CommandError(
            f"At least two classes with two photos each are required, but {dataset_name} has {len(classes)}. "
            "Each class needs its own subdirectory, as in DIRECTORY/pizza/1.jpg."
        )
    return classes


def select_training_classes(examples: Sequence[Example], hold_out: HoldOut) -> list[list[Example]]:
    """Group `examples` by class, without every second photo or class if `hold_out` specifies that."""
    class_step = 2 if hold_out == HoldOut.CLASSES else 1
    photo_step = 2 if hold_out == HoldOut.PHOTOS else 1
    classes = group_by_class(examples)[::class_step]
    training_examples = [example for class_examples in classes for example in class_examples[::photo_step]]
    return group_by_class(training_examples, f"the training set after --hold-out {hold_out}")
