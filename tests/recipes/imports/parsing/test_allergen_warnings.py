"""Tests that allergen warnings in free text, table notices and footnotes reach the analysis of the right recipes."""

import pytest

from tests.support.uploads import MATRIX_HEADERS, analyze_entry, build_csv, build_matrix_cells, parse_content


def find_warned_allergens(entry):
    """Return the analyzed allergens, except those that only the title, the ingredients or a review give."""
    own_causes = {entry.fields.title, *(entry.fields.ingredients or ()), "review"}
    causes_by_allergen = analyze_entry(entry).assessment.allergens
    return {allergen for allergen, causes in causes_by_allergen.items() if set(causes) - own_causes}


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("May contain: peanuts; sesame; milk", {"peanut", "sesame", "milk"}),
        ("Allergens - milk", {"milk"}),
        ("Allergy: peanuts", {"peanut"}),
        ("Contains approx. 5% peanuts", {"peanut"}),
        ("Made in a facility that also processes peanuts", {"peanut"}),
        ("Not suitable for people with a sesame allergy", {"sesame"}),
        ("Contains no egg, but may contain soya", {"soy"}),
        ("Contains celery. Serve with milk.", {"celery"}),
        ("We cannot guarantee that it is free from sesame", {"sesame"}),
        ("From a kitchen that never uses peanuts", set()),
        ("Nothing artificial - contains peanuts", {"peanut"}),
        ("Never frozen and contains milk", {"milk"}),
        ("Allergens: no gluten, milk", {"milk"}),
        ("Allergen info: free from gluten, dairy and nuts", set()),
        ("Allergy friendly: no nuts, eggs or dairy", set()),
        ("Does not contain peanuts", set()),
        ("Keep in a container, and serve with milk", set()),
        ("Keep in a container with some milk", {"milk"}),
        ("Good for children with an egg allergy", set()),
        ("Allergy-friendly, and good with milk", set()),
        ("Allergens: none (dairy-free)", set()),
    ],
)
def test_allergen_warnings_in_a_note_are_found(note, expected):
    [recipe] = parse_content(build_csv([["Dish", "Ingredients", "Notes"], ["Bowl", "rice, beans", note]]))
    assert find_warned_allergens(recipe) == expected


@pytest.mark.parametrize(
    "properties",
    [
        {"notes": ["Contains sesame"]},
        {"details": {"allergens": ["sesame"]}, "pairing": "milk"},
        {"details": {"contains_sesame": True}},
        {"flags": {"contains_milk": False, "contains_sesame": "yes"}},
        {"flags": {"allergens": {"milk": False, "egg": "no", "sesame": True}}},
        {"tags": ["contains sesame", "quick"]},
        {"@type": "Recipe", "description": "Quick. Contains sesame."},
        {"uid": "1", "hash": "", "directions": "", "ingredients": "rice\nbeans", "notes": "May contain sesame"},
        {"slug": "bowl", "recipe_ingredient": ["rice"], "notes": [{"title": "Note", "text": "Contains sesame"}]},
        {"steps": [], "working_time": 5, "description": "Contains sesame"},
    ],
)
def test_allergen_warnings_are_extracted_from_every_json_format(properties):
    [recipe] = parse_content({"name": "Bowl", "ingredients": ["rice", "beans"]} | properties)
    assert find_warned_allergens(recipe) == {"sesame"}


@pytest.mark.parametrize(
    "warning",
    ["> **Allergens:** peanuts, sesame", "## Allergens\n- peanuts\n- sesame", "## Notes\nContains peanuts and sesame."],
)
def test_markdown_warning_is_extracted_before_or_after_the_recipe(warning):
    body = "## Ingredients\n- rice\n- carrots\n\n## Directions\n1. Serve with milk.\n"
    for text in (f"# Bowl\n{warning}\n\n{body}", f"# Bowl\n{body}\n{warning}\n"):
        [recipe] = parse_content(text, "bowl.md")
        assert (find_warned_allergens(recipe), recipe.fields.ingredients) == (
            {"peanut", "sesame"},
            ["rice", "carrots"],
        )


@pytest.mark.parametrize(
    "notice", ["All dishes may contain traces of peanuts, sesame", "May contain peanuts or sesame"]
)
def test_notice_above_or_below_a_table_applies_to_every_row(notice):
    rows = "Dish,Ingredients\nBowl,rice\nChips,potatoes\n"
    for content in (f"{notice}\n{rows}", f"{rows}\n{notice}\n"):
        assert list(map(find_warned_allergens, parse_content(content))) == [{"peanut", "sesame"}] * 2


def test_footnote_applies_only_to_rows_with_its_marker():
    rows = [
        ["Dish", *MATRIX_HEADERS],
        ["Chips*", *build_matrix_cells("Mustard")],
        ["Flan", *build_matrix_cells("Eggs")],
        ["* May contain fish"],
    ]
    assert list(map(find_warned_allergens, parse_content(build_csv(rows)))) == [{"fish"}, set()]


