"""Tests for header detection, including two-row headers and the distinction between recipes and events."""

import io

import openpyxl
import pytest

from plateclick_recipes.imports.parsing.errors import FileParseError
from tests.support.uploads import MATRIX_HEADERS, build_csv, build_matrix_cells, build_workbook, parse_content

SUBCOLUMNS = {"Cereals containing gluten": ["Wheat", "Rye", "Khorasan"], "Nuts": ["Queensland", "Almond", "Pecan"]}
COLUMNS = [(name, subcolumn) for name in MATRIX_HEADERS for subcolumn in SUBCOLUMNS.get(name, [""])]
GROUP_NAMES = [name if subcolumn in ("", SUBCOLUMNS.get(name, [""])[0]) else "" for name, subcolumn in COLUMNS]
TWO_ROW_HEADERS = {
    "titles above": [["Dish", *GROUP_NAMES], ["", *(subcolumn for _, subcolumn in COLUMNS)]],
    "no titles": [["", *GROUP_NAMES], ["", *(subcolumn for _, subcolumn in COLUMNS)]],
    "titles below": [["", *GROUP_NAMES], ["Dish", *(subcolumn for _, subcolumn in COLUMNS)]],
    "only groups above": [
        ["", *(name if name in SUBCOLUMNS else "" for name in GROUP_NAMES)],
        ["Dish", *(subcolumn or name for name, subcolumn in COLUMNS)],
    ],
    "groups repeated": [["Dish", *(name for name, _ in COLUMNS)], ["", *(subcolumn for _, subcolumn in COLUMNS)]],
}


def build_marks(*marked_names):
    return ["✓" if (subcolumn or name) in marked_names else "" for name, subcolumn in COLUMNS]


def build_merged_workbook(rows):
    """Merge each upper header cell across its subcolumns, or else across both header rows."""
    workbook = openpyxl.load_workbook(io.BytesIO(build_workbook(Menu=[[cell or None for cell in row] for row in rows])))
    for column_number, (upper_name, lower_name) in enumerate(zip(*rows[:2], strict=True), 1):
        if (
            upper_name in SUBCOLUMNS
            and upper_name not in rows[0][column_number : column_number + 1]
            and upper_name not in rows[0][: column_number - 1]
        ):
            workbook.active.merge_cells(
                start_row=1, end_row=1, start_column=column_number, end_column=column_number + 2
            )
        elif upper_name and not lower_name:
            workbook.active.merge_cells(start_row=1, end_row=2, start_column=column_number, end_column=column_number)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("build_file", [build_csv, build_merged_workbook])
@pytest.mark.parametrize("header", TWO_ROW_HEADERS.values(), ids=TWO_ROW_HEADERS)
def test_mark_in_any_subcolumn_counts_for_its_allergen_group(header, build_file):
    recipes = [
        ["Bun", *build_marks("Khorasan", "Milk")],
        ["Tart", *build_marks("Queensland", "Wheat")],
        ["Pie", *build_marks("Pecan", "Peanuts")],
    ]
    entries = parse_content(build_file([*header, *recipes[:2], *header, recipes[2]]))
    assert [(recipe.fields.title, recipe.fields.review["allergens"], recipe.warnings) for recipe in entries] == [
        ("Bun", ["gluten", "milk"], []),
        ("Tart", ["tree_nut", "wheat"], []),
        ("Pie", ["peanut", "tree_nut"], []),
    ]


@pytest.mark.parametrize(
    ("subcolumns", "expected"),
    [(["Contains", "May contain"], ["egg", "milk"]), (["Yes", "No"], ["milk"]), (["Contains", "Free"], ["milk"])],
)
def test_allergen_group_with_two_subcolumns_is_parsed(subcolumns, expected):
    marks = [mark for pair in zip(build_matrix_cells("Milk"), build_matrix_cells("Eggs"), strict=True) for mark in pair]
    rows = [
        ["Dish", *(cell for name in MATRIX_HEADERS for cell in (name, ""))],
        ["", *subcolumns * len(MATRIX_HEADERS)],
        ["Flan", *marks],
    ]
    [recipe] = parse_content(build_csv(rows))
    assert recipe.fields.review["allergens"] == expected


@pytest.mark.parametrize(
    "header",
    [[["", "Free from"], ["Dish", *MATRIX_HEADERS]], [["Dish", "Suitable for people avoiding"], ["", *MATRIX_HEADERS]]],
)
def test_marks_under_a_free_from_group_create_no_review(header):
    [recipe] = parse_content(build_csv([*header, ["Satay", *build_matrix_cells("Milk")]]))
    assert recipe.fields.to_dict().keys() == {"id", "title", "notes"}
    assert "Milk free: yes" in recipe.fields.notes


