"""Tests for what a review overrides, what overrules it, and for menu descriptions."""

import pytest

from tests.recipes.analysis.support import get_warnings

VEGAN_REVIEW = {"allergens": ["gluten", "soy"], "diets": ["vegan"]}


@pytest.mark.parametrize(
    "fields",
    [
        {"title": "Vegan burger", "ingredients": ["patty", "sausage"], "instructions": ["Grill the burger."]},
        {"title": "House special", "ingredients": ["lentil patty", "mock chicken", "vegan cheese"]},
        {"title": "Chili sin carne"},
        {"title": "Sausage roll (VG)"},
        {"title": "Jackfruit burger"},
        {"title": "Tofu fish"},
        {"title": "Tofu fish and chips"},
        {"title": "Carrot lox"},
        {"title": "Chicken-style nuggets"},
        {"title": "Vegan fish and chips", "description": "Crisp fish with tartare sauce", "tags": ["Burgers"]},
        {"title": "Friday special", "description": "Our vegan take on roast chicken"},
    ],
)
def test_vegan_review_of_an_imitation_is_honored(analyze_dish, fields):
    analysis = analyze_dish(**fields, review=VEGAN_REVIEW)
    assert ("vegan" in analysis.assessment.diets, analysis.warnings) == (True, ())


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"title": "Beef burger"}, "title", "Beef burger"),
        ({"title": "Chicken burger with vegan mayo"}, "title", "Chicken burger with vegan mayo"),
        ({"title": "Vegan curry", "ingredients": ["cake", "50 g butter"]}, "ingredients", "50 g butter"),
        ({"title": "Vegan noodles", "ingredients": ["fish sauce"]}, "ingredients", "fish sauce"),
        ({"title": "Vegan burger", "ingredients": ["beef patty"]}, "ingredients", "beef patty"),
        ({"title": "Vegan burger", "notes": ["Vegan: no"]}, "notes", "Vegan: no"),
        *(
            ({"title": title}, "title", title)
            for title in [
                "Vegan salad with optional feta",
                "Vegan salad and optional feta",
                "Vegan salad or chicken salad",
                "Vegan salad (chicken +£3)",
                "Tofu, fish and rice",
            ]
        ),
        ({"title": "Vegan salad", "description": "Add feta for £2"}, "description", "Add feta for £2"),
        ({"instructions": ["Fry in ghee."]}, "instructions", "Fry in ghee."),
        ({"declared_allergens": ["egg"]}, "declared_allergens", ""),
    ],
)
def test_overruled_review_names_its_cause(analyze_dish, fields, field, words):
    analysis = analyze_dish(**fields, review=VEGAN_REVIEW)
    assert "vegan" not in analysis.assessment.diets
    assert ("review_overruled", field, words, "vegan") in analysis.warnings


@pytest.mark.parametrize(
    ("line", "review", "expected"),
    [
        ("pesto", {"standard": "eu"}, True),
        ("pesto", {"standard": "eu", "free_from": ["pine nuts"]}, False),
        ("pesto", {}, False),
        ("chestnuts", {"standard": "eu"}, True),
        ("vegan cheese", {"standard": "eu"}, False),
    ],
)
def test_european_review_does_not_cover_pine_nuts_or_chestnuts(analyze_dish, line, review, expected):
    analysis = analyze_dish(ingredients=[line], review={"allergens": ["milk"], **review})
    assert ("tree_nut" in analysis.assessment.allergens) == expected


@pytest.mark.parametrize(
    ("line", "allergen", "expected"),
    [("cooking spray", "soy", False), ("soy lecithin", "soy", True), ("gluten-free flour", "wheat", False)],
)
def test_review_clears_what_only_some_brands_have(analyze_dish, line, allergen, expected):
    assert allergen in analyze_dish(ingredients=[line]).assessment.allergens
    assert (allergen in analyze_dish(ingredients=[line], review={"allergens": []}).assessment.allergens) == expected


def test_stated_completeness_applies_to_a_dish_that_varies(analyze_dish):
    fields = {"title": "Build your own bowl", "ingredients": ["rice", "peas"]}
    assert not analyze_dish(**fields).assessment.complete_categories
    assert analyze_dish(**fields, ingredients_complete=True).assessment.complete_categories


def test_vouched_food_and_its_descendants_are_complete(analyze_dish):
    review = {"allergens": [], "free_from": ["Pork", "zorblax"]}
    analysis = analyze_dish(ingredients=["meatballs", "quux"], review=review)
    assert {"food:pork", "food:pork rib"} <= set(analysis.assessment.complete_categories)
    assert {"foods", "food:meat"}.isdisjoint(analysis.assessment.complete_categories)
    assert analysis.assessment.possible_foods.isdisjoint(["pork", "pork rib"])
    assert get_warnings(analysis) == [("unknown_food", "review", "zorblax")]


@pytest.mark.parametrize(
    ("fields", "food"),
    [({"ingredients": ["bacon"]}, "pork"), ({"notes": ["Traces: kiwi"]}, "kiwi"), ({"tags": ["Dairy"]}, "dairy")],
)
def test_review_cannot_vouch_against_a_named_food(analyze_dish, fields, food):
    analysis = analyze_dish(**fields, review={"allergens": ["milk"], "free_from": [food]})
    assert food in analysis.assessment.possible_foods
    assert ("review_overruled", food) in [(warning.code, warning.restriction) for warning in analysis.warnings]


def test_declared_allergen_counts_for_avoid_lists(analyze_dish):
    assert "almond" in analyze_dish(declared_allergens=["tree_nut"]).assessment.possible_foods


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, True),
        ({"price": 0}, True),
        ({"price": None, "notes": ["Price: ask"]}, True),
        ({"ingredients": ["8 oz steak", "potatoes", "peas"]}, True),
        ({"ingredients": ["100% beef", "onion (2)"]}, True),
        ({"price": None}, False),
        ({"ingredients_complete": True}, False),
        ({"instructions": ["Serve chilled."]}, True),
        ({"instructions": ["Grill the chicken."]}, True),
        ({"ingredients": ["200 g chicken", "salt", "water"]}, False),
    ],
)
def test_priced_list_without_amounts_is_a_menu_description(analyze_dish, fields, expected):
    analysis = analyze_dish(**{"ingredients": ["chicken", "lettuce"], "price": 9.5, **fields})
    assert (("menu_description", "ingredients", "") in get_warnings(analysis)) == expected
    assert bool(analysis.assessment.complete_categories) != expected


def test_review_applies_to_a_menu_description(analyze_dish):
    analysis = analyze_dish(ingredients=["pearl barley"], price=9.5, review={"allergens": ["gluten"]})
    assert analysis.assessment.complete_categories == ["allergens"]
    assert list(analysis.assessment.allergens) == ["gluten", "wheat"]


@pytest.mark.parametrize(
    ("fields", "is_menu_description"),
    [
        ({"title": "Steak £24.50", "ingredients": ["sirloin", "watercress"]}, True),
        ({"description": "From the grill, 24 €", "ingredients": ["sirloin", "watercress"]}, True),
        ({"price": 24, "ingredients": ["8 oz sirloin, watercress, tomato"]}, True),
        ({"price": 24, "ingredients": ["8 oz sirloin, trimmed", "1 tomato, salt"]}, False),
    ],
)
def test_price_in_a_text_and_list_on_one_line_make_a_menu_description(analyze_dish, fields, is_menu_description):
    assert (not analyze_dish(**fields).assessment.complete_categories) == is_menu_description