@pytest.mark.parametrize("preamble", ["Key: all marked N = contains nuts", "Allergen chart - The Fish Shop"])
def test_legends_table_titles_and_recipe_titles_are_not_notices(preamble):
    recipes = parse_content(
        f"{preamble}\nDish,Ingredients\nBrownie (contains nuts),\nOur cake that contains milk,flour\nRice,rice\n"
    )
    assert list(map(find_warned_allergens, recipes)) == [set()] * 3


@pytest.mark.parametrize(
    "notice",
    [
        "Warning: may contain traces of sesame",
        "Everything on this menu may contain sesame",
        "Food is prepared in a kitchen that handles sesame",
        "Note:,All dishes may contain sesame",
        "Please note, all dishes may contain sesame",
    ],
)
def test_common_notice_phrasings_are_recognized(notice):
    for content in (f"{notice}\nDish,Ingredients\nBowl,rice\n", f"Dish,Ingredients\nBowl,rice\n{notice}\n"):
        assert list(map(find_warned_allergens, parse_content(content))) == [{"sesame"}]


def test_several_footnotes_on_one_line_are_separated():
    rows = [["Dish", "Ingredients"], ["Soup*", "leek"], ["Rice†", "* rice\n* salt"], ["Cake**", "flour"]]
    recipes = parse_content(build_csv([*rows, ["* Contains soy  † Contains fish"]]))
    assert list(map(find_warned_allergens, recipes)) == [{"soy"}, {"fish"}, set()]


def test_recipe_with_a_warning_in_its_title_is_not_a_notice():
    recipes = parse_content(
        "None of our dishes contain nuts\nDish,Ingredients\nSoup,leek\nAll our cakes (contains nuts),walnuts\n"
    )
    assert list(map(find_warned_allergens, recipes)) == [set()] * 2


def test_json_menu_and_section_warnings_are_inherited_by_their_recipes():
    fried = {"name": "Fried", "allergens": ["fish"], "items": [{"name": "Chips", "ingredients": ["potato"]}]}
    [chips] = parse_content({"notice": "All dishes may contain soy", "sections": [fried]})
    assert find_warned_allergens(chips) == {"fish", "soy"}


def test_bold_allergen_label_applies_only_to_short_list_items():
    [recipe] = parse_content(
        "## Ingredients\n- rice\n## Notes\n**Allergens**\n\n- Milk\n- Soy\n- Goes well with fish\n", "a.md"
    )
    assert find_warned_allergens(recipe) == {"milk", "soy"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Description,Dish\nWe bake it daily and it contains soy,Cake\nPlain,Rice", {"soy"}),
        ("Allergens,Dish\nContains milk,Eggs\n,Rice", {"milk"}),
        ("Dish,Ingredients\nOur fish cakes - contain gluten,cod; potato\nRice,rice", set()),
        ("Dish,Ingredients\nFish cakes - contains gluten,\nRice,rice", set()),
        ({"allergens": ["milk"], "recipes": [{"title": "Pie"}, {"title": "Rice"}]}, set()),
    ],
)
def test_row_level_warning_or_legend_does_not_apply_to_other_recipes(content, expected):
    assert list(map(find_warned_allergens, parse_content(content))) == [expected, set()]


def test_footnote_markers_may_be_letters():
    recipes = parse_content("Dish,Price\nSoup (S),4\nRice (F),3\nPie (V),5\n(S) contains soy (F) contains fish\n")
    assert list(map(find_warned_allergens, recipes)) == [{"soy"}, {"fish"}, set()]


@pytest.mark.parametrize(
    ("footnote", "expected"),
    [
        ("(1) contains soy (2) may contain fish", [{"soy"}, {"fish"}]),
        ("(1) contains soy (2) Allergens: fish", [{"soy"}, {"fish"}]),
        ("* Contains soy (S) and fish (F)", [{"soy", "fish"}, set()]),
    ],
)
def test_footnote_extends_to_the_start_of_the_next_footnote(footnote, expected):
    assert (
        list(map(find_warned_allergens, parse_content(f"Dish,Price\nSoup* (1),4\nRice (2),3\n{footnote}\n")))
        == expected
    )


@pytest.mark.parametrize(
    ("heading", "footer"),
    [("Desserts (may contain soy)", ""), ("Desserts - all contain soy", ""), ("Desserts*", "* May contain soy")],
)
def test_warning_in_a_section_heading_applies_to_its_rows(heading, footer):
    recipes = parse_content(f"Dish,Ingredients\nBowl,rice\n{heading}\nPears,pears\nDrinks\nTea,tea\n{footer}")
    assert list(map(find_warned_allergens, recipes)) == [set(), {"soy"}, set()]


@pytest.mark.parametrize(
    ("header", "footer"),
    [("Ingredients", "Anything fried may pick up traces of soy"), ("Ingredients*", "* Contains soy")],
)
def test_closing_sentence_and_footnote_to_the_header_apply_to_every_row(header, footer):
    recipes = parse_content(f"Dish,{header}\nBowl*,rice\nPears,pears\n{footer}")
    assert list(map(find_warned_allergens, recipes)) == [{"soy"}] * 2


def test_lookup_table_beside_the_recipes_is_not_a_warning():
    foods = {str(index): {"name": "milk"} for index in range(20)}
    [recipe] = parse_content({"foods": foods, "dishes": [{"name": "Rice"}]})
    assert find_warned_allergens(recipe) == set()
