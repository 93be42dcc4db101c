"""`plateclick evaluate`, end to end with the fake encoder."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from plateclick.evaluation import catalog
from tests.support.fake_encoder import FakeEncoder
from tests.support.samples import MAINS, build_recipes, write_jsonl

RECIPE_IDS = [recipe["id"] for recipe in build_recipes()]


@pytest.fixture
def encoder(monkeypatch):
    fake_encoder = FakeEncoder()
    monkeypatch.setattr(catalog, "load_encoder", lambda _: fake_encoder)
    return fake_encoder


@pytest.fixture
def dataset_directory(tmp_path):
    (directory := tmp_path / "dataset").mkdir()
    write_jsonl(directory / "recipes.jsonl", build_recipes())
    return directory


@pytest.fixture
def run_evaluate(plateclick, encoder, dataset_directory, tmp_path):
    def run_command(*options, **settings):
        arguments = dataset_directory, "--out", tmp_path / "out", "--quizzes", 1, "--rounds", 4, *options
        result = plateclick("evaluate", *arguments, cache_dir=tmp_path / "cache", **settings)
        result.report = None if result.status else json.loads((tmp_path / "out" / "results.json").read_text())
        return result

    return run_command


def write_user_data(directory, user_count):
    """Each user likes chocolate and one other main ingredient, and cooks only recipes with the latter."""
    rating_lines = ["person,item,rating"]
    history_lines = ["person,item"]
    for user in range(user_count):
        favorite = MAINS[user % 5]
        for recipe_id in RECIPE_IDS:
            rating_lines.append(f"{user},{recipe_id},{5 if recipe_id.startswith((favorite, 'chocolate')) else 1}")
        favorite_ids = [recipe_id for recipe_id in RECIPE_IDS if recipe_id.startswith(favorite)]
        cooked_ids = np.random.default_rng(user).permutation(favorite_ids)[:10]
        history_lines += [f"{user},{recipe_id}" for recipe_id in cooked_ids]
    (directory / "ratings.csv").write_text("\n".join(rating_lines))
    (directory / "cooked.csv").write_text("\n".join([*history_lines, "0,a-deleted-recipe"]))


def test_evaluation_recovers_synthetic_preferences(run_evaluate, dataset_directory, tmp_path):
    write_user_data(dataset_directory, 15)
    result = run_evaluate()
    quizzes = result.report["quizzes"]
    rankings = result.report["histories"]["methods"]
    curves = {name: [point["mean"] for point in method["by_round"]] for name, method in quizzes["methods"].items()}
    assert len(curves) == 7
    assert curves["adaptive, cold"][0] == 0.5 < curves["crowd mean alone"][-1] < curves["adaptive, cold"][-1]
    assert curves["adaptive, crowd"][-1] > 0.9
    assert quizzes["gain"]["mean"] > quizzes["gain"]["margin"] > 0
    assert rankings["blend"]["recall"]["mean"] > 0.9 > 0.5 > rankings["popularity"]["recall"]["mean"]
    assert "such as 'a-deleted-recipe'. Their rows are skipped" in result.out
    assert all(name in result.out for name in ("LE+EE", "LE+RS", "OP+EE", "OP+RS"))
    assert Image.open(tmp_path / "out" / "accuracy.png").width > 500

    assert list(result.report["settings"]) == ["encoder", "recipes", "rounds", "quizzes", "most_people", "seed"]
    assert list(quizzes) == ["people", "quizzes_each", "methods", "gain"]
    assert list(quizzes["methods"]["LE+EE"]) == [
        "by_round",
        "top_against_bottom",
        "over_paper",
        "rounds_to_match_paper",
    ]
    assert list(result.report["histories"]) == ["people", "methods", "blend_over_popularity"]


def test_rerun_is_deterministic_uses_cached_embeddings_and_leaves_a_running_server_unchanged(
    run_evaluate, encoder, dataset_directory, server
):
    write_user_data(dataset_directory, 3)
    server_settings = {"url": server.url, "api_key": server.api.secret, "data_dir": server.settings.data_dir}
    initial_status = server.api.request_json("GET", "/v1/catalog")
    first_result = run_evaluate(**server_settings, database_url="postgresql:///none?host=/nowhere")
    embedded_count = len(encoder.texts)
    assert run_evaluate().report == first_result.report
    assert len(encoder.texts) == embedded_count >= len(RECIPE_IDS)
    assert server.api.request_json("GET", "/v1/catalog") == initial_status
    assert first_result.report["quizzes"]["gain"] is None
    assert "too few users to fit a population model" in first_result.out


def test_invalid_dataset_is_reported_before_embedding(run_evaluate, encoder, dataset_directory):
    assert "must be a directory with recipes.jsonl, and with ratings.csv, cooked.csv or both" in run_evaluate().err
    (dataset_directory / "cooked.csv").write_text("user,item\n")
    result = run_evaluate()
    assert (result.status, encoder.texts) == (1, [])
    assert "has no column 'person'" in result.err


@pytest.mark.parametrize(
    ("file_name", "content", "expected_message"),
    [
        ("ratings.csv", "person,item,rating\na,x,1\na,y,2", "2 of the 2 items"),
        ("ratings.csv", f"person,item,rating\na,{RECIPE_IDS[0]},1\na,{RECIPE_IDS[1]},2", "rated seven recipes or more"),
        ("cooked.csv", f"person,item\na,{RECIPE_IDS[0]}", "five meals or more"),
    ],
)
def test_insufficient_data_is_rejected(run_evaluate, dataset_directory, file_name, content, expected_message):
    (dataset_directory / file_name).write_text(content)
    result = run_evaluate()
    assert result.status == 1
    assert expected_message in result.err


def test_main_module_does_not_import_evaluation_dependencies():
    code = "import sys, plateclick.main; print({'matplotlib', 'scipy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
