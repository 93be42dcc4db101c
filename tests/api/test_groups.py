"""Recommendations and rankings for a group of users."""

from statistics import mean

import pytest

from tests.support.samples import MAINS


def test_group_ranking_applies_each_member_restrictions_dislikes_and_veto(nutrition_api):
    nutrition_api.record_events("liked", "lentil-pie", "lentil-stew")
    nutrition_api.record_events("liked", "lentil-soup", "tofu-soup", user="v")
    nutrition_api.record_events("disliked", "lentil-wrap", "beef-pie", "beef-stew", "beef-soup", user="v")
    nutrition_api.request_json("PUT", "/v1/users/w", {"allergens": ["fish"]})
    group = {"user_ids": ["u", "v", "w"]}
    items = nutrition_api.request_json("POST", "/v1/groups/recommendations", {**group, "limit": 200})["items"]
    assert "lentil" in items[0]["recipe"]["id"]
    assert [member["user_id"] for member in items[0]["members"]] == group["user_ids"]
    for member in items[0]["members"][:2]:
        member_scores = nutrition_api.get_scores(member["user_id"])
        percentile = mean(score < member_scores[items[0]["recipe"]["id"]] for score in member_scores.values())
        # The tolerance covers the four recipes that user "v" dislikes, which get_scores omits for that user.
        assert member["fit"] == pytest.approx(percentile, abs=0.07)
    assert items[0]["members"][2]["fit"] == 0.5
    ranking = nutrition_api.request_json(
        "POST", "/v1/groups/rankings", {**group, "recipe_ids": ["lentil-wrap", "salmon-pie", "beef-roast"]}
    )
    reasons_by_id = {
        item["recipe_id"]: [(reason["code"], reason["user_id"]) for reason in item["reasons"]]
        for item in ranking["excluded"]
    }
    assert ("disliked", "v") in reasons_by_id["lentil-wrap"] and ("unwanted", "v") in reasons_by_id["beef-roast"]
    assert ("allergen", "w") in reasons_by_id["salmon-pie"]
    assert nutrition_api.post("/v1/groups/plans", json={"user_ids": ["u", "nobody"]}).status_code == 404


def test_group_veto_ignores_views_and_repeat_penalty(nutrition_api):
    viewer_ids = [f"g{index}" for index in range(6)]
    for user, main in zip(viewer_ids, MAINS, strict=True):
        nutrition_api.record_events("viewed", f"{main}-pie", user=user)
    nutrition_api.record_events("ordered", "tofu-pie", "tofu-pie", user="regular", days_ago=1)
    items = nutrition_api.request_json("POST", "/v1/groups/recommendations", {"user_ids": viewer_ids, "limit": 200})[
        "items"
    ]
    assert len(items) == 73
    request = {"user_ids": ["regular"], "recipe_ids": ["tofu-pie"]}
    assert nutrition_api.request_json("POST", "/v1/groups/rankings", request)["items"]
