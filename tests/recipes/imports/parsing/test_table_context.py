"""Text around a table's rows: titles, sections, remarks, legends and the other sheets of a workbook."""

import random
from datetime import date

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment

from plateclick_recipes.imports.parsing.entries import ParsedRecipe, RejectedEntry
from tests.support.uploads import (
    MATRIX_HEADERS,
    analyze_entry,
    build_csv,
    build_edited_workbook,
    build_matrix_cells,
    build_workbook,
    find_allergens,
    parse_content,
)

HEADER = ["Dish", "Ingredients"]
RICE = ["Rice", "200 g rice; 1 onion"]
TOMATOES = ["Tomatoes", "800 g tomatoes; 1 onion"]
MATRIX = [["Dish", *MATRIX_HEADERS], ["Plate", *build_matrix_cells("Milk")], ["Bowl", *build_matrix_cells("Celery")]]
WITHHELD = None
RESTAURANT_NAMES = [
    *("Pizza Palace", "Fish & Chip Bar", "The Walnut Tree", "Joe's Burgers", "BREAD & BUTTER", "Luigi's pizza place"),
    *(
        "Fish Shack allergen chart",
        "Crab House Allergy Guide",
        "Pizza Palace - All Day Menu",
        "Fish Bar, updated on 1 May",
    ),
]
MARKDOWN_RECIPE = "# Rice\n## Ingredients\n- 200 g rice\n## Directions\n1. Boil.\n\n"


def list_allergens(content, name="upload", **options):
    """Return each recipe's allergens, or WITHHELD if they are not fully known."""
    entries = parse_content(content, name, **options)
    assessments = [analyze_entry(entry).assessment for entry in entries if isinstance(entry, ParsedRecipe)]
    return [set(item.allergens) if "allergens" in item.complete_categories else WITHHELD for item in assessments]


@pytest.mark.parametrize("name", RESTAURANT_NAMES)
def test_restaurant_name_adds_no_food(name):
    dish = {"name": "Rice", "ingredients": ["200 g rice"]}
    for content in (
        build_csv([[name], HEADER, RICE]),
        build_workbook(**{name: [HEADER, RICE]}),
        build_edited_workbook([HEADER, RICE], lambda sheet: setattr(sheet.oddHeader.left, "text", name)),
        {"name": name, "items": [dish]},
        {"restaurant": {"name": name, "phone": "0123"}, "items": [dish]},
    ):
        [recipe] = parse_content(content)
        assessment = analyze_entry(recipe).assessment
        assert (assessment.allergens, assessment.ruled_out, "allergens" in assessment.complete_categories) == (
            {},
            {},
            True,
        )


@pytest.mark.parametrize(
    "text",
    [
        *("All dishes may contain sesame", "Fried In Sesame Oil", "SESAME THROUGHOUT", "Sesame", "Allergens Sesame"),
        *("Pizza Palace - Contains Sesame", "tahini dressing", "Menu With Tahini", "Sesame Allergy Warning"),
        *("Allergen Information - Sesame", "Sesame Dishes", "Tahini Garnish"),
    ],
)
def test_warning_in_the_position_of_a_title_counts(text):
    for content in (build_csv([[text], HEADER, RICE]), build_workbook(**{text[:31]: [HEADER, RICE]})):
        assert "sesame" in find_allergens(*parse_content(content))


@pytest.mark.parametrize(
    ("name", "allergen"), [("Pizzas", "gluten"), ("Stone Pizzas", "gluten"), ("Fish Dishes", "fish")]
)
def test_sheet_named_after_a_dish_type_counts(name, allergen):
    assert allergen in find_allergens(*parse_content(build_workbook(**{name: [HEADER, RICE]})))


@pytest.mark.parametrize("heading", ["Fish & Chip Bar", "Pizza & Pasta", "Cold starters", "CHEF'S FAVOURITES"])
def test_section_name_is_not_a_recipe_and_ends_the_previous_section(heading):
    rows = [HEADER, ["Sides (may contain sesame)"], RICE, [heading], TOMATOES]
    assert list_allergens(build_csv(rows)) == [{"sesame"}, set()]


@pytest.mark.parametrize(
    "row",
    [["Bowls (all dressed with sesame oil)"], ["FROM THE WOK - cooked in sesame oil"], ["Sides", "All with tahini"]],
)
def test_section_remark_applies_to_the_rows_below(row):
    assert list_allergens(build_csv([HEADER, RICE, row, TOMATOES])) == [set(), {"sesame"}]


@pytest.mark.parametrize("title", ["Fish cakes", "Pizza", "BLT", "Brownie (contains nuts)", "All day breakfast"])
def test_dish_without_ingredients_is_not_a_section(title):
    assert list_allergens(build_csv([HEADER, RICE, [title], TOMATOES])) == [set(), WITHHELD, set()]


