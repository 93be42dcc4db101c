"""Nutrition goals in rankings, and alternatives to a recipe."""

from statistics import mean

from tests.api.nutrition_catalog import CALORIES_BY_ID


def test_goal_weight_trades_preference_for_goal_and_unknown_calories_are_not_treated_as_low(nutrition_api):
    baseline_scores = nutrition_api.get_scores()
    nutrition_api.request_json("PUT", "/v1/users/u", {"goals": {"calories": "reduce"}})
    assert nutrition_api.get_scores(goal_weight=0) == baseline_scores
    top_ids_by_weight = [list(nutrition_api.get_scores(goal_weight=weight))[:8] for weight in (0, 0.5, 1)]
    mean_calories = [
        mean(CALORIES_BY_ID[recipe_id] for recipe_id in top_ids if recipe_id in CALORIES_BY_ID)
        for top_ids in top_ids_by_weight
    ]
    assert mean_calories[0] > mean_calories[1] > mean_calories[2]
    assert "beef" in top_ids_by_weight[1][0] and "beef-mystery" not in top_ids_by_weight[2]
    top_item = nutrition_api.request_json("GET", "/v1/users/u/recommendations", goal_weight=1)["items"][0]
    assert "Lower in calories than most of its kind" in [reason["text"] for reason in top_item["reasons"]]
    nutrition_api.request_json("PUT", "/v1/users/u", {"goals": {"calories": "increase"}, "goal_weight": 1})
    assert CALORIES_BY_ID[nutrition_api.get_recommended_ids()[0]] > 700


def test_alternatives_are_similar_improve_goal_and_report_differences(nutrition_api):
    assert nutrition_api.get("/v1/users/u/alternatives/beef-tacos").status_code == 409
    nutrition_api.request_json("PUT", "/v1/users/u", {"goals": {"calories": "reduce", "protein": "keep"}})
    items = nutrition_api.request_json("GET", "/v1/users/u/alternatives/beef-tacos", limit=3)["items"]
    for item in items:
        change = CALORIES_BY_ID[item["recipe"]["id"]] - CALORIES_BY_ID["beef-tacos"]
        assert "beef" in item["recipe"]["id"] and change <= -70
        assert {difference["nutrient"]: difference["change"] for difference in item["differences"]} == {
            "calories_kcal": change,
            "protein_g": 0,
        }
    assert len(items) == 3
    for recipe_id in ("beef-curry", "beef-mystery"):
        alternatives = nutrition_api.request_json("GET", f"/v1/users/u/alternatives/{recipe_id}")
        assert (alternatives["items"], "better" in alternatives["empty_because"][0]["text"]) == ([], True)


def test_goal_scores_update_after_nutrition_only_edit(api):
    def get_top_id_for_calories(soup_kcal, stew_kcal):
        api.upsert_recipes(
            [
                {"id": recipe_id, "title": recipe_id, "nutrition": {"calories_kcal": kcal}}
                for recipe_id, kcal in (("soup", soup_kcal), ("stew", stew_kcal))
            ]
        )
        return api.get_recommended_ids(goal_weight=1)[0]

    api.request_json("PUT", "/v1/users/u", {"goals": {"calories": "reduce"}})
    assert [get_top_id_for_calories(100, 900), get_top_id_for_calories(900, 100)] == ["soup", "stew"]
