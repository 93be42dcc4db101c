"""Tests the analysis of ingredient lists without amounts."""

import pytest

from plateclick_recipes.analysis.ingredient_analysis import analyze_ingredients
from plateclick_recipes.analysis.summary_lists import OMITTED_FOODS_BY_PHRASE


def test_omitted_foods_have_canonical_names(taxonomy):
    assert {food for foods in OMITTED_FOODS_BY_PHRASE.values() for food in foods} <= taxonomy.foods.by_name.keys()


@pytest.mark.parametrize(
    ("title", "lines", "restriction"),
    [
        ("Bok choy stir-fry", ["bok choy", "garlic"], "sesame"),
        ("Crispy potatoes", ["potatoes", "salt"], "soy"),
        ("Blackened trout", ["trout", "paprika"], "milk"),
        ("Tikka with halal chicken", ["halal chicken", "cumin"], "milk"),
        ("Waffles", ["flour", "eggs", "sugar"], "milk"),
        ("Tuna salad", ["tuna", "celery", "onion"], "egg"),
        ("Tabbouleh", ["parsley", "tomato", "mint"], "gluten"),
        ("Chicken tenders", ["chicken", "oil"], "gluten"),
        ("Beef stroganoff", ["beef", "mushrooms"], "milk"),
        ("Lamb pasanda", ["lamb", "onion"], "tree_nut"),
        ("Country fried steak", ["flour", "eggs", "milk"], "vegetarian"),
    ],
)
def test_title_adds_omitted_food_only_without_amounts(taxonomy, title, lines, restriction):
    for steps in ([], ["Cook."]):
        analysis = analyze_ingredients(taxonomy, title, lines, steps)
        assert {**analysis.allergens, **analysis.ruled_out}[restriction] == (title,)
    analysis = analyze_ingredients(taxonomy, title, [f"100 g {line}" for line in lines])
    assert restriction not in {*analysis.allergens, *analysis.ruled_out}


@pytest.mark.parametrize(
    ("title", "lines", "allergen"),
    [
        ("Waffles", ["flour", "eggs", "oat milk"], "milk"),
        ("Vegan risotto", ["rice", "peas", "onion", "garlic", "olive oil"], "milk"),
        ("Fried fish", ["cod", "gluten-free flour"], "gluten"),
    ],
)
def test_imitation_or_qualifier_prevents_omitted_food(taxonomy, title, lines, allergen):
    assert allergen not in analyze_ingredients(taxonomy, title, lines).allergens


@pytest.mark.parametrize(
    ("title", "lines", "is_complete"),
    [
        ("Build your own bowl", ["rice", "beans"], False),
        ("Soup of the day", ["water", "leeks"], False),
        ("Rice bowl", ["rice", "pesto (basil", "garlic"], False),
        ("Rice bowl", ["rice", "pesto (basil", "garlic)"], True),
        ("Build your own bowl", ["200 g rice", "100 g beans"], True),
    ],
)
def test_truncated_or_variable_summary_is_incomplete(taxonomy, title, lines, is_complete):
    for steps in ([], ["Serve chilled."]):
        assert analyze_ingredients(taxonomy, title, lines, steps).is_complete == is_complete
