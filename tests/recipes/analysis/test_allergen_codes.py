"""Tests for allergen codes, their legends and the built-in schemes."""

import pytest
from pydantic import ValidationError

from plateclick_client.schemas.allergen_codes import CODE_SCHEMES, NO_CODES_SCHEME, parse_code_legend
from plateclick_client.schemas.diet import ALLERGENS
from plateclick_client.schemas.recipes import RecipeInput
from tests.recipes.analysis.support import build_fields, get_restrictions, get_warnings


@pytest.mark.parametrize(
    ("field", "text", "scheme"),
    [
        ("title", "Garden rice (3,7)", "eu"),
        ("title", "Garden rice [3, 7]", "EU"),
        ("title", "Garden rice (3 7)", "eu"),
        ("title", "Garden rice (3/7)", "eu"),
        ("title", "Garden rice 3,7", "eu"),
        ("title", "Garden rice³˒⁷", "eu"),
        ("title", "Garden rice C,G", "at"),
        ("title", "Garden rice 3.7.3", "eu"),
        ("title", "Garden rice 3/7/3", "eu"),
        ("title", "Garden rice C G C", "at"),
        ("title", "Garden rice {3,7}", "eu"),
        ("title", "Garden rice ③⑦", "eu"),
        ("description", "Rice in a house glaze<sup>3,7</sup>", "eu"),
        ("description", "Allergeni: 3 - 7 - 3", "eu"),
        ("title", "Garden rice (CG)", "at"),
        ("title", "Garden rice (V, C, G)", "at"),
        ("title", "Garden rice (c, g, 2)", "de"),
        ("title", "Garden rice (4, 7)", "uk"),
        ("title", "Garden rice (contains E,M)", "E=egg; M=Milch"),
        ("description", "Rice in a house glaze (3) and topping (7)", "eu"),
        ("ingredients", "1 onion (3,7)", "eu"),
        ("ingredients", "1 onion (C,G)", "at"),
        ("ingredients", "1 onion (3 7 3)", "eu"),
        ("ingredients", "1 onion (3/7/3)", "eu"),
        ("ingredients", "1 onion (C G)", "at"),
        ("ingredients", "1 onion (c/g)", "de"),
        ("instructions", "Add the glaze (3, 7).", "eu"),
        ("tags", "C,G", "at"),
        ("notes", "Allergens: 3,7", "eu"),
        ("notes", "Allergen codes: C G", "at"),
        ("notes", "May contain 3 and 7", "eu"),
        ("notes", "Info: 3,7", "eu"),
    ],
)
def test_codes_withhold_a_recipe_until_their_scheme_is_set(analyze_dish, field, text, scheme):
    fields = build_fields(field, text)
    for review in (None, {"allergens": []}):
        analysis = analyze_dish(**fields, review=review)
        assert analysis.assessment.complete_categories == []
        assert {(warning.code, warning.field) for warning in analysis.warnings} == {("unread_codes", field)}
    analysis = analyze_dish(**fields, allergen_codes=scheme)
    assert (set(analysis.assessment.allergens), analysis.warnings) == ({"egg", "milk"}, ())
    assert "allergens" in analysis.assessment.complete_categories


@pytest.mark.parametrize(
    ("field", "text"),
    [
        *(("title", text) for text in ["(V)", "(VG, GF)", "(serves 2)", "(2 pcs)", "Olives (6)", "(2019)", "(BBQ)"]),
        *(("title", text) for text in ["Cola 0,5", "(0,33l)", "(4-6)", "S, M, L", "with vitamins A, C", "(2 g)"]),
        *(("ingredients", text) for text in ["onion (1)", "1 (14) ounce can tomatoes", "rice (1 1/2 cups)"]),
        *(("ingredients", text) for text in ["lemon (1/2)", "1,5 l water", "onion(s)", "2 onions (M)"]),
        *(("notes", text) for text in ["Rating: 4,5", "Weight (g): 200", "Updated: 1/2/24", "See steps 1, 2, 3"]),
        ("instructions", "Boil (1), then drain (2)."),
        ("tags", "BBQ"),
    ],
)
def test_amounts_sizes_and_diet_marks_are_not_codes(analyze_dish, field, text):
    assert analyze_dish(**build_fields(field, text)).warnings == ()


