"""Recommendations, rankings, preferences and training jobs."""

import pytest

from tests.support.samples import build_recipes
from tests.support.server import wait_until


@pytest.mark.parametrize("has_quiz", [True, False])
def test_recommendation_pages_list_each_recipe_once_in_score_order(seeded_api, has_quiz):
    if has_quiz:
        seeded_api.complete_quiz()
    else:
        seeded_api.request_json("PUT", "/v1/users/u", {})
    items = seeded_api.list_all_items("/v1/users/u/recommendations", limit=7)
    assert sorted(item["recipe"]["id"] for item in items) == sorted(recipe["id"] for recipe in build_recipes())
    assert [item["score"] for item in items] == sorted((item["score"] for item in items), reverse=True)


def test_recommendations_filter_by_menu_and_course(seeded_api):
    seeded_api.complete_quiz()
    assert set(seeded_api.get_scores(menu="lunch")) == {recipe["id"] for recipe in build_recipes(18)}
    assert set(seeded_api.get_scores(menu="lunch", course="dessert")) == {
        f"chocolate-{style}" for style in ("curry", "pie", "salad")
    }
    assert seeded_api.get_scores(menu="none") == {}


@pytest.mark.parametrize("query", [{"exclude_cooked": "perhaps"}, {"strategy": "best"}, {"cursor": "eA"}])
def test_invalid_recommendation_option_returns_422(api, query):
    response = api.create_user_client("u").get("/v1/users/u/recommendations", params=query)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, *query)


def test_reasons_match_quiz_answers(seeded_api):
    _, rounds = seeded_api.complete_quiz(rounds=2)
    liked_ids = {recipe_id for recipe_id in set().union(*rounds) if "beef" in recipe_id}
    items = seeded_api.list_all_items("/v1/users/u/recommendations")
    reasons = {item["recipe"]["id"]: item["reasons"][0] for item in items if item["reasons"]}
    assert {recipe_id for recipe_id, reason in reasons.items() if reason["code"] == "picked"} == liked_ids
    assert {recipe_id for recipe_id, reason in reasons.items() if reason["code"] == "passed"} == set().union(
        *rounds
    ) - liked_ids
    assert (
        set() < {reason["recipe_id"] for reason in reasons.values() if reason["code"] == "similar_to_pick"} <= liked_ids
    )


def test_ranking_sorts_requested_ids_and_reports_exclusions(seeded_api):
    seeded_api.complete_quiz()
    seeded_api.request_json("DELETE", "/v1/recipes/beef-pie")
    requested_ids = ["tofu-pie", "beef-stew", "nothing", "beef-pie", "tofu-pie"]
    ranking = seeded_api.request_json("POST", "/v1/users/u/rankings", {"recipe_ids": requested_ids})
    assert [item["recipe"]["id"] for item in ranking["items"]] == ["beef-stew", "tofu-pie"]
    excluded = [(item["recipe_id"], item["reasons"][0]["code"]) for item in ranking["excluded"]]
    assert excluded == [("nothing", "unknown_recipe"), ("beef-pie", "unknown_recipe")]


@pytest.mark.parametrize("engine", ["adaptive", "plateclick"])
def test_preferences_sum_to_one_and_match_score_order(seeded_api, engine):
    seeded_api.complete_quiz(engine=engine)
    seeded_api.request_json("DELETE", "/v1/recipes/beef-pie")
    probabilities = {
        item["recipe_id"]: item["p"] for item in seeded_api.list_all_items("/v1/users/u/preferences", limit=10)
    }
    assert list(probabilities) == sorted(seeded_api.get_scores())
    assert sum(probabilities.values()) == pytest.approx(1)
    assert [probabilities[recipe_id] for recipe_id in seeded_api.get_scores(strategy="quiz")] == sorted(
        probabilities.values(), reverse=True
    )


