"""Tests for the parts of a workbook that are not cell values: comments, links, drawings and conditional formats."""

import io

import pytest
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Border, PatternFill, Side

from plateclick_recipes.imports.parsing.detection import parse_file
from plateclick_recipes.imports.parsing.formats import workbooks
from tests.support.samples import create_photo
from tests.support.uploads import MATRIX_HEADERS, build_edited_workbook, build_input_file, build_workbook, parse_content

MATRIX_ROWS = [
    ["Dish", *MATRIX_HEADERS, "Price"],
    *([title, "yes", *[None] * (len(MATRIX_HEADERS) - 1), 4] for title in ("Pie", "Tart")),
]
RED_FILL = PatternFill("solid", fgColor="FF0000")


def add_conditional_format(cell_range):
    return lambda sheet: sheet.conditional_formatting.add(cell_range, CellIsRule("equal", ["0"], fill=RED_FILL))


def add_picture(anchor):
    return lambda sheet: sheet.add_image(Image(io.BytesIO(create_photo())), anchor)


def parse_matrix(edit):
    input_file = build_input_file(build_edited_workbook(MATRIX_ROWS, edit))
    return [recipe.fields for recipe in parse_file(input_file)], list(input_file.diagnostics.notes)


@pytest.mark.parametrize(
    ("edit", "cause"), [(add_conditional_format("B2:O9"), "conditional formats"), (add_picture("E3"), "pictures")]
)
def test_marks_that_cannot_be_read_prevent_every_review(edit, cause):
    recipes, [note] = parse_matrix(edit)
    assert [(fields.review, fields.declared_allergens) for fields in recipes] == [(None, ["celery"])] * 2
    assert cause in note


@pytest.mark.parametrize("edit", [add_conditional_format("P2:P9"), add_picture("E1"), add_picture("R3")])
def test_formats_and_pictures_outside_the_marks_allow_reviews(edit):
    recipes, notes = parse_matrix(edit)
    assert ([fields.review["allergens"] for fields in recipes], notes) == ([["celery"]] * 2, [])


def test_very_large_sheet_gives_no_review_but_keeps_its_comments(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_INSPECTED_BYTES", 10)
    (pie, _), [note] = parse_matrix(lambda sheet: setattr(sheet["F2"], "comment", Comment("traces", "Chef")))
    assert (pie.review, "Fish comment: traces" in pie.notes, "too many cells" in note) == (None, True, True)


@pytest.mark.parametrize(
    "attributes", [{"value": " ", "fill": RED_FILL}, {"border": Border(diagonal=Side("thin"), diagonalUp=True)}]
)
def test_colored_space_and_diagonal_border_reject_the_row(attributes):
    def edit(sheet):
        for name, value in attributes.items():
            setattr(sheet["D2"], name, value)

    assert "colored but empty" in parse_content(build_edited_workbook(MATRIX_ROWS, edit))[0].reason


def test_comments_links_merged_cells_and_printed_footers_are_notes():
    def edit(sheet):
        sheet.title = "Fried"
        sheet["A2"].comment = Comment("Has nuts", "Chef")
        sheet["B3"].hyperlink = "https://a.example/satay"
        sheet.merge_cells("C2:C3")
        sheet.oddFooter.center.text = "One fryer"

    rows = [["Dish", "Ingredients", "Oil"], ["Pie", "leek", "peanut"], ["Tart", "sauce"]]
    assert [sorted(recipe.fields.notes) for recipe in parse_content(build_edited_workbook(rows, edit))] == [
        ["Dish comment: Has nuts", "Notice: One fryer", "Oil: peanut", "Source title: Fried"],
        ["Link: https://a.example/satay", "Notice: One fryer", "Oil: peanut", "Source title: Fried"],
    ]


def test_legend_and_notices_on_another_sheet_apply_to_every_recipe():
    other_rows = [["Code", "Meaning"], [7, "Milk"], ["Walnuts", "5 kg"], ["All dishes may contain soy"]]
    _, recipe = parse_content(build_workbook(Sheet1=[["Dish", "Price"], ["Pie (7)", 4]], Key=other_rows))
    assert recipe.fields.notes == ["Notice: 7 = Milk", "Notice: All dishes may contain soy"]
