"""The kernel PCA basis, the shipped prompt embeddings and the ingredient features."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plateclick_common.settings import Settings
from plateclick_learner.algorithms.features.basis import KERNEL_GAMMA, MAX_FEATURE_COUNT, fit_basis
from plateclick_learner.algorithms.features.ingredients import build_ingredient_features
from plateclick_learner.algorithms.features.prompts import PROMPT_VECTORS_PATH


def fit_and_project(photo_vectors, text_vectors):
    return fit_basis(photo_vectors, text_vectors).project_embeddings(photo_vectors, text_vectors)


def test_ingredient_features_match_equation_1():
    features = build_ingredient_features([["egg", "flour", "milk", "salt"], ["egg", "milk"], ["egg"], []], [True] * 4)
    assert features.tolist() == [[0.25, 0.25, 0.25, 0.25], [0.5, 0.5, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]


def test_only_the_200_most_frequent_ingredients_have_a_column_but_all_count_in_the_divisor():
    frequent_foods = [f"food {number}" for number in range(200)]
    features = build_ingredient_features([frequent_foods, frequent_foods, ["a rare food", "food 0"]], [True] * 3)
    assert (features.shape, features[2].sum()) == ((3, 200), 0.5)


@given(st.integers(2, 300), st.sampled_from([8, 100]), st.floats(0, 1))
def test_features_have_unit_length(recipe_count, embedding_size, photo_fraction):
    rng = np.random.default_rng(recipe_count)
    photo_vectors, text_vectors = rng.normal(size=(2, recipe_count, embedding_size)).astype(np.float32)
    photo_vectors[rng.random(recipe_count) > photo_fraction] = 0
    features = fit_and_project(photo_vectors, text_vectors)
    assert features.shape[1] <= MAX_FEATURE_COUNT
    assert (features**2).sum(axis=1) == pytest.approx(1, abs=1e-3)


def test_single_recipe_has_no_features():
    assert fit_and_project(*np.ones((2, 1, 8), np.float32)).shape == (1, 0)


def test_similarities_are_invariant_to_the_modality_gap():
    photo_vectors, text_vectors = np.random.default_rng(0).normal(size=(2, 30, 16)).astype(np.float32)
    photo_vectors[:10] = 0
    features = fit_and_project(photo_vectors, text_vectors)
    shifted_photo_vectors = np.where(photo_vectors.any(axis=1, keepdims=True), photo_vectors + 5, 0)
    shifted_features = fit_and_project(shifted_photo_vectors, text_vectors - 5)
    assert shifted_features @ shifted_features.T == pytest.approx(features @ features.T, abs=1e-3)


def test_kernel_attenuates_negative_similarity():
    text_vectors = np.vstack([np.eye(4), -np.eye(4)]).astype(np.float32)
    features = fit_and_project(0 * text_vectors, text_vectors)
    assert features[0] @ features[[0, 1, 4]].T == pytest.approx([1, 0, -np.exp(-KERNEL_GAMMA)], abs=1e-4)


def test_new_recipe_is_projected_into_its_cluster():
    rng = np.random.default_rng(0)
    centroids = rng.normal(size=(20, 64))
    text_vectors, new_vectors = (
        (np.repeat(centroids, count, axis=0) + rng.normal(size=(20 * count, 64)) / 2).astype(np.float32)
        for count in (40, 1)
    )
    basis = fit_basis(0 * text_vectors, text_vectors)
    assert len(basis.landmarks) < len(text_vectors)
    features = basis.project_embeddings(0 * text_vectors, text_vectors)
    nearest_rows = (basis.project_embeddings(0 * new_vectors, new_vectors) @ features.T).argmax(axis=1)
    assert (nearest_rows // 40).tolist() == list(range(20))


def test_shipped_embeddings_match_the_prompt_file_and_the_default_encoder():
    with np.load(PROMPT_VECTORS_PATH) as arrays:
        assert arrays["source"].item().decode() == PROMPT_VECTORS_PATH.with_suffix(".toml").read_text("utf-8")
        assert arrays["encoder"] == Settings().encoder


def test_cold_start_weights_favor_appetizing_prompts_and_are_zero_for_other_encoders():
    with np.load(PROMPT_VECTORS_PATH) as arrays:
        text_vectors = np.vstack([arrays["appetizing"], arrays["plain"], arrays["traits"]]).astype(np.float32)
        appetizing_count = len(arrays["appetizing"])
        plain_count = len(arrays["plain"])
    basis = fit_basis(0 * text_vectors, text_vectors, Settings().encoder)
    utilities = basis.project_embeddings(0 * text_vectors, text_vectors) @ basis.cold_start_weights
    assert utilities[:appetizing_count].min() > utilities[appetizing_count : appetizing_count + plain_count].max()
    assert not fit_basis(0 * text_vectors, text_vectors, "another@main").cold_start_weights.any()
