"""Evaluates encoders on the photos that none of them was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plateclick_common.settings import Settings
from plateclick_embedding.evaluation.retrieval import RetrievalMetrics, compute_retrieval_metrics
from plateclick_embedding.models.reference import Backbone, ModelReference, find_model_metadata, get_base_model
from plateclick_embedding.training.dataset import Example, group_by_class
from plateclick_embedding.training.example_vectors import embed_examples
from plateclick_embedding.training.progress import ProgressTracker
lazy from plateclick_embedding.models.trained import TrainedHead


@dataclass(frozen=True)
class EncoderEvaluation:
    metrics: RetrievalMetrics
    centered_metrics: RetrievalMetrics
    """The metrics after subtracting the mean vector, as the learner does."""
    training_class_count: int
    """How many of the evaluated classes were in the encoder's training set."""


def select_held_out_examples(examples: Sequence[Example], references: Sequence[ModelReference]) -> list[Example]:
    """Return the examples that are in the training set of none of the models in `references`."""
    group_by_class(examples)  # reports a wrong directory layout before it could be mistaken for a missing --hold-out
    training_digests = {
        digest for reference in references if (metadata := find_model_metadata(reference)) for digest in metadata.photos
    }
    held_out_examples = [example for example in examples if example.digest not in training_digests]
    classes = group_by_class(held_out_examples, "the held-out set (see `train --hold-out`)")
    return [example for class_examples in classes for example in class_examples]


def evaluate_encoder(
    examples: Sequence[Example], reference: ModelReference, settings: Settings, track_progress: ProgressTracker
) -> EncoderEvaluation:
    metadata = find_model_metadata(reference)
    if metadata and metadata.backbone == Backbone.HEAD:
        # The base model's vectors are usually cached, so only the head has to run.
        base_vectors = embed_examples(examples, get_base_model(reference), settings, track_progress)
        vectors = TrainedHead(reference.path)(base_vectors)
    else:
        vectors = embed_examples(examples, reference, settings, track_progress)
    labels = np.array([example.label for example in examples])
    return EncoderEvaluation(
        metrics=compute_retrieval_metrics(vectors, labels),
        centered_metrics=compute_retrieval_metrics(vectors - vectors.mean(axis=0), labels),
        training_class_count=len(set(metadata.classes) & set(labels.tolist())) if metadata else 0,
    )