@pytest.mark.parametrize(
    "notes",
    [
        ["1 = gluten, 3 = egg, 7 = milk"],
        ["Key: 1 Gluten 3 Eggs 7 Milk (including lactose)"],
        ["Allergens: 1 = gluten; 3 = egg; 7 = dairy"],
        ["1. Gluten\n3. Eier\n7. Milch\n9. mit Farbstoff"],
        ["1: Gluten", "3: Eggs", "7: Milk"],
        ["1 Gluten, 2 Crustaceans, 3 Eggs, 7 Milk"],
    ],
)
def test_legend_in_the_notes_defines_codes_and_adds_nothing_itself(analyze_dish, notes):
    analysis = analyze_dish(title="Garden rice (3,7)", notes=notes)
    assert (set(analysis.assessment.allergens), analysis.warnings) == ({"egg", "milk"}, ())
    assert ("gluten", "legend") in [(item.food, item.reason) for item in analysis.evidence.dismissals]


@pytest.mark.parametrize(
    "notice",
    [
        *("1 = Gluten", "Allergens: 1 Gluten, 3 Eggs, 7 Milk", "Key: all marked N = contains nuts"),
        *("✓ = contains, blank = free from", "Allergen chart - The Fish Shop"),
    ],
)
def test_legend_or_title_of_a_table_adds_nothing_to_a_recipe_without_codes(analyze_dish, notice):
    assert analyze_dish(notes=[f"Notice: {notice}"]).assessment == analyze_dish().assessment


@pytest.mark.parametrize(
    "note",
    [
        "Allergens: 3 = egg, 7 = milk",
        "Allergens: C - Eggs, G - Milk",
        "Key ingredients: 2 eggs, 1 milk",
        "(3) contains egg (7) contains milk",
        "Notice: Everything on this menu is glazed with egg and butter",
        "Notice: (3) contains egg (7) contains milk",
        "N = nuts, all dishes may contain egg and milk",
    ],
)
def test_list_or_warning_that_resembles_a_legend_counts(analyze_dish, note):
    assert set(analyze_dish(notes=[note]).assessment.allergens) == {"egg", "milk"}


@pytest.mark.parametrize("fields", [{"notes": ["1 = gluten, 7 = zorblax"]}, {"allergen_codes": "1=gluten, 7=zorblax"}])
def test_code_with_an_unknown_meaning_is_unread(analyze_dish, fields):
    analysis = analyze_dish(title="Garden rice (1a,7,20)", **fields)
    assert get_warnings(analysis) == [("unread_codes", "title", "7,20")]
    assert analysis.assessment.allergens["gluten"] == ["Garden rice (1a,7,20)"]


def test_code_has_the_meanings_of_all_its_definitions(analyze_dish):
    analysis = analyze_dish(title="Garden rice (7)", notes=["7 = pork", "7 = none"], allergen_codes="eu")
    assert {"milk", "halal"} <= get_restrictions(analysis)


def test_scheme_none_ignores_codes(analyze_dish):
    assert analyze_dish(title="House dish (1,7)", allergen_codes="none").assessment == analyze_dish().assessment


@pytest.mark.parametrize("scheme", sorted(CODE_SCHEMES.keys() - {NO_CODES_SCHEME}))
def test_built_in_scheme_covers_every_allergen(analyze_dish, scheme):
    codes = ", ".join(code for code, _ in parse_code_legend(scheme))
    analysis = analyze_dish(notes=[f"Allergens: {codes}"], allergen_codes=scheme)
    assert (list(analysis.assessment.allergens), analysis.warnings) == (list(ALLERGENS), ())


@pytest.mark.parametrize("setting", ["europe", "1 gluten", "1=gluten, milk", "1=", "1=gluten 7=milk", ","])
def test_invalid_setting_is_rejected_with_the_choices(setting):
    with pytest.raises(ValidationError, match="eu, at, de, uk, none"):
        RecipeInput(title="Rice", allergen_codes=setting)


@pytest.mark.parametrize(
    ("title", "scheme", "expected_allergens"),
    [
        ("Garden rice 7", "eu", ["milk"]),
        ("Garden rice 3-7", "eu", ["milk", "egg"]),
        ("Garden rice*7", "eu", ["milk"]),
        ("Garden rice G", "at", ["milk"]),
        ("Garden rice 7", None, []),
        ("Garden rice for 2", "eu", []),
        ("Garden rice 65", "eu", []),
        ("Garden rice with vitamin C", "at", []),
    ],
)
def test_short_final_group_is_codes_only_if_they_are_defined(analyze_dish, title, scheme, expected_allergens):
    analysis = analyze_dish(title=title, allergen_codes=scheme)
    assert (list(analysis.assessment.allergens), analysis.warnings) == (expected_allergens, ())