@pytest.mark.parametrize("row", [["(contains sesame)"], ["with tahini"], ["Served with", "1 tbsp tahini"]])
def test_remark_applies_to_the_row_above_and_keeps_its_id(row):
    content = build_csv([HEADER, RICE, row, TOMATOES])
    assert list_allergens(content) == [{"sesame"}, set()]
    assert parse_content(content)[0].recipe_id == parse_content(build_csv([HEADER, RICE]))[0].recipe_id


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("May contain", [{"milk", "peanut"}, {"celery"}]),
        ("- dressing", [{"milk", "peanut"}, {"peanut"}, {"celery"}]),
        ("All fried items", [{"milk", "peanut"}, {"celery", "peanut"}]),
    ],
)
def test_marks_of_a_dependent_matrix_row_apply_to_the_dishes(title, expected):
    assert list_allergens(build_csv([*MATRIX[:2], [title, *build_matrix_cells("Peanuts")], MATRIX[2]])) == expected


def test_remark_below_a_section_heading_applies_to_the_section():
    rows = [HEADER, ["Topped fries", "1 potato"], [], ["Sides"], ["Served with tahini"], RICE, ["Salads"], TOMATOES]
    assert ["sesame" in allergens for allergens in list_allergens(build_csv(rows))] == [False, True, False]


@pytest.mark.parametrize("name", ["Bowls (7)", "Bowls (3,7)", "Bowls 3,7"])
def test_heading_with_codes_is_not_a_mere_name(name):
    [recipe] = parse_content(build_workbook(**{name: [HEADER, RICE]}))
    assert recipe.fields.notes == [f"Sheet: {name}"]


def test_bulleted_dishes_are_not_components_of_each_other():
    rows = [HEADER, ["- Rice", "200 g rice"], ["- Eggs", "2 eggs"], TOMATOES, ["Sides"], ["- Peanuts", "50 g peanuts"]]
    assert list_allergens(build_csv(rows)) == [set(), {"egg"}, set(), {"peanut"}]


@pytest.mark.parametrize(
    "rows",
    [
        [["Allergen key"], ["1", "Egg"], ["2", "Fish"], ["7", "Milk"]],
        [[], ["1", "Egg", "7", "Milk"], ["2", "Fish", "8", "Soya"]],
        [[], ["Egg (1), Fish (2), Milk (7)"]],
    ],
)
def test_legend_below_the_table_is_read(rows):
    assert list_allergens(build_csv([HEADER, ["Rice (1,7)", RICE[1]], TOMATOES, *rows])) == [{"egg", "milk"}, set()]


@pytest.mark.parametrize("header", [["No", "Name", "Examples"], ["Code", "Allergen"]])
def test_legend_sheet_with_a_header_is_read(header):
    legend = [header, [1, "Egg", "mayonnaise"], [2, "Fish", "cod"], [7, "Milk", "butter"]]
    content = build_workbook(Menu=[HEADER, ["Rice (1,7)", RICE[1]]], Key=legend)
    assert (list_allergens(content), len(parse_content(content))) == ([{"egg", "milk"}], 1)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (["*", "contains sesame"], set()),
        (["Dishes marked * contain sesame"], set()),
        (["* Seasonal. All dishes may contain sesame"], {"sesame"}),
    ],
)
def test_footnote_applies_to_the_rows_that_it_describes(row, expected):
    assert list_allergens(build_csv([HEADER, ["Rice*", RICE[1]], TOMATOES, [], row])) == [{"sesame"}, expected]


@pytest.mark.parametrize("state", ["visible", "hidden"])
@pytest.mark.parametrize("row", [["* fried in sesame oil"], ["Rice", "finished with tahini"]])
def test_other_sheet_applies_to_the_dish_that_it_describes(row, state):
    def add_sheet(sheet):
        other_sheet = sheet.parent.create_sheet("Notes")
        other_sheet.append(row)
        other_sheet.sheet_state = state

    content = build_edited_workbook([HEADER, ["Rice*", RICE[1]], TOMATOES], add_sheet)
    assert list_allergens(content) == [{"sesame"}, set()]


def test_superscript_codes_are_read():
    def add_superscript(sheet):
        sheet["A2"] = CellRichText("Rice", TextBlock(InlineFont(vertAlign="superscript"), "7"))

    content = build_edited_workbook([HEADER, RICE, TOMATOES], add_superscript)
    assert (list_allergens(content), list_allergens(content, allergen_codes="eu")) == (
        [WITHHELD, set()],
        [{"milk"}, set()],
    )


