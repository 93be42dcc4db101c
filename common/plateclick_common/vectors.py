"""Vector arithmetic that several services need."""

import numpy as np
from numpy.typing import NDArray

MIN_NORM = 1e-4
"""A shorter vector is rounding error, and has no direction."""


def l2_normalize[Scalar: np.floating](vectors: NDArray[Scalar]) -> NDArray[Scalar]:
    """Scale `vectors` to unit length along the last axis. Those no longer than MIN_NORM become zero."""
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    normalized: NDArray[Scalar] = np.divide(vectors, norms, out=np.zeros_like(vectors), where=norms > MIN_NORM)
    return normalized
