"""Meal plans: diversity, swaps, daily bounds and the pantry."""

from tests.api.nutrition_catalog import CALORIES_BY_ID


def get_meal_ids(plan):
    return [[meal["recipe"]["id"] for meal in day["meals"]] for day in plan["days"]]


def test_plan_is_diverse_and_single_meal_can_be_swapped(nutrition_api):
    request = {"courses": ["main", "main", "dessert"]}
    week = get_meal_ids(nutrition_api.request_json("POST", "/v1/users/u/plans", request))
    assert len({recipe_id for day in week for recipe_id in day}) == 21
    assert all("chocolate" in day[2] and "chocolate" not in day[0] for day in week)
    assert len({recipe_id.split("-")[0] for day in week for recipe_id in day[:2]}) >= 3
    kept_meals = [
        {"day": day_number, "meal": meal_number, "recipe_id": recipe_id}
        for day_number, day in enumerate(week, 1)
        for meal_number, recipe_id in enumerate(day, 1)
    ]
    swapped_week = get_meal_ids(
        nutrition_api.request_json(
            "POST", "/v1/users/u/plans", {**request, "keep": kept_meals, "exclude_ids": [week[2][1]]}
        )
    )
    assert swapped_week[2][1] not in {recipe_id for day in week for recipe_id in day}
    swapped_week[2][1] = week[2][1]
    assert swapped_week == week


def test_plan_meets_daily_bounds_or_returns_409_with_conflicting_constraints(nutrition_api):
    bounds = ["calories_kcal>=900", "calories_kcal<=1000", "protein_g>=30"]
    request = {"days": 5, "courses": ["main", "main"], "daily_nutrients": bounds, "max_minutes": 60}
    plan = nutrition_api.request_json("POST", "/v1/users/u/plans", request)
    for day, meal_ids in zip(plan["days"], get_meal_ids(plan), strict=True):
        assert 900 <= day["nutrition"]["calories_kcal"] == sum(map(CALORIES_BY_ID.get, meal_ids)) <= 1000
        assert day["nutrition"]["fat_g"] is None and max(map(CALORIES_BY_ID.get, meal_ids)) < 610
    response = nutrition_api.post("/v1/users/u/plans", json={**request, "daily_minutes": 80})
    assert response.status_code == 409
    assert response.json()["detail"].endswith("meets total_minutes<=80 together with calories_kcal>=900.")
    assert (
        "the course 'soup'"
        in nutrition_api.post("/v1/users/u/plans", json={"courses": ["main", "soup"]}).json()["detail"]
    )


def test_plan_accepts_single_course_avoids_duplicates_and_reports_too_few_recipes(nutrition_api):
    week = get_meal_ids(
        nutrition_api.request_json("POST", "/v1/users/u/plans", {"course": "dessert", "avoid_repeats": False})
    )
    assert len({recipe_id for (recipe_id,) in week if "chocolate" in recipe_id}) == 7
    request = {"courses": ["main", "main"], "max_minutes": 20, "daily_minutes": 1000}
    assert "too few different dishes" in nutrition_api.post("/v1/users/u/plans", json=request).json()["detail"]


def test_plan_prefers_pantry_ingredients(nutrition_api):
    plan = nutrition_api.request_json("POST", "/v1/users/u/plans", {"days": 1, "pantry": ["Leeks", "beef", "salt"]})
    (meal,) = plan["days"][0]["meals"]
    assert (meal["recipe"]["id"], meal["reasons"][0]["text"]) == ("beef-mystery", "Uses your leek, beef")
    assert "'leek'" in nutrition_api.post("/v1/users/u/plans", json={"pantry": ["leeek"]}).json()["detail"]
