"""User settings, tokens, export and erasure."""

import time

import pytest
from sqlalchemy import select

from plateclick_gateway.tables import user_tokens
from plateclick_learner.tables import quizzes
from plateclick_recipes.tables import events, users
from tests.support.server import ApiClient


def test_omitted_setting_keeps_its_value(api):
    assert api.request_json("PUT", "/v1/users/u", {})["timezone"] == "UTC"
    api.request_json("PUT", "/v1/users/u", {"timezone": "Asia/Tokyo"})
    assert api.request_json("PUT", "/v1/users/u", {})["timezone"] == "Asia/Tokyo"


@pytest.mark.parametrize(
    "settings",
    [{"avoid": ["zorblax"]}, {"goal_weight": 2}, {"alergens": ["milk"]}],
)
def test_invalid_setting_returns_422_and_creates_no_user(api, settings):
    response = api.put("/v1/users/u", json=settings)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, *settings)
    assert api.get("/v1/users/u").status_code == 404


def test_misspelled_timezone_error_includes_suggestion(api):
    assert "Asia/Tokyo" in api.put("/v1/users/u", json={"timezone": "Asia/Tokio"}).json()["detail"]


@pytest.mark.parametrize("route", ["", "/recommendations", "/preferences", "/export"])
def test_unknown_user_returns_404(api, route):
    assert api.get(f"/v1/users/nobody{route}").status_code == 404


def test_quiz_creates_user_with_percent_encoded_id(seeded_api):
    assert seeded_api.start_quiz("%E9%A3%9F%20%3F%25")["user_id"] == "食 ?%"
    assert len(seeded_api.create_user_client("%E9%A3%9F%20%3F%25").get_scores("%E9%A3%9F%20%3F%25")) == 72


@pytest.mark.parametrize("uses_own_token", [True, False])
def test_erasure_deletes_all_user_data_and_id_can_be_reused(server, seeded_api, uses_own_token):
    user_client = seeded_api.create_user_client("leaver")
    quiz, _ = user_client.complete_quiz("leaver")
    event = {"id": "leaver-1", "user_id": "leaver", "recipe_id": "beef-pie", "type": "cooked"}
    user_client.request_json("POST", "/v1/events", {"events": [event]})
    (user_client if uses_own_token else seeded_api).request_json("DELETE", "/v1/users/leaver")
    assert (
        server.run_in_transaction(lambda connection: connection.scalar(select(events.c.id).filter_by(id="leaver-1")))
        is None
    )
    for column in (users.c.id, quizzes.c.user_id, user_tokens.c.user_id):
        query = select(column).where(column == "leaver")
        assert server.run_in_transaction(lambda connection, query=query: connection.scalar(query)) is None
    assert b"leaver" not in server.dump_database()
    seeded_api.request_json("PUT", "/v1/users/leaver", {})
    assert seeded_api.get(f"/v1/quizzes/{quiz['id']}").status_code == 404
    assert set(seeded_api.get_scores("leaver").values()) == {0}
    assert user_client.get("/v1/recipes").status_code == 401
    seeded_api.request_json("DELETE", "/v1/users/leaver")


def test_export_includes_settings_and_rounds_but_no_token_secret(seeded_api):
    user_client = seeded_api.create_user_client("u")
    user_client.request_json("PUT", "/v1/users/u", {"timezone": "Asia/Tokyo"})
    (first_quiz, rounds), second_quiz = user_client.complete_quiz(rounds=3), user_client.start_quiz()
    seeded_api.complete_quiz("other")
    export = user_client.request_json("GET", "/v1/users/u/export")
    assert (export["user"]["timezone"], len(export["tokens"])) == ("Asia/Tokyo", 1)
    assert [quiz["id"] for quiz in export["quizzes"]] == [first_quiz["id"], second_quiz["id"]]
    assert [quiz_round["dishes"] for quiz_round in export["quizzes"][0]["rounds"]] == rounds
    assert export["quizzes"][0]["rounds"][0]["liked"] == sorted(
        recipe_id for recipe_id in rounds[0] if "beef" in recipe_id
    )
    assert user_client.secret not in str(export)


def test_expired_token_returns_401(api):
    api.request_json("PUT", "/v1/users/u", {})
    user_client = ApiClient(api.url, api.request_json("POST", "/v1/users/u/tokens", {"expires_in": 1})["token"])
    time.sleep(1.05)
    assert user_client.get("/v1/users/u").status_code == 401


def test_token_request_with_same_idempotency_key_returns_same_token(api):
    def issue_token(user, idempotency_key):
        api.request_json("PUT", f"/v1/users/{user}", {})
        return api.post(f"/v1/users/{user}/tokens", json={}, headers={"Idempotency-Key": idempotency_key}).json()

    assert issue_token("a", "1") == issue_token("a", "1")
    assert len({issue_token(user, idempotency_key)["token"] for user, idempotency_key in ("a1", "a2", "b1")}) == 3


def test_api_keys_and_tokens_are_not_stored_in_plaintext(server, api):
    user_client = api.create_user_client("u")
    database_dump = server.dump_database()
    assert api.secret.encode() not in database_dump
    assert user_client.secret.encode() not in database_dump
