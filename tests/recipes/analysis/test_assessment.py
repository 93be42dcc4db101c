"""Tests how declared allergens and a review change the analysis of the ingredients."""

import pytest


@pytest.fixture(scope="module")
def assess(analyzer):
    return lambda *lines, **fields: analyzer.analyze_recipe({"title": "", "ingredients": lines, **fields}).assessment


def test_declared_milk_with_meat_rules_out_kosher(assess):
    assert "kosher" in assess("chicken").diets
    assert "kosher" in assess("rice", declared_allergens=["milk"]).diets
    assert assess("chicken", declared_allergens=["milk"]).ruled_out["kosher"] == ["declared_allergens"]


def test_review_overrides_possible_meat_but_not_certain_meat(assess):
    review = {"allergens": [], "diets": ["kosher"]}
    assert "kosher" not in assess("stock", "butter").diets
    assert "kosher" in assess("stock", "butter", review=review).diets
    assert "kosher" not in assess("chicken", "butter", review=review).diets


@pytest.mark.parametrize(("line", "expected"), [("pesto", []), ("butter", ["milk"]), ("peanut sauce", ["peanut"])])
def test_review_cannot_remove_an_allergen_that_the_name_states(assess, line, expected):
    assert list(assess(line, review={"allergens": []}).allergens) == expected


@pytest.mark.parametrize("other_allergen", ["egg", "fish", "crustacean", "mollusc"])
def test_causes_of_a_ruled_out_diet_are_independent_of_the_hash_seed(assess, other_allergen):
    """The causes are those of the first allergen in ALLERGENS, which lists milk before the others."""
    assessment = assess("rice", declared_allergens=[other_allergen, "milk"], review={"allergens": ["milk"]})
    assert assessment.ruled_out["vegan"] == ["declared_allergens", "review"]
