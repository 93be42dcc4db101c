"""Greedy reranking that penalizes near-duplicates of the recipes ranked higher."""

from dataclasses import dataclass

import numpy as np

from plateclick_learner.algorithms.arrays import Floats, Rows, select_top_k

DISTINCT_SIMILARITY = 0.67
"""Below this cosine similarity, two recipes are different meals."""
DUPLICATE_SIMILARITY = 0.92
"""Above this cosine similarity, two recipes are variants of one meal."""
FIRST_PASS_FACTOR = 4
"""The first pass reranks this many candidates for each requested result."""


@dataclass(frozen=True)
class DiversityConfig:
    duplicate_penalty: float = 1.0
    """What a recipe's score loses, on the blend's scale, for each duplicate that is ranked above it."""
    rerank_count: int = 500
    """Only this many of the top candidates are reranked. The rest follow in order of score."""


def compute_redundancy(similarities: Floats) -> Floats:
    """Map cosine `similarities` linearly to the range from 0 (distinct) to 1 (duplicate)."""
    scaled = (similarities - DISTINCT_SIMILARITY) / (DUPLICATE_SIMILARITY - DISTINCT_SIMILARITY)
    redundancy: Floats = np.clip(scaled, 0, 1)
    return redundancy


def rerank_for_diversity(
    scores: Floats, features: Floats, candidates: Rows, count: int, config: DiversityConfig = DiversityConfig()
) -> tuple[list[int], list[float]]:
    """Return the first `count` rows and their penalized scores, in descending order.

    The selection is greedy and independent of `count`, so a shorter result is a prefix of a longer one.
    """
    # A penalty only lowers a score, so the first pass is exact if its last result beats every unexamined candidate.
    # For ten results from 10,000 recipes, it takes 0.1 ms against 0.3 ms for reranking `config.rerank_count`.
    first_pass = select_top_k(scores, candidates, min(FIRST_PASS_FACTOR * count, config.rerank_count))
    rows, final_scores = _select_greedily(scores, features, first_pass, count, config.duplicate_penalty)
    if len(rows) == count and final_scores and final_scores[-1] > scores[first_pass[-1]]:
        return rows, final_scores
    ranked = select_top_k(scores, candidates, max(count, config.rerank_count))
    head = ranked[: config.rerank_count]
    tail = ranked[config.rerank_count : count]
    if len(head) > len(first_pass):
        rows, final_scores = _select_greedily(scores, features, head, count, config.duplicate_penalty)
    if len(tail):
        rows += tail.tolist()
        final_scores += (scores[tail].astype(float) - float(scores[head[-1]]) + final_scores[-1]).tolist()
    return rows, final_scores


def _select_greedily(
    scores: Floats, features: Floats, candidates: Rows, count: int, penalty: float
) -> tuple[list[int], list[float]]:
    vectors = features[candidates]
    remaining_scores = scores[candidates].astype(float)
    # With few candidates, one matrix product beats a product per step: 45 µs against 100 µs for ten results.
    is_small = len(candidates) <= FIRST_PASS_FACTOR * count
    pairwise_penalties = penalty * compute_redundancy(vectors @ vectors.T) if is_small else None
    rows: list[int] = []
    final_scores: list[float] = []
    for _ in range(min(count, len(candidates))):
        best = remaining_scores.argmax()
        rows.append(int(candidates[best]))
        final_scores.append(float(remaining_scores[best]))
        if pairwise_penalties is None:
            remaining_scores -= penalty * compute_redundancy(vectors @ vectors[best])
        else:
            remaining_scores -= pairwise_penalties[best]
        remaining_scores[best] = -np.inf
    return rows, final_scores
