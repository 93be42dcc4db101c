"""Precision, recall and mean average precision of same-class retrieval."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plateclick_common.vectors import l2_normalize
from plateclick_embedding.inference.types import Vectors

QUERY_BATCH_SIZE = 256


@dataclass(frozen=True)
class RetrievalMetrics:
    precision: NDArray[np.float64]
    """Eq. 11 for k = 1, 2, ..., averaged over the queries."""
    recall: NDArray[np.float64]
    """Eq. 12 for k = 1, 2, ..., averaged over the queries."""
    mean_average_precision: float


def compute_retrieval_metrics(vectors: Vectors, labels: NDArray[np.str_]) -> RetrievalMetrics:
    """Use each vector as a query that ranks all others by cosine similarity. Each label must occur at least twice."""
    photo_count = len(vectors)
    # The input is sorted by class, so a shuffle keeps ties from favoring the query's class.
    permutation = np.random.default_rng(0).permutation(photo_count)
    vectors = l2_normalize(vectors)[permutation]
    class_ids = np.unique(labels, return_inverse=True)[1][permutation]
    ranks = np.arange(1, photo_count)
    precision_sum = np.zeros(photo_count - 1)
    recall_sum = np.zeros(photo_count - 1)
    average_precision_sum = 0.0
    for offset in range(0, photo_count, QUERY_BATCH_SIZE):
        query_indices = np.arange(offset, min(offset + QUERY_BATCH_SIZE, photo_count))
        distances = -vectors[query_indices] @ vectors.T
        distances[query_indices - offset, query_indices] = np.inf
        is_relevant = class_ids[distances.argsort(axis=1)[:, :-1]] == class_ids[query_indices, None]
        hit_counts = is_relevant.cumsum(axis=1)
        relevant_counts = hit_counts[:, -1:]
        precision_sum += (hit_counts / ranks).sum(axis=0)
        recall_sum += (hit_counts / relevant_counts).sum(axis=0)
        average_precision_sum += float((is_relevant * hit_counts / ranks / relevant_counts).sum())
    return RetrievalMetrics(precision_sum / photo_count, recall_sum / photo_count, average_precision_sum / photo_count)
