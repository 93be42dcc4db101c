"""Import of an allergen matrix from an Excel workbook."""

from io import BytesIO

from openpyxl import Workbook

from plateclick_client.schemas.diet import ALLERGENS
from tests.support.server import wait_until


def test_merged_cell_and_uncalculated_formula_count_as_allergen_marks(api):
    workbook, allergens = Workbook(), [allergen for allergen in ALLERGENS if allergen != "wheat"]
    for row in (
        ["id", "Dish", *allergens],
        ["a", "Pie", None, "yes"],
        ["b", "Tart", None, None, "yes", '=IF(1,"yes","")'],
    ):
        workbook.active.append(row)
    workbook.active.merge_cells("D2:D3")
    workbook.save(buffer := BytesIO())
    job = api.post("/v1/imports?name=matrix.xlsx", content=buffer.getvalue()).json()
    wait_until(lambda: api.request_json("GET", f"/v1/imports/{job['id']}")["finished_at"])
    recipes = api.list_all_items("/v1/recipes")
    assert [list(recipe["allergens"]) for recipe in recipes] == [["milk"], ["milk", "egg", "fish"]]