def test_id_and_title_columns_may_be_named_in_the_upper_header_row():
    [recipe] = parse_content(
        build_csv([["SKU", "Dish", "Allergens"], ["", "", *MATRIX_HEADERS], ["7", "Flan", *build_matrix_cells("Eggs")]])
    )
    assert (recipe.fields.id, recipe.fields.title, recipe.fields.review["allergens"]) == ("7", "Flan", ["egg"])


@pytest.mark.parametrize(
    "content",
    [
        "Dish,Energy,Sodium,Time\n,kJ,g,hours\nStew,2092,0.4,2\n",
        "Dish,Nutrition,,Time\n,kcal,Sodium (g),(hours)\nStew,500,0.4,2\n",
        ",Per serving,,Per 100 g,,\nDish,kcal,Sodium,kcal,Sodium,Minutes\nStew,500,400,125,100,120\n",
    ],
)
def test_units_and_serving_basis_in_a_two_row_header_are_applied(content):
    [recipe] = parse_content(content)
    assert recipe.fields.nutrition == {"calories_kcal": pytest.approx(500, 1e-3), "sodium_mg": 400}
    assert recipe.fields.total_minutes == 120


@pytest.mark.parametrize("first_row", [",peanuts,", ",peanuts,salted", ",,3"])
def test_untitled_first_row_is_not_merged_into_the_header(first_row):
    untitled, rice = parse_content(f"Dish,Ingredients,Notes\n{first_row}\nRice,rice,\n")
    assert ("title" in untitled.fields.to_dict(), rice.fields.ingredients) == (False, ["rice"])


def test_stray_text_above_the_header_adds_no_column():
    [recipe] = parse_content(
        build_csv(
            [["Main kitchen", *[""] * 20, "Spring"], ["Dish", *MATRIX_HEADERS], ["Flan", *build_matrix_cells("Eggs")]]
        )
    )
    assert (recipe.fields.review["allergens"], recipe.warnings) == (["egg"], [])


@pytest.mark.parametrize("top_left_cell", ["Dish", "Allergen", ""])
def test_transposed_matrix_is_rejected(top_left_cell):
    with pytest.raises(FileParseError, match="Transpose"):
        parse_content(build_csv([[top_left_cell, "Pie", "Tart"], *([name, "x", ""] for name in MATRIX_HEADERS)]))


@pytest.mark.parametrize(("user_column", "options"), [("Customer ID", {}), ("User", {"event_type": "ordered"})])
def test_order_table_with_recipe_columns_is_detected_as_history(user_column, options):
    content = f"Date,{user_column},SKU,Item,Category,Description,Image\n2024-03-25,u1,P1,Pad thai,Mains,Large,\n"
    [order] = parse_content(content, "ordered.csv", **options)
    assert [(event["recipe_id"], event["type"]) for event in order.events] == [("Pad thai", "ordered")]


@pytest.mark.parametrize("upper_row", ["Suitable for vegetarians", ",,Suitable for", ",Free from"])
def test_claim_above_other_columns_does_not_invert_allergen_marks(upper_row):
    [recipe] = parse_content(f"{upper_row}\nDish,Ingredients,Vegan,Milk,Peanuts\nChips,potato,,x,x\n")
    assert recipe.fields.declared_allergens == ["milk", "peanut"]


def test_matrix_titled_free_from_is_rejected():
    with pytest.raises(FileParseError, match="free from"):
        parse_content(build_csv([["Free from:"], ["Dish", *MATRIX_HEADERS], ["Satay", *build_matrix_cells("Milk")]]))


def test_member_and_guest_price_columns_do_not_imply_a_history():
    assert parse_content("Item,Description,Member,Guest,Allergens\nSoup,Tomato,4,5,milk\n")[0].fields.title == "Soup"


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "Name,Dish,Date,Rating\nu,Pho,2024-03-25,5"), ("cooked.csv", "Table,Dish\n4,Pho")]
)
def test_history_without_a_recognized_user_column_requires_a_mapping(name, content):
    with pytest.raises(FileParseError, match="user_id=COLUMN"):
        parse_content(content, name)
    assert parse_content(content, name, map=[f"user_id={content.split(',')[0]}"])[0].events[0]["recipe_id"] == "Pho"


@pytest.mark.parametrize("header", ["title,url,tags", "title,cuisine,rating,date", "title,description,email,date"])
def test_recipe_table_with_date_rating_or_email_columns_is_not_a_history(header):
    assert parse_content(f"{header}\nPie", "favourites.csv")[0].fields.title == "Pie"
