"""Directions in the encoder's space, derived from its embeddings of the phrases in `prompts.toml`.

The embeddings are shipped for the default encoder, so that fitting a basis never waits for the embedding service.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from plateclick_common.vectors import l2_normalize
from plateclick_learner.algorithms.arrays import Floats

PROMPT_VECTORS_PATH = Path(__file__).with_suffix(".npz")


@dataclass(frozen=True)
class PromptDirections:
    """Unit vectors in the encoder's space."""

    traits: Floats
    """A row for each trait: sweet, fried, seafood and so on."""
    appetizing: Floats
    """The direction from plain food to appetizing food."""


def load_prompt_directions(encoder: str, embedding_size: int) -> PromptDirections:
    """Load the shipped directions. For any other `encoder`, there are no traits and `appetizing` is zero."""
    with np.load(PROMPT_VECTORS_PATH, allow_pickle=False) as arrays:
        is_same_revision = _parse_revision(str(arrays["encoder"])) == _parse_revision(encoder)
        if not is_same_revision or arrays["traits"].shape[1] != embedding_size:
            return PromptDirections(np.zeros((0, embedding_size), np.float32), np.zeros(embedding_size, np.float32))
        traits, appetizing, plain = (arrays[name].astype(np.float32) for name in ("traits", "appetizing", "plain"))
    return PromptDirections(
        traits=l2_normalize(traits - traits.mean(axis=0)),
        appetizing=l2_normalize(appetizing.mean(axis=0) - plain.mean(axis=0)),
    )


def _parse_revision(encoder: str) -> str:
    """Return the commit hash in `encoder`, which also identifies a copy of the model in a local directory."""
    return encoder.rpartition("@")[2]
