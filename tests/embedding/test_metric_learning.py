"""The contrastive loss, pair sampling, retrieval metrics and the trainer."""

from itertools import accumulate, islice, pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from plateclick_common.errors import CommandError
from plateclick_common.settings import Settings
from plateclick_common.vectors import l2_normalize
from plateclick_embedding.evaluation import retrieval
from plateclick_embedding.evaluation.retrieval import compute_retrieval_metrics
from plateclick_embedding.inference.networks import FoodCnn
from plateclick_embedding.models.reference import Backbone, compute_revision
from plateclick_embedding.training import trainer
from plateclick_embedding.training.config import CHECKPOINT_FILE, HoldOut, TrainingConfig
from plateclick_embedding.training.contrastive import compute_contrastive_loss, sample_batch
from plateclick_embedding.training.dataset import read_examples, select_training_classes
from plateclick_embedding.training.trainer import Trainer
from tests.support.models import create_noise_image, write_labeled_photos


def ignore_progress(items, description):
    return items


@pytest.mark.parametrize(
    ("distance", "is_similar", "expected_loss"),
    [(0.6, True, 0.18), (3, True, 4.5), (0.6, False, 0.08), (3, False, 0), (0, False, 0.5)],
)
def test_loss_matches_equation_2_and_has_a_finite_gradient(distance, is_similar, expected_loss):
    features = torch.tensor([[0.6 * distance, 0.8 * distance]], requires_grad=True)
    loss = compute_contrastive_loss(features, torch.zeros(1, 2), torch.tensor([is_similar]), margin=1)
    loss.backward()
    assert loss.item() == pytest.approx(expected_loss)
    assert features.grad.isfinite().all()


@given(st.lists(st.integers(2, 9), min_size=2, max_size=12), st.integers(2, 40), st.integers(0, 1000))
def test_batch_has_ten_dissimilar_pairs_per_similar_pair(class_sizes, similar_pair_count, seed):
    class_ranges = [range(*bounds) for bounds in pairwise(accumulate(class_sizes, initial=0))]
    labels = np.repeat(range(len(class_sizes)), class_sizes)
    batch = sample_batch(class_ranges, similar_pair_count, np.random.default_rng(seed))
    left, right = batch.example_indices[batch.pairs]
    assert (left != right).all()
    assert ((labels[left] == labels[right]) == batch.is_similar).all()
    assert batch.is_similar.sum() == similar_pair_count
    assert len(batch.is_similar) == 11 * similar_pair_count


def test_precision_and_recall_match_equations_11_and_12():
    angles = np.radians([0, 10, 25, 90])
    metrics = compute_retrieval_metrics(np.stack([np.cos(angles), np.sin(angles)], axis=1), np.array(list("aabb")))
    assert metrics.precision == pytest.approx([3 / 4, 3 / 8, 1 / 3])
    assert metrics.recall == pytest.approx([3 / 4, 3 / 4, 1])


def test_mean_average_precision_matches_scikit_learn(monkeypatch):
    monkeypatch.setattr(retrieval, "QUERY_BATCH_SIZE", 7)
    vectors = l2_normalize(np.random.default_rng(0).normal(size=(30, 4)))
    labels = np.repeat(list("abc"), [2, 10, 18])
    expected_scores = [
        average_precision_score(np.delete(labels == labels[row], row), np.delete(vectors @ vectors[row], row))
        for row in range(30)
    ]
    assert compute_retrieval_metrics(vectors, labels).mean_average_precision == pytest.approx(np.mean(expected_scores))


def test_constant_vectors_score_at_chance_level():
    assert compute_retrieval_metrics(np.ones((200, 4)), np.repeat(list("abcd"), 50)).mean_average_precision < 0.3


def test_food_cnn_returns_1000_features_of_unit_l1_norm():
    pixels = torch.from_numpy(np.stack(FoodCnn.preprocess_photos([create_noise_image(seed) for seed in range(2)])))
    features = FoodCnn()(pixels)
    assert pixels.shape == (2, 227, 227, 3)
    assert features.shape == (2, 1000)
    assert features.abs().sum(dim=1).tolist() == pytest.approx([1, 1], abs=1e-4)


def test_resumed_run_equals_an_uninterrupted_run(tmp_path, small_siglip, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_INTERVAL_SECONDS", 0)
    settings = Settings(cache_dir=tmp_path / "cache", encoder_model=small_siglip, encoder_device="cpu")
    examples = read_examples(write_labeled_photos(tmp_path / "photos"), ignore_progress)
    classes = select_training_classes(examples, HoldOut.NOTHING)

    def create_trainer(directory_name, step_count=40):
        config = TrainingConfig(Backbone.HEAD, step_count, learning_rate=3, margin=1.4)
        return Trainer(classes, config, tmp_path / directory_name, settings, ignore_progress)

    expected_losses = list(create_trainer("uninterrupted").train())
    initial_losses = list(islice(create_trainer("resumed").train(), 5))
    with pytest.raises(CommandError, match="other photos or options"):
        create_trainer("resumed", step_count=41)
    assert initial_losses + list(create_trainer("resumed").train()) == expected_losses
    assert np.mean(expected_losses[-10:]) < np.mean(expected_losses[:10])
    assert compute_revision(tmp_path / "resumed") == compute_revision(tmp_path / "uninterrupted")
    assert not (tmp_path / "resumed" / CHECKPOINT_FILE).exists()
