"""Tests course labels and course inference."""

import pytest

from plateclick_recipes.analysis.courses import infer_course, parse_course_label


@pytest.mark.parametrize(
    ("label", "course"),
    [
        ("Main Course", "main"),
        ("Entrées", "main"),
        ("Dinner", "main"),
        ("Desserts", "dessert"),
        ("side_dish", "side"),
        ("Hors d'oeuvres", "starter"),
        ("Soups & Salads", None),
        ("Chef's picks", None),
    ],
)
def test_label_maps_to_a_course_if_it_names_exactly_one(label, course):
    assert parse_course_label(label) == course


@pytest.mark.parametrize(
    ("title", "ingredients", "course"),
    [
        ("Chicken noodle soup", "chicken", "soup"),
        ("Salmon with dill sauce", "salmon", "main"),
        ("Dill sauce", "dill, cream", "sauce"),
        ("Apple pie", "apple, sugar", "dessert"),
        ("Fish pie", "cod, potato", "main"),
        ("Lobster rolls", "lobster, bread roll", "main"),
        ("Glazed carrots", "carrot, honey, black pepper", "side"),
        ("Last word", "gin, lime, ice", "drink"),
        ("Eton mess", "strawberry, sugar, cream", "dessert"),
        ("Number 12", "", None),
    ],
)
def test_course_is_inferred_from_title_and_ingredients(taxonomy, title, ingredients, course):
    assert infer_course(taxonomy, title, ingredients.split(", ")) == course
