"""Kernel PCA from the encoder's photo and text embeddings to the features that the algorithms use."""

from dataclasses import dataclass

import numpy as np

from plateclick_common.vectors import l2_normalize
from plateclick_learner.algorithms.arrays import Floats, fit_ridge
from plateclick_learner.algorithms.features.prompts import load_prompt_directions

MAX_FEATURE_COUNT = 120
"""The largest number that keeps a user's float32 covariance matrix under 64 KB."""
TEXT_WEIGHT = 0.7
"""The weight of a recipe's text embedding, relative to its photo embedding."""
TRAIT_WEIGHT = 0.8
"""The weight of a recipe's similarities to the trait prompts, which are appended to its embedding."""
AXIS_SCALING_EXPONENT = 0.3
"""Each principal axis is scaled by its singular value to this power, because preferences follow the catalog's
high-variance directions (sweet or savory) more than its low-variance ones."""
KERNEL_GAMMA = 1.3
"""γ in the kernel. The higher it is, the more a rating is confined to the recipe's nearest neighbors."""
NYSTROEM_LANDMARK_COUNT = 512
"""A recipe's features are computed from its kernel values with at most this many recipes."""
COLD_START_WEIGHT = 2.5
"""The utility of one unit of cosine similarity with the appetizing direction."""
COLD_START_REGULARIZATION = 0.1


@dataclass(frozen=True)
class FeatureBasis:
    """A projection onto a few principal axes. Features have unit length, so a dot product is a cosine similarity.

    Photo and text embeddings lie in different regions of the encoder's space, so each modality is centered on its own
    mean. They are then added, which makes one recipe's photo comparable with another's text.
    A row of zeros in `photo_vectors` represents a recipe with no photo.

    The axes are those of the kernel exp(γ·cosine) − 1, approximated by Nyström's method. Compared with a linear
    kernel, it makes a rating more informative about similar recipes, and less informative about opposite ones.
    """

    photo_mean: Floats
    text_mean: Floats
    input_transform: Floats
    """The linear map from the encoder's space to the kernel's input space."""
    landmarks: Floats
    """A sample of the catalog's recipes, in the kernel's input space."""
    kernel_axes: Floats
    """The linear map from a recipe's kernel values with the landmarks to its features."""
    cold_start_weights: Floats
    """Feature weights for a new user of a tenant that has no population model."""

    def project_embeddings(self, photo_vectors: Floats, text_vectors: Floats) -> Floats:
        kernel_inputs = l2_normalize(self.fuse_embeddings(photo_vectors, text_vectors) @ self.input_transform)
        return l2_normalize(_compute_kernel(kernel_inputs, self.landmarks) @ self.kernel_axes)

    def fuse_embeddings(self, photo_vectors: Floats, text_vectors: Floats) -> Floats:
        """Return one unit vector for each recipe in the encoder's space, with no dimensionality reduction."""
        return _fuse_embeddings(photo_vectors, text_vectors, self.photo_mean, self.text_mean)


def fit_basis(photo_vectors: Floats, text_vectors: Floats, encoder: str = "") -> FeatureBasis:
    photo_count = int(photo_vectors.any(axis=1).sum())
    photo_mean = photo_vectors.sum(axis=0) / max(1, photo_count)
    text_mean = text_vectors.mean(axis=0)
    embeddings = _fuse_embeddings(photo_vectors, text_vectors, photo_mean, text_mean)
    directions = load_prompt_directions(encoder, text_vectors.shape[1])

    input_transform = _fit_input_transform(embeddings, directions.traits)
    kernel_inputs = l2_normalize(embeddings @ input_transform)
    recipe_count = len(embeddings)
    landmark_rows = np.linspace(0, recipe_count - 1, min(recipe_count, NYSTROEM_LANDMARK_COUNT), dtype=np.intp)
    landmarks = kernel_inputs[landmark_rows]
    kernel = _compute_kernel(kernel_inputs, landmarks)
    kernel_axes = _fit_kernel_axes(kernel, landmarks)

    cold_start_utilities = COLD_START_WEIGHT * embeddings @ directions.appetizing
    cold_start_weights = fit_ridge(
        l2_normalize(kernel @ kernel_axes), cold_start_utilities, np.ones(recipe_count), COLD_START_REGULARIZATION
    )
    return FeatureBasis(photo_mean, text_mean, input_transform, landmarks, kernel_axes, cold_start_weights)


def _fuse_embeddings(photo_vectors: Floats, text_vectors: Floats, photo_mean: Floats, text_mean: Floats) -> Floats:
    centered_photos = l2_normalize(photo_vectors - photo_mean) * photo_vectors.any(axis=1, keepdims=True)
    return l2_normalize(centered_photos + TEXT_WEIGHT * l2_normalize(text_vectors - text_mean))


def _fit_input_transform(embeddings: Floats, trait_directions: Floats) -> Floats:
    augmentation = np.hstack([np.eye(embeddings.shape[1], dtype=np.float32), TRAIT_WEIGHT * trait_directions.T])
    singular_values, axes = _compute_principal_axes(embeddings @ augmentation)
    scales = (singular_values / singular_values.max(initial=0)) ** AXIS_SCALING_EXPONENT
    transform: Floats = augmentation @ axes * scales
    return transform.astype(np.float32)


def _fit_kernel_axes(kernel: Floats, landmarks: Floats) -> Floats:
    eigenvalues, eigenvectors = np.linalg.eigh(_compute_kernel(landmarks, landmarks).astype(float))
    is_significant = eigenvalues > 1e-3
    whitening = eigenvectors[:, is_significant] / np.sqrt(eigenvalues[is_significant])
    axes: Floats = whitening @ _compute_principal_axes(kernel @ whitening)[1]
    return axes.astype(np.float32)


def _compute_kernel(inputs: Floats, landmarks: Floats) -> Floats:
    kernel: Floats = np.expm1(KERNEL_GAMMA * inputs @ landmarks.T)
    return kernel


def _compute_principal_axes(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the largest singular values and their right singular vectors, from the smaller of the Gram matrices."""
    is_wide = matrix.shape[0] < matrix.shape[1]
    eigenvalues, eigenvectors = np.linalg.eigh(matrix @ matrix.T if is_wide else matrix.T @ matrix)
    indices = np.flatnonzero(eigenvalues > 1e-4)[::-1][:MAX_FEATURE_COUNT]
    singular_values = np.sqrt(eigenvalues[indices])
    axes = matrix.T @ eigenvectors[:, indices] / singular_values if is_wide else eigenvectors[:, indices]
    return singular_values, axes
