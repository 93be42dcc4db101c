"""Tests the analysis of a recipe's title together with its ingredient lines."""

import json
from importlib.resources import files

import pytest

from plateclick_recipes.analysis.ingredient_analysis import analyze_ingredients
from plateclick_recipes.ingredients.taxonomy.allergens import expand_implied_allergens, find_ruled_out_diets


def test_each_restriction_lists_its_causes(taxonomy):
    analysis = analyze_ingredients(
        taxonomy, "Sesame chicken", ["2 chicken legs", "1 tbsp butter", "50 ml cream", "salt"]
    )
    assert analysis.allergens == {"milk": ("1 tbsp butter", "50 ml cream"), "sesame": ("Sesame chicken",)}
    assert analysis.ruled_out["vegetarian"] == ("2 chicken legs",)
    assert analysis.ruled_out["kosher"] == ("2 chicken legs", "1 tbsp butter", "50 ml cream")
    assert analysis.ingredients == ("chicken", "butter", "cream", "salt")
    assert analysis.is_complete


@pytest.mark.parametrize(
    ("lines", "is_list_complete"),
    [([], True), (["For the sauce:", "Equipment: a wok"], True), (["rice", "zorblax"], True), (["rice"], False)],
)
def test_analysis_is_incomplete_without_a_complete_and_recognized_list(taxonomy, lines, is_list_complete):
    assert not analyze_ingredients(taxonomy, "Rice", lines, is_list_complete=is_list_complete).is_complete


@pytest.mark.parametrize(
    ("title", "lines", "allergens"),
    [
        ("Peanut noodles", ["rice noodles"], "peanut"),
        ("Rice with peanut sauce", ["rice", "tamari"], "gluten wheat fish crustacean peanut soy"),
        ("Potatoes with pesto", ["potatoes", "garlic"], "milk egg tree_nut soy"),
        ("Sunflower pesto", ["basil", "garlic", "parmesan", "sunflower seeds"], "milk"),
        ("Vegan mac and cheese", ["gluten-free macaroni", "potatoes"], "wheat"),
        ("Vegan stew with feta", ["potatoes"], "milk"),
        ("Crab-apple jelly", ["crab apples", "sugar"], ""),
        ("Flourless cake", ["eggs", "sugar", "cocoa"], "milk egg soy"),
        ("Chocolate cake", ["eggs", "sugar", "butter", "cocoa"], "milk egg soy"),
        ("Nut-free granola", ["gluten-free oats", "maple syrup"], ""),
        ("Aunt Zorblax's famous rice", ["rice"], ""),
        ("Spaghetti with garlic", ["gluten-free pasta", "garlic"], "wheat"),
        ("Pancakes", ["gluten-free flour", "eggs", "oat milk"], "gluten wheat egg soy"),
    ],
)
def test_title_adds_foods_that_the_list_does_not_cover(taxonomy, title, lines, allergens):
    analysis = analyze_ingredients(taxonomy, title, lines)
    assert (" ".join(analysis.allergens), analysis.is_complete) == (allergens, True)


@pytest.mark.parametrize(
    ("title", "allergens"),
    [
        ("Corn chowder", ""),
        ("Creamy slaw", ""),
        ("Clam chowder", "mollusc"),
        ("Tofu satay", "peanut soy"),
        ("Corn with coleslaw", "egg soy mustard"),
        ("Shrimp boil", "crustacean"),
        ("Vegan and tuna bowls", "fish"),
        ("Almost vegan cheese corn", "milk"),
        ("Rice spaghetti and couscous", "gluten wheat"),
    ],
)
def test_detailed_list_overrides_optional_components_of_the_title_dish(taxonomy, title, allergens):
    lines = ["2 ears corn", "3 potatoes", "1 onion", "oil", "salt"]
    assert " ".join(analyze_ingredients(taxonomy, title, lines).allergens) == allergens


