"""The current code reads the data directory, backup and trained encoder that each release wrote."""

import shutil
from urllib.parse import urlsplit

import numpy as np
import pytest

from tests.release.harness import (
    MODEL_KINDS,
    RestClient,
    compute_encoder_vectors,
    execute_sql,
    read_api_key,
    run_command,
    start_server,
)

SCORE_TOLERANCE = 2e-3
MESSAGE_FIELDS = {"text", "detail", "error", "problem", "warning", "notes"}
CAUSE_FIELDS = {"allergens", "ruled_out"}
"""A recipe's restrictions with their causes. A newer analyzer may find more causes, but must keep each recorded one."""


def assert_matches(actual, expected, location):
    """Compare JSON values recursively. Objects may have additional fields, and messages may be reworded."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert name in actual, f"{location}.{name} is missing"
            if name in MESSAGE_FIELDS:
                assert bool(actual[name]) == bool(value), f"{location}.{name}"
            elif name in CAUSE_FIELDS and isinstance(value, dict):
                for restriction, causes in value.items():
                    assert set(causes) <= set(actual[name].get(restriction, ())), f"{location}.{name}.{restriction}"
            else:
                assert_matches(actual[name], value, f"{location}.{name}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), location
        for index, value in enumerate(expected):
            assert_matches(actual[index], value, f"{location}[{index}]")
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, abs=SCORE_TOLERANCE), location
    else:
        assert actual == expected, location


def assert_responses_match(client, expected_responses):
    client.wait_for_processing()
    for path, expected_response in expected_responses.items():
        assert_matches(client.request_json("GET", path), expected_response, path)


@pytest.fixture(scope="module", params=["data_directory", "backup"])
def unopened_directory(request, release_directory, expected, tmp_path_factory):
    """A data directory that no server of the current code has opened yet. Tests serve copies of it."""
    data_directory = tmp_path_factory.mktemp("unopened")
    if request.param == "backup":
        run_command("restore", release_directory / "backup.zip", "--data-dir", data_directory)
        (data_directory / "api-key").write_text(expected["api_key"], "utf-8")  # a backup has only the key's hash
    else:
        shutil.unpack_archive(release_directory / "data.zip", data_directory)
    return data_directory


@pytest.fixture(scope="module")
def server_url(unopened_directory, tmp_path_factory):
    """A server for the tests that only read."""
    root_directory = tmp_path_factory.mktemp("release")
    shutil.copytree(unopened_directory, root_directory / "data")
    with start_server(root_directory) as url:
        yield url


@pytest.fixture(scope="module")
def client(server_url, expected):
    with RestClient(server_url, expected["api_key"]) as client:
        client.wait_for_processing()
        yield client


@pytest.mark.parametrize("resource", ["recipes", "users", "exports", "profiles", "quizzes", "imports"])
def test_responses_are_unchanged(client, expected, resource):
    assert_responses_match(client, expected["responses"][resource])


def test_deleted_recipe_stays_deleted(client, expected):
    assert client.get(f"/v1/recipes/{expected['deleted_recipe_id']}").status_code == 404


def test_photos_are_unchanged(client, expected):
    assert {path: client.fetch_sha256(path) for path in expected["photo_hashes"]} == expected["photo_hashes"]


def test_released_image_urls_are_served(client, expected):
    for recipe in expected["responses"]["recipes"]["/v1/recipes?limit=100"]["items"]:
        assert client.get(urlsplit(recipe["image_url"]).path).status_code == 200, recipe["image_url"]


def test_token_authenticates_only_its_user(server_url, expected):
    with RestClient(server_url, expected["token"]) as client:
        assert client.request_json("GET", "/v1/users/restricted")["allergens"] == ["peanut"]
        assert client.get("/v1/users/goals").status_code == 403


def test_second_tenant_key_reads_its_own_data(server_url, expected):
    with RestClient(server_url, expected["second_tenant"]["api_key"]) as client:
        assert_responses_match(client, expected["second_tenant"]["responses"])


def test_ranking_scores_are_unchanged(client, expected):
    for ranking in expected["rankings"]:
        actual = client.fetch_scores(ranking["user_id"], ranking["request"])
        assert_matches(actual, ranking["response"], f"{ranking['user_id']}.{ranking['request']['strategy']}")


def test_unfinished_quizzes_can_be_completed(unopened_directory, expected, tmp_path):
    shutil.copytree(unopened_directory, tmp_path / "data")
    quizzes = [quiz for quiz in expected["responses"]["quizzes"].values() if not quiz["done"]]
    assert {quiz["engine"] for quiz in quizzes} == {"adaptive", "plateclick"}
    with start_server(tmp_path) as url, RestClient(url, expected["api_key"]) as client:
        client.wait_for_processing()
        for quiz in quizzes:
            total_rounds = quiz["total_rounds"]
            while not quiz["done"]:
                quiz = client.answer_question(quiz, "chicken")
            assert (quiz["ended_because"], quiz["answered"]) == ("completed", total_rounds)


@pytest.mark.parametrize("kind", MODEL_KINDS)
def test_ranking_scores_depend_on_stored_model(release_directory, expected, tmp_path, kind):
    """Shows that `test_ranking_scores_are_unchanged` fails if a stored model is ignored or fitted again."""
    data_directory = tmp_path / "data"
    shutil.unpack_archive(release_directory / "data.zip", data_directory)
    execute_sql(data_directory, "DELETE FROM learned_models WHERE kind = ?", kind)
    differences = []
    with start_server(tmp_path) as url, RestClient(url, read_api_key(data_directory)) as client:
        client.wait_for_processing()
        for ranking in expected["rankings"]:
            scores = client.fetch_scores(ranking["user_id"], ranking["request"])["scores"]
            differences += [abs(scores[name] - score) for name, score in ranking["response"]["scores"].items()]
    assert max(differences) > 10 * SCORE_TOLERANCE


def test_trained_encoder_vectors_are_unchanged(release_directory, expected, tmp_path):
    shutil.unpack_archive(release_directory / "encoder.zip", tmp_path)
    vectors = compute_encoder_vectors(tmp_path)
    # The unit vectors are compared by cosine similarity, because inference precision depends on the processor.
    assert (vectors * np.array(expected["encoder_vectors"])).sum(axis=-1).min() > 0.99