def test_codes_that_a_spreadsheet_converted_are_not_lost():
    rows = [[*HEADER, "Allergens"], [*RICE, 3.7], [*TOMATOES, 7.1], ["Soup", "1 onion", date(2027, 7, 3)]]
    content = build_workbook(Menu=rows)
    assert list_allergens(content, allergen_codes="eu") == [{"egg", "milk"}, {"milk", "mustard", "gluten", "wheat"}]
    assert isinstance(parse_content(content)[-1], RejectedEntry)


@pytest.mark.parametrize("value", ["2027-07-01", "0b9c7a52-3f1e-4d6a-9c1b-5e8f2a7d4c30"])
def test_date_or_id_in_an_allergen_list_withholds_the_dish(value):
    assert list_allergens(build_csv([[*HEADER, "Allergens"], [*RICE, value]]), allergen_codes="eu") == [WITHHELD]


def test_comment_on_an_allergen_header_applies_that_allergen():
    def add_comment(sheet):
        sheet["L1"].comment = Comment("All dishes may contain this", "chef")

    assert list_allergens(build_edited_workbook(MATRIX, add_comment)) == [{"milk", "peanut"}, {"celery", "peanut"}]


def test_number_format_that_shows_a_mark_prevents_a_review():
    content = build_edited_workbook(MATRIX, lambda sheet: setattr(sheet["L2"], "number_format", '"✓";"✓";"✓"'))
    assert list_allergens(content) == [WITHHELD, WITHHELD]


def test_matrix_headers_may_have_codes_and_ligatures():
    names = ["Œufs" if name == "Eggs" else f"{number}. {name}" for number, name in enumerate(MATRIX_HEADERS, 1)]
    assert list_allergens(build_csv([["Piatto", *names], MATRIX[1]])) == [{"milk"}]


def test_dash_in_a_claim_column_is_a_denial():
    [recipe] = parse_content(build_csv([[*HEADER, "Halal", "Sesame free"], [*RICE, "-", "–"]]))
    assessment = analyze_entry(recipe).assessment
    assert ("halal" in assessment.ruled_out, "sesame" in assessment.allergens) == (True, True)


@pytest.mark.parametrize(
    ("title", "column", "value", "price"),
    [
        *(("Plate", column, "8.50", 8.5) for column in ("£", "EUR", "RRP", "Regular")),
        ("Plate £8.50", "Shelf", "2", 8.5),
        ("Plate", "Large", "300", None),
        ("Plate", "Cost", "£1.20", None),
    ],
)
def test_price_outside_a_price_column(title, column, value, price):
    [recipe] = parse_content(build_csv([[*HEADER, column], [title, "chicken, lettuce", value]]))
    assert recipe.fields.to_dict().get("price") == price


@pytest.mark.parametrize(
    "text",
    [
        "| Vegan | Sesame free |\n|---|---|\n| yes | no |",
        "| Diet | Suitable |\n|---|---|\n| Sesame free | no |",
        "## Diet\n- [x] Vegan\n- [ ] Sesame free",
        "~~Sesame free~~",
    ],
)
def test_denial_in_markdown_layout_counts(text):
    assert list_allergens(MARKDOWN_RECIPE + text, "rice.md") == [{"sesame"}]


def test_embedded_note_and_link_in_an_app_step_are_sub_recipes():
    [markdown_recipe] = parse_content(MARKDOWN_RECIPE + "![[house-oil]] ![[clip.gif]]", "rice.md")
    steps = [{"text": "Add the [oil](/g/home/r/house-oil). ![](/api/media/step)"}]
    [app_recipe] = parse_content({"name": "Rice", "slug": "rice", "recipeIngredient": [], "recipeInstructions": steps})
    assert markdown_recipe.fields.sub_recipes == app_recipe.fields.sub_recipes == ["house-oil"]


@pytest.mark.parametrize("seed", range(20))
def test_layout_rows_never_remove_a_dish_or_its_allergen(seed):
    generator = random.Random(seed)
    layout_rows = [[], ["Sides"], ["Fish Bar"], ["with tahini"], ["Key"], ["1", "Egg"], ["*", "new"], ["All items"]]
    rows = [["Satay", "50 g peanuts; 1 onion"], RICE, *generator.choices(layout_rows, k=6)]
    generator.shuffle(rows)
    entries = parse_content(build_csv([[generator.choice(RESTAURANT_NAMES)], HEADER, *rows]))
    recipe_by_title = {entry.fields.title: entry for entry in entries if isinstance(entry, ParsedRecipe)}
    assert ("Rice" in recipe_by_title, "peanut" in find_allergens(recipe_by_title["Satay"])) == (True, True)