def test_empty_catalog_returns_empty_results(api):
    api.request_json("PUT", "/v1/users/u", {})
    assert api.get_scores() == {}
    assert api.list_all_items("/v1/users/u/preferences") == []
    assert api.request_json("POST", "/v1/users/u/rankings", {"recipe_ids": []}) == {"items": [], "excluded": []}
    assert api.run_training()["status"] == "succeeded"


def test_recipe_edit_is_visible_in_next_response(seeded_api):
    seeded_api.complete_quiz()
    seeded_api.request_json("PUT", "/v1/recipes/new", {"title": "Beef goulash"})
    assert "new" in seeded_api.get_scores()
    seeded_api.request_json("PUT", "/v1/recipes/new", {"title": "Beef goulash", "menus": ["today"]})
    assert list(seeded_api.get_scores(menu="today")) == ["new"]


def test_preferences_survive_replacement_of_entire_catalog(seeded_api):
    seeded_api.complete_quiz()
    for recipe in build_recipes():
        seeded_api.request_json("DELETE", f"/v1/recipes/{recipe['id']}")
    seeded_api.upsert_recipes([{**recipe, "id": f"new-{recipe['id']}"} for recipe in build_recipes(24)])
    assert all("beef" in recipe_id for recipe_id in list(seeded_api.get_scores())[:4])


def test_population_prior_is_per_tenant_and_excludes_erased_users_after_retraining(server, seeded_api):
    def complete_quizzes_and_train(users):
        for user in users:
            seeded_api.complete_quiz(user, "salmon", seed=ord(user))
        job = seeded_api.run_training()
        assert (job["status"], job["progress"]) == ("succeeded", 1)

    other_tenant = server.create_tenant()
    other_tenant.upsert_recipes(build_recipes())
    for api in (seeded_api, other_tenant):
        api.request_json("PUT", "/v1/users/new", {})
    complete_quizzes_and_train("abcd")
    assert set(seeded_api.get_scores("new").values()) == {0}, "four users are too few to fit a population prior"
    complete_quizzes_and_train("ef")
    assert all("salmon" in recipe_id for recipe_id in list(seeded_api.get_scores("new"))[:10])
    assert set(other_tenant.get_scores("new").values()) == {0}

    # These 24 new recipes are enough to refit the feature basis.
    seeded_api.upsert_recipes([{**recipe, "id": f"new-{recipe['id']}"} for recipe in build_recipes(24)])
    assert all("salmon" in recipe_id for recipe_id in list(seeded_api.get_scores("new"))[:14])

    for user in "abcdef":
        seeded_api.request_json("DELETE", f"/v1/users/{user}")
    complete_quizzes_and_train("")
    assert set(seeded_api.get_scores("new").values()) == {0}


def test_unanswered_quizzes_do_not_count_toward_max_training_users(seeded_api, monkeypatch):
    monkeypatch.setattr("plateclick_learner.training.service.MAX_TRAINING_USERS", 5)
    for user in "abcde":
        seeded_api.complete_quiz(user, "salmon", seed=ord(user), rounds=2)
    for user in "uvwxyz":
        seeded_api.start_quiz(user)
    seeded_api.run_training()
    assert "salmon" in next(iter(seeded_api.get_scores()))


def test_training_runs_on_train_interval(run_server, tmp_path):
    with run_server(tmp_path, train_interval=0.2) as server:
        server.api.upsert_recipes(build_recipes())
        server.api.request_json("PUT", "/v1/users/new", {})
        for user in "abcde":
            server.api.complete_quiz(user, "salmon", seed=ord(user), rounds=2)
        assert wait_until(lambda: "salmon" in next(iter(server.api.get_scores("new"))))


def test_job_request_with_same_idempotency_key_returns_same_job(api):
    job_ids = {
        api.post("/v1/jobs", json={"kind": "train"}, headers={"Idempotency-Key": key}).json()["id"] for key in "aab"
    }
    assert len(job_ids) == 2
