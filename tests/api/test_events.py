"""Recording, listing and deleting events, and their effect on rankings."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from math import log10

import pytest

from tests.support.samples import MAINS, STYLES
from tests.support.server import get_recipe_ids

YESTERDAY = (datetime.now(UTC) - timedelta(days=1)).isoformat()


def post_events(api, *events, **options):
    """Return the accepted count, the duplicate count and the indexes of the rejected events."""
    rows = [{"user_id": "u", "recipe_id": "beef-pie", "type": "cooked", **event} for event in events]
    outcome = api.post("/v1/events", json={"events": rows}, **options).json()
    return outcome["accepted"], outcome["duplicates"], [row["index"] for row in outcome["rejected"]]


def get_reasons(api, recipe_id, user="u", **options):
    (item,) = api.request_json("POST", f"/v1/users/{user}/rankings", {"recipe_ids": [recipe_id], **options})["items"]
    return {reason["code"]: reason for reason in item["reasons"]}


def test_events_are_deduplicated_by_id_content_or_idempotency_key(seeded_api):
    events = {"id": "a"}, {"at": YESTERDAY}, {"at": YESTERDAY}, {"type": "viewed"}
    assert post_events(seeded_api, *events, headers={"Idempotency-Key": "k"}) == (3, 1, [])
    assert post_events(seeded_api, *events, headers={"Idempotency-Key": "k"}) == (0, 4, [])
    assert post_events(seeded_api, *events) == (1, 3, [])
    assert len(seeded_api.request_json("GET", "/v1/users/u/export")["events"]) == 4


def test_invalid_events_are_rejected_and_valid_events_are_stored(seeded_api):
    events = (
        {"id": "a"},
        {"recipe_id": "nothing", "user_id": "w"},
        {"at": "2999-01-01"},
        {"id": "a", "type": "liked"},
        {},
    )
    assert post_events(seeded_api, *events) == (2, 0, [1, 2, 3])
    assert seeded_api.get("/v1/users/w").status_code == 404
    response = seeded_api.post(
        "/v1/events", json={"events": [{"user_id": "u", "recipe_id": "beef-pie", "type": "coked"}]}
    )
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, "events.0.type")


def test_concurrent_duplicate_batches_are_stored_once(seeded_api):
    events = [{"id": f"e{index}", "user_id": f"u{index % 150}"} for index in range(600)]
    with ThreadPoolExecutor(4) as executor:
        results = list(executor.map(lambda step: post_events(seeded_api, *events[::step]), [1, -1, 1, -1]))
    assert sum(accepted for accepted, _, _ in results) == 600


def test_naive_timestamp_uses_user_timezone(seeded_api):
    seeded_api.request_json("PUT", "/v1/users/u", {"timezone": "Asia/Tokyo"})
    post_events(seeded_api, {"at": "2024-03-01T09:00:00"})
    assert seeded_api.list_all_items("/v1/users/u/events")[0]["at"] == "2024-03-01T00:00:00Z"


def test_events_are_listed_newest_first_and_deleted_events_stop_affecting_scores(seeded_api):
    seeded_api.record_events("cooked", "tofu-pie", "tofu-stew", days_ago=30)
    scores_before = seeded_api.get_scores()
    seeded_api.record_events("liked", "beef-pie")
    seeded_api.record_events("viewed", "beef-stew", days_ago=1)
    events = seeded_api.list_all_items("/v1/users/u/events", limit=1)
    assert [event["type"] for event in events] == ["liked", "viewed", "cooked", "cooked"]
    assert seeded_api.get_scores() != scores_before
    seeded_api.request_json("DELETE", f"/v1/users/u/events/{events[0]['id']}")
    seeded_api.request_json("DELETE", "/v1/users/u/events", type="viewed")
    assert seeded_api.get_scores() == scores_before
    seeded_api.request_json("DELETE", "/v1/users/u/events")
    seeded_api.record_events("shown", "beef-pie", "beef-stew", days_ago=300)
    assert max(map(abs, seeded_api.get_scores().values())) < 1e-6


def test_events_without_quiz_affect_next_ranking_and_its_reasons(seeded_api):
    cooked_ids = "salmon-pie", "salmon-stew", "salmon-wrap"
    seeded_api.record_events("cooked", *cooked_ids, days_ago=20)
    assert all("salmon" in recipe_id for recipe_id in seeded_api.get_recommended_ids(limit=3))
    assert not set(cooked_ids) & set(seeded_api.get_recommended_ids(limit=200, exclude_cooked=True))
    reasons = get_reasons(seeded_api, "salmon-soup")
    assert (reasons["similar_to_history"]["recipe_id"] in cooked_ids, reasons["favourite_ingredient"]["name"]) == (
        True,
        "salmon",
    )
    assert all(item["reasons"] for item in seeded_api.list_all_items("/v1/users/u/recommendations", limit=50))
    seeded_api.upsert_recipes([{"id": "new", "title": "Salmon gratin", "ingredients": ["salmon", "1 onion"]}])
    assert "new" in list(seeded_api.get_scores())[:14]


def test_disliked_recipe_is_excluded_until_liked(seeded_api):
    seeded_api.complete_quiz()
    seeded_api.record_events("disliked", "beef-pie", days_ago=400)
    for strategy in ("blend", "quiz", "ueda"):
        assert "beef-pie" not in seeded_api.get_recommended_ids(limit=200, strategy=strategy)
    (excluded,) = seeded_api.request_json("POST", "/v1/users/u/rankings", {"recipe_ids": ["beef-pie"]})["excluded"]
    assert excluded["reasons"][0]["code"] == "disliked"
    seeded_api.record_events("liked", "beef-pie")
    assert "liked" in get_reasons(seeded_api, "beef-pie")


def test_last_rating_wins_within_batch_and_despite_clock_skew(seeded_api):
    post_events(seeded_api, {"id": "9", "type": "liked"}, {"id": "10", "type": "disliked"})
    assert "beef-pie" not in seeded_api.get_scores()
    post_events(seeded_api, {"type": "disliked"}, {"type": "liked"})
    assert "beef-pie" in seeded_api.get_scores()
    seeded_api.record_events("liked", "beef-pie", days_ago=-0.3)
    seeded_api.record_events("disliked", "beef-pie")
    assert "beef-pie" not in seeded_api.get_scores()
    assert post_events(seeded_api, {"type": "ordered"}, {"type": "ordered"}) == (2, 0, [])


@pytest.mark.parametrize("strategy", ["blend", "ueda"])
def test_recent_meal_is_penalized_unless_avoid_repeats_is_false(seeded_api, strategy):
    seeded_api.record_events("ordered", "beef-pie", days_ago=1)
    seeded_api.record_events("ordered", "beef-pie", user="earlier", days_ago=9)
    unpenalized_score = seeded_api.get_scores("earlier", strategy=strategy)["beef-pie"]
    assert seeded_api.get_scores(strategy=strategy)["beef-pie"] < unpenalized_score - 0.4
    scores = seeded_api.get_scores(strategy=strategy, avoid_repeats=False)
    assert scores["beef-pie"] == pytest.approx(unpenalized_score, abs=1e-5)
    seeded_api.request_json("PUT", "/v1/users/u", {"avoid_repeats": False})
    assert seeded_api.get_scores(strategy=strategy)["beef-pie"] == pytest.approx(unpenalized_score, abs=1e-5)


def test_ueda_scores_match_paper_equations(api):
    ingredients_by_id = {
        "a": ["leek", "rice"],
        "b": ["leek", "tofu"],
        "c": ["tofu", "rice"],
        "d": ["tofu"],
        "e": ["beet"],
    }
    api.upsert_recipes(
        [
            {"id": recipe_id, "title": "House dish", "ingredients": lines}
            for recipe_id, lines in ingredients_by_id.items()
        ]
    )
    api.request_json("DELETE", "/v1/recipes/e")
    api.record_events("cooked", "a", days_ago=20)
    api.record_events("viewed", "b", "c", "d", days_ago=20)
    favorite_score = 1 / 90 * log10(4 / 2)
    preferences = api.request_json("GET", "/v1/users/u/ingredients")
    assert preferences["favourites"] == pytest.approx({"leek": favorite_score, "rice": favorite_score})
    assert (preferences["dislikes"], preferences["never_cooked"]) == ({"tofu": 1}, ["tofu"])
    expected = {"a": 2 * favorite_score, "b": favorite_score - 1, "c": favorite_score - 1, "d": -1}
    assert api.get_scores(strategy="ueda") == pytest.approx(expected)
    assert get_reasons(api, "b", strategy="ueda")["favourite_ingredient"]["name"] == "leek"


def test_feed_pagination_has_no_duplicates_or_gaps_when_events_arrive_between_pages(seeded_api):
    seeded_api.complete_quiz()
    all_ids, paged_ids, cursor = seeded_api.get_recommended_ids(limit=200), [], ""
    while cursor is not None:
        page = seeded_api.request_json("GET", "/v1/users/u/recommendations", limit=10, cursor=cursor)
        seeded_api.record_events("shown", *get_recipe_ids(page))
        paged_ids, cursor = paged_ids + get_recipe_ids(page), page["next_cursor"]
        if len(paged_ids) == 30:
            assert paged_ids == all_ids[:30]
            seeded_api.record_events("liked", all_ids[-1], all_ids[-2])
    assert sorted(paged_ids) == sorted(all_ids)


def test_impression_penalty_applies_and_decays(seeded_api):
    seeded_api.complete_quiz()
    scores_before = seeded_api.get_scores()
    seeded_api.record_events("shown", "beef-pie", "beef-wrap")
    seeded_api.record_events("shown", "beef-stew", days_ago=60)
    scores_after = seeded_api.get_scores()
    assert (scores_after["beef-pie"] < scores_before["beef-pie"] - 0.3, scores_after["beef-stew"]) == (
        True,
        pytest.approx(scores_before["beef-stew"], abs=0.01),
    )


def test_diversity_reranking_limits_near_duplicates(seeded_api):
    seeded_api.upsert_recipes(
        [{"id": f"copy{index}", "title": "Beef pie", "ingredients": ["200 g beef", "1 onion"]} for index in range(15)]
    )
    seeded_api.record_events("liked", "beef-pie", "beef-stew", "beef-wrap", "tofu-wrap", "copy0")
    assert sum("copy" in recipe_id or recipe_id == "beef-pie" for recipe_id in list(seeded_api.get_scores())[:10]) >= 7
    assert sum("copy" in recipe_id for recipe_id in seeded_api.get_recommended_ids(limit=10)) <= 3


def test_collaborative_model_is_per_tenant_and_excludes_erased_users_after_retraining(server, seeded_api):
    for index in range(12):
        favorite_ids = ["beef-pie", "lentil-soup"] if index % 2 else ["tofu-wrap", "salmon-bake"]
        seeded_api.record_events(
            "cooked", *favorite_ids, f"{MAINS[index % 6]}-{STYLES[index]}", user=f"p{index}", days_ago=20
        )
    seeded_api.record_events("cooked", "beef-pie", days_ago=20)
    scores_before = seeded_api.get_scores()
    other_tenant = server.create_tenant()
    other_tenant.upsert_recipes([{"id": recipe_id, "title": recipe_id} for recipe_id in scores_before])
    other_tenant.request_json("PUT", "/v1/users/u", {})
    assert seeded_api.run_training()["status"] == other_tenant.run_training()["status"] == "succeeded"
    scores_after = seeded_api.get_scores()
    assert (
        scores_after["lentil-soup"] - scores_before["lentil-soup"]
        > scores_after["salmon-bake"] - scores_before["salmon-bake"] + 0.5
    )
    assert {"similar_people", "popular"} <= get_reasons(seeded_api, "lentil-soup").keys()
    assert set(other_tenant.get_scores().values()) == {0}
    for index in range(12):
        seeded_api.request_json("DELETE", f"/v1/users/p{index}")
    seeded_api.run_training()
    assert seeded_api.get_scores() == scores_before
