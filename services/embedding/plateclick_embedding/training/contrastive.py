"""Pair sampling and the contrastive loss (Yang et al., §4.1).

The branches of a Siamese network share their weights, so one forward pass over a batch serves all of its pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

DISSIMILAR_PAIRS_PER_SIMILAR_PAIR = 10


@dataclass(frozen=True)
class PairBatch:
    example_indices: NDArray[np.intp]
    """Indices into the training set."""
    pairs: NDArray[np.intp]
    """Indices into `example_indices`, with the shape (2, pair count)."""
    is_similar: NDArray[np.bool_]


def sample_batch(class_ranges: Sequence[range], similar_pair_count: int, rng: np.random.Generator) -> PairBatch:
    """Sample similar pairs from the classes in round-robin order, and dissimilar pairs among the same examples.

    `class_ranges` has the indices of each class's examples in the training set.
    """
    pair_classes = np.resize(rng.permutation(len(class_ranges)), similar_pair_count)
    pair_ranges = [class_ranges[class_index] for class_index in pair_classes.tolist()]
    example_indices = np.concatenate(
        [indices.start + rng.choice(len(indices), 2, replace=False) for indices in pair_ranges]
    )
    labels = pair_classes.repeat(2)
    similar_pairs = np.arange(len(example_indices)).reshape(-1, 2)
    dissimilar_pair_count = DISSIMILAR_PAIRS_PER_SIMILAR_PAIR * similar_pair_count
    dissimilar_pairs = rng.choice(np.argwhere(labels[:, None] < labels), dissimilar_pair_count)
    pairs = np.concatenate([similar_pairs, dissimilar_pairs]).T
    return PairBatch(example_indices, pairs, labels[pairs[0]] == labels[pairs[1]])


def compute_contrastive_loss(left: Tensor, right: Tensor, is_similar: Tensor, margin: float) -> Tensor:
    """Return the mean of Eq. 2 over the pairs of rows of `left` and `right`."""
    distances = torch.linalg.vector_norm(left - right, dim=1)
    return torch.where(is_similar, distances, (margin - distances).clamp_min(0)).square().mean() / 2