@pytest.mark.parametrize(
    ("lines", "expected_unknown_lines"),
    [
        (["2 onions", "halved", "thinly sliced", "plus more to taste"], ()),
        (["thinly sliced", "2 onions"], ("thinly sliced",)),
        (["For the salad:", "thinly sliced"], ("thinly sliced",)),
        (["2 onions", "1 cup sliced"], ("1 cup sliced",)),
        (["2 onions", "sliced zorblax"], ("sliced zorblax",)),
        (["2 onions", "sliced with"], ("sliced with",)),
    ],
)
def test_continuation_is_recognized_only_after_a_recognized_food(taxonomy, lines, expected_unknown_lines):
    assert analyze_ingredients(taxonomy, "", lines).unknown_lines == expected_unknown_lines


def test_title_adds_all_components_if_the_list_is_incomplete(taxonomy):
    assert (
        "wheat" in analyze_ingredients(taxonomy, "Cake", ["eggs", "sugar", "butter"], is_list_complete=False).allergens
    )


@pytest.mark.parametrize(
    ("avoided_name", "matching_lines", "other_lines"),
    [
        ("cheese", "gruyère; pesto; cheesecake", "milk; vegan cheese"),
        ("milk", "butter; cheddar", "oat milk"),
        ("cheddar", "grated cheese; mature cheddar", "brie; feta cheese"),
        ("Coriander", "cilantro; coriander seeds; garam masala; mixed herbs", "parsley"),
        ("cilantro", "coriander; guacamole", "ground coriander"),
        ("walnuts", "mixed nuts; walnut oil", "almonds"),
        ("nuts", "peanut butter; marzipan", "nutmeg; coconut"),
        ("mushrooms", "porcini; cream of mushroom soup", "onion"),
        ("red meat", "bacon; lamb chops; beef stock; mince", "chicken; salmon steak"),
        ("pork", "lard; sausages", "chicken sausages"),
        ("seafood", "fish sauce; mussels", "nori"),
        ("alcohol", "mirin; tiramisu", "wine vinegar"),
        ("nightshades", "paprika; ketchup; potatoes; mixed vegetables", "sweet potatoes; black pepper"),
        ("offal", "chicken livers; haggis", "kidney beans; chicken; pork chops"),
        ("onion", "scallions; vegetable stock", "garlic"),
        ("olives", "tapenade; kalamata", "olive oil"),
        ("animal rennet cheese", "parmesan; pesto", "paneer"),
    ],
)
def test_possible_foods_match_an_avoided_food(taxonomy, avoided_name, matching_lines, other_lines):
    food = taxonomy.find_food(avoided_name)
    lines = f"{matching_lines}; {other_lines}".split("; ")
    assert [
        line for line in lines if food in analyze_ingredients(taxonomy, "", [line]).possible_foods
    ] == matching_lines.split("; ")


def test_possible_foods_include_title_foods(taxonomy):
    assert {"mushroom", "soup"} <= analyze_ingredients(taxonomy, "Mushroom and leek soup", ["leeks"]).possible_foods


def test_allergens_imply_allergens_and_ruled_out_diets():
    assert expand_implied_allergens(["wheat", "egg"]) == {"wheat", "gluten", "egg"}
    assert find_ruled_out_diets(["fish", "sesame"]) == {"vegetarian", "vegan"}


def test_starter_menu_has_no_unknown_lines(taxonomy):
    for row in (files("plateclick") / "starter_menu.jsonl").read_text(encoding="utf-8").splitlines():
        recipe = json.loads(row)
        assert analyze_ingredients(taxonomy, recipe["title"], recipe["ingredients"]).unknown_lines == ()


@pytest.mark.parametrize(
    ("line", "expected_allergens"),
    [("200 g flour", ["gluten", "wheat"]), ("200 g rice", ["gluten", "wheat", "milk", "egg", "soy"])],
)
def test_purpose_counts_only_if_the_list_cannot_make_it(taxonomy, line, expected_allergens):
    analysis = analyze_ingredients(taxonomy, "House dish", [line, "50 ml oil, for pastry and frying"])
    assert list(analysis.allergens) == expected_allergens


@pytest.mark.parametrize(("line", "is_complete"), [("--- Marinade ---", True), ("**Zorblax**", False)])
def test_line_between_rules_is_a_heading(taxonomy, line, is_complete):
    assert analyze_ingredients(taxonomy, "House dish", [line, "2 leeks"]).is_complete == is_complete
