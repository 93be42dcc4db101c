"""Behavior that must match on SQLite and PostgreSQL: concurrent writes, collation and NUL characters."""

from concurrent.futures import ThreadPoolExecutor

import pytest


def run_concurrently(thread_count, send_request):
    with ThreadPoolExecutor(thread_count) as executor:
        return list(executor.map(send_request, range(thread_count)))


def test_concurrent_upserts_create_recipe_once(api):
    def upsert_recipe(index):
        batch = {"recipes": [{"id": "soup", "title": f"Soup {index}"}]}
        return api.request_json("POST", "/v1/recipes", batch)["items"][0]

    assert sorted(item["outcome"] for item in run_concurrently(8, upsert_recipe)) == ["created"] + ["updated"] * 7


def test_concurrent_puts_create_user_once(api):
    assert len(set(run_concurrently(8, lambda _: api.request_json("PUT", "/v1/users/u", {})["incarnation"]))) == 1


@pytest.mark.parametrize(
    "path, body, field",
    [("/v1/users/u/quizzes", {}, "id"), ("/v1/users/u/tokens", {}, "token"), ("/v1/jobs", {"kind": "train"}, "id")],
)
def test_concurrent_requests_with_same_idempotency_key_create_one_resource(seeded_api, path, body, field):
    seeded_api.request_json("PUT", "/v1/users/u", {})
    responses = run_concurrently(8, lambda _: seeded_api.post(path, json=body, headers={"Idempotency-Key": "k"}))
    assert len({response.json()[field] for response in responses}) == 1


def test_concurrent_recipe_writes_are_visible_to_next_read(seeded_api):
    seeded_api.request_json("PUT", "/v1/users/u", {})

    def is_new_recipe_ranked(index):
        seeded_api.request_json("PUT", f"/v1/recipes/new-{index}", {"title": f"New {index}"})
        return f"new-{index}" in seeded_api.get_scores()

    assert all(run_concurrently(16, is_new_recipe_ranked))


def test_recipes_are_listed_in_code_point_order_of_id(api):
    recipe_ids = ["B", "a", "a b", "a-c", "ab", "é", "食"]
    api.upsert_recipes([{"id": recipe_id, "title": "Dish"} for recipe_id in reversed(recipe_ids)])
    assert [recipe["id"] for recipe in api.list_all_items("/v1/recipes", limit=2)] == recipe_ids


@pytest.mark.parametrize("query", [{"q": "a\0"}, {"cursor": "YQA"}])
def test_nul_in_query_parameter_returns_422(api, query):
    assert api.get("/v1/recipes", params=query).status_code == 422
