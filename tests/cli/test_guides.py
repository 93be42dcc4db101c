"""Runs each program in docs/guides.md, unmodified, against the demo catalog."""

import json
import re
from importlib.resources import files

import pytest

from tests.support.compose import PROJECT_ROOT

RESTAURANT_PROGRAM, HEALTH_APP_PROGRAM, HOUSEHOLD_PROGRAM = re.findall(
    r"```python\n(.*?)```", (PROJECT_ROOT / "docs/guides.md").read_text("utf-8"), re.DOTALL
)


@pytest.fixture(autouse=True)
def demo_environment(api, monkeypatch):
    """Load the demo catalog, and set the environment variables that the programs read."""
    lines = (files("plateclick") / "starter_menu.jsonl").read_text("utf-8").splitlines()
    api.upsert_recipes([json.loads(line) for line in lines])
    monkeypatch.setenv("PLATECLICK_URL", api.url)
    monkeypatch.setenv("PLATECLICK_API_KEY", api.secret)


def run_program(source):
    """Execute `source`, and return its global variables."""
    variables = {}
    exec(source, variables)
    return variables


def get_recipe_ids(plan):
    return [day.meals[0].recipe.id for day in plan.days]


def test_restaurant_guide_ranks_safe_recipes_and_excludes_the_others(capsys):
    run_program(RESTAURANT_PROGRAM)
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "Beef rendang - You ordered this"
    assert lines[1].split(" - ")[0] == "Prawn laksa"
    assert lines[2:] == ["Not satay - Contains peanut", "Not special - Its allergens are not fully known"]


def test_health_app_guide_applies_restrictions_and_goals_after_the_merge(api):
    variables = run_program(HEALTH_APP_PROGRAM)
    recommendations = variables["feed"].items
    alternatives = variables["alternatives"]
    assert len(recommendations) == 3
    assert alternatives
    for item in (*recommendations, *alternatives):
        recipe = api.request_json("GET", f"/v1/recipes/{item.recipe.id}")
        assert "pescatarian" in recipe["diets"]
        assert recipe["nutrition"]["sodium_mg"] <= 1500
    for item in alternatives:
        assert item.differences[0].nutrient == "calories_kcal"
        assert item.differences[0].change < 0


def test_household_guide_replaces_one_meal_within_the_constraints(api):
    variables = run_program(HOUSEHOLD_PROGRAM)
    original_ids = get_recipe_ids(variables["original_plan"])
    revised_ids = get_recipe_ids(variables["revised_plan"])
    is_unchanged = [original == revised for original, revised in zip(original_ids, revised_ids, strict=True)]
    assert is_unchanged == [day_index != 2 for day_index in range(7)]
    recipes = [api.request_json("GET", f"/v1/recipes/{recipe_id}") for recipe_id in set(revised_ids)]
    assert len(recipes) == 7
    assert any({"chickpea", "spinach"} & set(recipe["foods"]) for recipe in recipes)
    for recipe in recipes:
        assert "tree_nut" not in recipe["allergens"]
        assert "mushroom" not in str(recipe["ingredients"])
        assert recipe["total_minutes"] <= 60
        assert recipe["nutrition"]["calories_kcal"] <= 750
