"""The `plateclick encoder` commands."""

import shutil
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image
from transformers import ConvNextImageProcessor, ResNetConfig, ResNetModel

from plateclick_common.errors import ConfigurationError
from plateclick_common.settings import Settings
from plateclick_embedding.models.loading import load_encoder
from tests.support.models import (
    SMALL_SIGLIP_EMBEDDING_SIZE,
    create_noise_image,
    write_labeled_photos,
    write_small_siglip,
)
from tests.support.samples import build_recipes, create_photo
from tests.support.server import run_embedded_server

SHORT_TRAINING_OPTIONS = ["--steps", "20", "--pairs", "8"]


class EvaluationRow(NamedTuple):
    mean_average_precision: float
    training_class_count: int


@pytest.fixture
def run_encoder_command(plateclick, tmp_path, monkeypatch):
    """Runs `plateclick encoder` in a directory that contains the dataset `photos` and the small model `siglip`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLATECLICK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PLATECLICK_ENCODER_MODEL", write_small_siglip(tmp_path / "siglip").name)
    write_labeled_photos(tmp_path / "photos")
    return lambda *arguments, **settings: plateclick("encoder", *arguments, **settings)


def parse_evaluation_table(result):
    """Return the rows that `encoder evaluate` printed, by encoder."""
    assert result.status == 0, result.err
    return {row[3]: EvaluationRow(float(row[0]), int(row[2])) for row in map(str.split, result.out.splitlines()[2:])}


def test_head_outperforms_its_base_model_on_held_out_photos(run_encoder_command, tmp_path):
    training_result = run_encoder_command("train", "photos", "--hold-out", "photos", *SHORT_TRAINING_OPTIONS)
    assert "24 photos in 4 classes" in training_result.out
    result = run_encoder_command("evaluate", "photos", "siglip", "food-encoder", "--plot", "curves.png")
    rows = parse_evaluation_table(result)
    assert "24 photos in 4 classes" in result.out
    assert rows["food-encoder"].mean_average_precision > rows["siglip"].mean_average_precision
    assert rows["siglip"].training_class_count == 0
    assert rows["food-encoder"].training_class_count == 4
    assert Image.open(tmp_path / "curves.png").format == "PNG"


def test_evaluation_excludes_training_photos(run_encoder_command):
    run_encoder_command("train", "photos", "--hold-out", "classes", *SHORT_TRAINING_OPTIONS)
    result = run_encoder_command("evaluate", "photos", "food-encoder")
    assert "24 photos in 2 classes" in result.out
    assert parse_evaluation_table(result)["food-encoder"].training_class_count == 0
    run_encoder_command("train", "photos", *SHORT_TRAINING_OPTIONS)
    assert "--hold-out" in run_encoder_command("evaluate", "photos", "food-encoder").err


def test_image_model_can_be_evaluated_but_not_served(run_encoder_command, tmp_path):
    ResNetModel(ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1])).save_pretrained(tmp_path / "resnet")
    ConvNextImageProcessor(size={"shortest_edge": 32}).save_pretrained(tmp_path / "resnet")
    rows = parse_evaluation_table(run_encoder_command("evaluate", "photos", "resnet"))
    assert rows["resnet"].mean_average_precision > 0.3
    with pytest.raises(ConfigurationError, match="only SigLIP"):
        load_encoder(Settings(encoder_model="resnet"))


def test_retraining_changes_the_encoder_revision(run_encoder_command):
    run_encoder_command("train", "photos", *SHORT_TRAINING_OPTIONS)
    stale_settings = Settings(encoder_model="food-encoder")
    run_encoder_command("train", "photos", *SHORT_TRAINING_OPTIONS, "--seed", "1")
    assert Settings(encoder_model="food-encoder").encoder != stale_settings.encoder
    with pytest.raises(ConfigurationError, match="restart the server"):
        load_encoder(stale_settings)


def test_fetched_directory_serves_a_quiz_without_the_original_models(run_encoder_command, tmp_path):
    run_encoder_command("train", "photos", *SHORT_TRAINING_OPTIONS)
    assert run_encoder_command("fetch", "copy", encoder_model="food-encoder").status == 0
    assert "not empty" in run_encoder_command("fetch", "copy").err
    for directory_name in ("siglip", "food-encoder"):
        shutil.rmtree(tmp_path / directory_name)
    with run_embedded_server(tmp_path, load_encoder=load_encoder, encoder_model="copy") as server:
        server.api.upsert_recipes(build_recipes(12))
        assert server.api.put("/v1/recipes/beef-curry/image", content=create_noise_image(0)).is_success
        server.api.wait_for_embeddings()
        server.api.complete_quiz()
        assert len(set(server.api.get_scores().values())) == 12


def test_alexnet_photo_and_text_vectors_use_disjoint_dimensions(run_encoder_command):
    assert run_encoder_command("train", "photos", "--backbone", "alexnet", "--steps", "1", "--pairs", "2").status == 0
    encoder = load_encoder(Settings(encoder_model="food-encoder"))
    [photo_vector], food_labels = encoder.embed_and_classify_photos([create_noise_image(0)])
    [text_vector] = encoder.embed_texts(["soup"])
    assert len(photo_vector) == len(text_vector) == 1000 + SMALL_SIGLIP_EMBEDDING_SIZE
    assert len(food_labels) == 1
    assert np.abs(photo_vector).sum() == pytest.approx(1, abs=1e-3)
    assert text_vector.any()
    assert not (photo_vector * text_vector).any()


def test_corrupt_photo_is_logged_and_skipped(run_encoder_command, tmp_path, caplog):
    (tmp_path / "photos" / "class0" / "truncated.jpg").write_bytes(create_noise_image(0)[:700])
    assert "48 photos" in run_encoder_command("train", "photos", *SHORT_TRAINING_OPTIONS).out
    assert "truncated.jpg" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["train", "photos/class0"], "two classes"),
        (["train", "photos", "--output", "siglip"], "contains other files"),
        (["evaluate", "siglip"], "two classes"),
        (["evaluate", "photos", "./photos"], "could not be loaded"),
        (["evaluate", "photos", "damaged"], "is damaged"),
        (["evaluate", "photos", "--plot", "curves.txt"], ".png"),
        (["map", "map.png"], "map.jpg"),
    ],
)
def test_invalid_arguments_exit_with_an_error_message(run_encoder_command, tmp_path, arguments, expected_message):
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged" / "trained.safetensors").write_bytes(b"nothing")
    result = run_encoder_command(*arguments)
    assert result.status == 1
    assert expected_message in result.err


def test_map_is_fetched_from_the_server(plateclick, site, tmp_path):
    site.pages["/v1/catalog/map"] = create_photo()
    assert plateclick("encoder", "map", tmp_path / "map.jpg", url=site.url, api_key="key").status == 0
    assert (tmp_path / "map.jpg").read_bytes() == create_photo()


def test_startup_does_not_import_slow_libraries():
    script = "import sys, plateclick.main, plateclick_recipes.app; print(*sys.modules)"
    imported_modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "transformers", "sklearn", "matplotlib", "huggingface_hub"} & set(imported_modules)
