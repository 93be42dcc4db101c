"""Tests for CSV files and workbooks: encodings, delimiters, cell values and allergen columns."""

import contextlib
from datetime import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import UNSET

from plateclick_recipes.imports.parsing.detection import parse_file
from plateclick_recipes.imports.parsing.entries import ParsedRecipe, RejectedEntry, SkippedEntry
from plateclick_recipes.imports.parsing.errors import FileParseError
from plateclick_recipes.imports.parsing.values.durations import parse_minutes
from plateclick_recipes.imports.parsing.values.ingredient_lists import parse_ingredient_cell
from plateclick_recipes.imports.parsing.values.numbers import parse_number
from tests.support.uploads import (
    MATRIX_HEADERS,
    build_csv,
    build_input_file,
    build_matrix_cells,
    build_workbook,
    find_allergens,
    parse_content,
)

ROWS = [
    ["Recipe ID", "Name", "INGREDIENTS", "Total time (min)", "Energy (kcal)"],
    [1, "Crème brûlée", "500 ml crème fraîche\n\n4 egg yolks", 45, 310],
    [2, 'Käsespätzle, "classic"', "flour; eggs; Gruyère", 30, 700],
]
EXPECTED = [
    ["1", "Crème brûlée", ["500 ml crème fraîche", "4 egg yolks"], UNSET, 45, {"calories_kcal": 310}],
    ["2", 'Käsespätzle, "classic"', ["flour", "eggs", "Gruyère"], UNSET, 30, {"calories_kcal": 700}],
]
FIELDS = ("id", "title", "ingredients", "ingredients_complete", "total_minutes", "nutrition")


@pytest.mark.parametrize(
    "content",
    [
        build_csv(ROWS),
        build_csv(ROWS, delimiter=";").encode("utf-8-sig"),
        build_csv(ROWS, delimiter=";").encode("cp1252"),
        build_csv(ROWS, delimiter="\t").encode("utf-16"),
        build_csv(ROWS, lineterminator="\r", quoting=1),
        "sep=|\n" + build_csv(ROWS, delimiter="|"),
        build_csv([["Recipes"], [], ROWS[0], ["", ""], ROWS[1], ROWS[0], ROWS[2]]),
        build_workbook(Dishes=[["Our menu"], [], *([None, *row] for row in ROWS)]),
    ],
    ids=range(8),
)
def test_delimiters_encodings_and_layouts_yield_the_same_recipes(content):
    assert [[getattr(recipe.fields, name) for name in FIELDS] for recipe in parse_content(content)] == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1252", "Jalapeño poppers – “hot”"),
        ("cp1252", "Mom’s pie"),
        ("cp1250", "Żurek śląski z kiełbasą"),
        ("cp1251", "Борщ со сметаной и чесноком"),
        ("cp932", "鶏の唐揚げとご飯"),
    ],
)
def test_windows_encodings_are_detected(encoding, title):
    assert parse_content(f"id,title\n1,{title}\n".encode(encoding))[0].fields.title == title


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_encoding_is_detected_after_a_long_ascii_prefix(encoding):
    content = "id,title\n" + f"1,{'Soup ' * 80}\n" * 300 + "2,Crème brûlée\n"
    assert parse_content(content.encode(encoding))[-1].fields.title == "Crème brûlée"


@pytest.mark.parametrize(
    ("title", "encoding", "note_count"),
    [("Pie", "ascii", 0), ("Crème brûlée", "utf-8", 0), ("Crème brûlée", "cp1252", 1)],
)
def test_only_a_legacy_encoding_adds_a_note(title, encoding, note_count):
    input_file = build_input_file(f"id,title\n1,{title}\n".encode(encoding))
    list(parse_file(input_file))
    assert len(input_file.diagnostics.notes) == note_count


@given(st.lists(st.text("ab ,;\t\"'\né|", min_size=1).filter(str.strip), min_size=1), st.sampled_from(",;\t|"))
def test_any_title_round_trips_with_any_delimiter(titles, delimiter):
    rows = [["id", "title"], *enumerate(titles)]
    assert [recipe.fields.title for recipe in parse_content(build_csv(rows, delimiter=delimiter))] == [
        *map(str.strip, titles)
    ]


@given(st.sampled_from([b"", b"title,ingredients\n", b"{", b"[{", b"PK\3\4", b"\x1f\x8b", b"<html>"]), st.binary())
def test_arbitrary_bytes_yield_entries_or_a_file_parse_error(prefix, suffix):
    with contextlib.suppress(FileParseError):
        assert all(
            isinstance(entry, ParsedRecipe | RejectedEntry | SkippedEntry) for entry in parse_content(prefix + suffix)
        )


def test_unclosed_quote_and_extra_delimiter_reject_only_their_rows():
    entries = parse_content(
        'id,title,ingredients\n1,Cake,"flour\neggs\n2,Soup,leek\n3,Satay,chicken,peanuts\n4,Tea,tea\n'
    )
    assert [(type(entry), entry.line) for entry in entries] == [
        (RejectedEntry, 2),
        (RejectedEntry, 3),
        (ParsedRecipe, 4),
        (RejectedEntry, 5),
        (ParsedRecipe, 6),
    ]


def test_unrecognized_title_column_requires_the_map_option():
    with pytest.raises(FileParseError, match=r"'Speise'.*title=COLUMN"):
        parse_content("Speise,Preis\nSuppe,4\n")
    [recipe] = parse_content("Speise,Preis\nSuppe,4\n", map=["title=speise", "Preis=metadata"])
    assert (recipe.fields.title, recipe.fields.metadata) == ("Suppe", {"Preis": "4"})


def test_duplicate_column_names_are_rejected():
    with pytest.raises(FileParseError, match="two columns"):
        parse_content("title,Title\na,b\n")


def test_every_sheet_is_parsed_and_one_without_a_header_is_skipped():
    entries = parse_content(build_workbook(Notes=[["Ask the chef"]], Lunch=[["Dish", "Time"], ["Soup", time(1, 30)]]))
    assert [(type(entry), entry.file) for entry in entries] == [(SkippedEntry, "Notes"), (ParsedRecipe, "Lunch")]
    assert entries[1].fields.total_minutes == 90


def test_foodcom_list_literals_and_daily_value_percentages_are_parsed():
    header = ["name", "ingredients", "nutrition", "n_ingredients"]
    complete, incomplete = parse_content(
        build_csv(
            [header, ["a", "['salt', \"cook's ale\"]", "[50.0, 10, 0, 50, 2, 0, 4]", 2], ["b", "['salt']", "", 3]]
        )
    )
    assert (complete.fields.ingredients, complete.fields.ingredients_complete) == (["salt", "cook's ale"], UNSET)
    assert [complete.fields.nutrition[key] for key in ("calories_kcal", "fat_g", "sodium_mg")] == [50, 6.5, 1200]
    assert incomplete.fields.ingredients_complete is False


@pytest.mark.parametrize(
    ("cell", "lines"),
    [
        ("For the dough:\n- flour\n\n• 2 eggs", ["flour", "2 eggs"]),
        (
            "1 onion, finely chopped, 1,5 l stock (beef, or veal)",
            ["1 onion, finely chopped", "1,5 l stock (beef, or veal)"],
        ),
        ('c("rice", "9\\" tortilla")', ["rice", '9" tortilla']),
        ("rice | beans", ["rice", "beans"]),
        ("[rice, beans]", ["rice", "beans"]),
    ],
)
def test_cell_is_split_into_ingredient_lines(cell, lines):
    assert parse_ingredient_cell(cell)[:2] == (lines, None)


@pytest.mark.parametrize(
    "cell",
    [
        "['rice', 'bea",
        "[rice, bea",
        "#REF!",
        "rice; beans; ...",
        "rice, beans and 3 more",
        "rice; stock (chick",
        "rice\nFor the sauce:",
        "2 cups rice 1 can beans 1 onion",
        ("rice; " * 50)[:255],
    ],
)
def test_truncated_or_unsplit_ingredient_list_is_incomplete(cell):
    [recipe] = parse_content(build_csv([["title", "ingredients"], ["Dish", cell]]))
    assert (recipe.fields.ingredients_complete, len(recipe.warnings)) == (False, 1)


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("1 h 30", 90),
        ("1:30", 90),
        ("PT1H30M", 90),
        ("80-90 mins", 90),
        ("1½ hours", 90),
        ("P0Y0M0DT1H30M0.000S", 90),
        ("pt1.5h", 90),
        ("P90M", 90),
    ],
)
def test_durations_are_parsed_into_minutes(text, minutes):
    assert parse_minutes(text) == minutes


@given(st.integers(0, 10**8), st.sampled_from([(",", "."), (".", ","), (" ", ","), ("", ",")]))
def test_numbers_are_parsed_with_any_locale_separators(cents, separators):
    text = f"{cents / 100:,.2f}".translate(str.maketrans({",": separators[0], ".": separators[1]}))
    assert parse_number(text, None) == cents / 100


def test_ambiguous_number_is_omitted_unless_the_decimal_mark_is_known():
    [recipe] = parse_content(content := "title;calories\nPie;1.250\n")
    assert ("nutrition" in recipe.fields.to_dict(), "`decimal`" in recipe.warnings[0]) == (False, True)
    for entries in (parse_content(content, decimal="comma"), parse_content(content + "Tea;1,5\n")):
        assert entries[0].fields.nutrition == {"calories_kcal": 1250}


def test_matrix_rows_become_reviews_unless_blank():
    rows = [
        ["Satay", *build_matrix_cells("Peanuts", mark="may contain"), ""],
        ["Rice", *["no"] * 14, "yes"],
        ["New", *build_matrix_cells(), ""],
    ]
    satay, rice, blank = parse_content(build_csv([["Allergens, June"], ["", *MATRIX_HEADERS, "Vegan"], *rows]))
    assert satay.fields.review == {"allergens": ["peanut"], "diets": [], "standard": "eu"}
    assert rice.fields.review == {"allergens": [], "diets": ["vegan"], "standard": "eu"}
    assert ("review" in blank.fields.to_dict(), "unknown" in blank.warnings[0]) == (False, True)


@pytest.mark.parametrize(
    "rows",
    [
        [["Dish", "Milk", "Eggs", "Fish"], ["Pie", "x", "", ""]],
        [["Dish", *MATRIX_HEADERS], ["Pie", *build_matrix_cells("Milk")[:8]]],
        [["Dish", *MATRIX_HEADERS, "Notes"], ["Pie", *build_matrix_cells("Milk"), "may contain others"]],
        [["Dish", *MATRIX_HEADERS, "Pine nuts"], ["Pie", *build_matrix_cells("Milk"), "✓"]],
        [["Dish", *MATRIX_HEADERS, "Allergy notes"], ["Pie", *build_matrix_cells("Milk"), "ask"]],
        [["Dish", *MATRIX_HEADERS, "Allergens"], ["Pie", *build_matrix_cells("Milk"), "kiwi"]],
        [
            ["Dish", MATRIX_HEADERS[0], "Coconut", *MATRIX_HEADERS[1:]],
            ["Pie", "", "✓", *build_matrix_cells("Milk")[1:]],
        ],
    ],
)
def test_incomplete_matrix_declares_allergens_but_creates_no_review(rows):
    [recipe] = parse_content(build_csv(rows))
    assert (recipe.fields.to_dict().get("review"), recipe.fields.declared_allergens) == (None, ["milk"])


def test_mixed_check_marks_and_crosses_reject_the_row():
    assert [type(entry) for entry in parse_content("Dish,Milk,Eggs\nPie,✓,✗")] == [RejectedEntry]


@pytest.mark.parametrize(
    ("column", "cell", "declared_allergens", "note"),
    [
        ("Allergens", "milk, kiwi", ["milk"], "Allergens: kiwi"),
        ("Allergens", "1,7,8", [], "Allergens: 1,7,8"),
        ("Allergens", "Milk (and kiwi)", ["milk"], "Allergens: Milk (and kiwi)"),
        ("Allergy notes", "ask", UNSET, "Allergy notes: ask"),
    ],
)
def test_unrecognized_allergen_value_is_kept_as_a_note(column, cell, declared_allergens, note):
    [recipe] = parse_content(build_csv([["Dish", column], ["Pie", cell]]))
    assert (recipe.fields.declared_allergens, recipe.fields.notes) == (declared_allergens, [note])


def test_allergen_column_accepts_aliases():
    [recipe] = parse_content('Dish,Allergens\nPie,"Contains: Dairy, shellfish. May contain nuts"\n')
    assert set(recipe.fields.declared_allergens) == {"milk", "crustacean", "mollusc", "peanut", "tree_nut"}


@pytest.mark.parametrize("error", ["#DIV/0!", "Err:502"])
def test_spreadsheet_error_is_not_parsed_as_a_number(error):
    [recipe] = parse_content(build_csv([["Dish", "Minutes", "Calories"], ["Pie", error, error]]))
    assert ({"total_minutes", "nutrition"} & recipe.fields.to_dict().keys(), len(recipe.warnings)) == (set(), 2)


def test_spreadsheet_error_in_the_allergen_column_rejects_the_row():
    assert [type(entry) for entry in parse_content("Dish,Ingredients,Allergens\nPie,apple,#N/A\n")] == [RejectedEntry]


def test_totals_row_is_ignored_in_recipe_and_history_tables():
    assert [recipe.fields.title for recipe in parse_content("Dish,Calories\nTotal eclipse,5\nTotal,5\n")] == [
        "Total eclipse"
    ]
    assert len(parse_content("user,recipe,rating\nu,r,4\nv,r,5\nTotal,,9\n")) == 2


def test_code_fences_and_comments_in_json_lines_are_ignored():
    [recipe] = parse_content('```json\n// exported\n{"id": "a", "title": "Pie"}\n```\n', "dishes.jsonl")
    assert recipe.line == 3


@pytest.mark.parametrize(
    ("cell", "allergens"),
    [
        ("milk egg soy", ["milk", "egg", "soy"]),
        ("Milch und Eier", ["milk", "egg"]),
        ("Milk (traces of macadamia, sulphur dioxide)", ["milk", "tree_nut", "sulphite"]),
        ("None known", []),
    ],
)
def test_allergen_list_accepts_spaces_conjunctions_and_parentheses(cell, allergens):
    assert parse_content(build_csv([["Dish", "Allergens"], ["Pie", cell]]))[0].fields.declared_allergens == allergens


@pytest.mark.parametrize("name", ["Sauce", "Toppings", "Ingredients for the topping", "sauce_ingredients"])
def test_component_columns_extend_the_ingredients(name):
    csv_content = build_csv([["title", "ingredients", name], ["Noodles", "rice", "peanuts, egg"]])
    for content in (csv_content, {"title": "Noodles", "ingredients": ["rice"], name: ["peanuts", "egg"]}):
        assert parse_content(content)[0].fields.ingredients == ["rice", "peanuts", "egg"]


def test_component_column_alone_sets_no_ingredients():
    assert "ingredients" not in parse_content("Dish,Sauce\nNoodles,tomato\n")[0].fields.to_dict()


@pytest.mark.parametrize("name", ["Notes", "Description"])
def test_warnings_in_notes_and_descriptions_are_found_unless_negated(name):
    notes = [
        "Cooked in the same fryer as fish. May contain peanuts",
        "Contains no milk. Good with eggs. Contains gluten-free rice",
    ]
    with_warning, without_warning = parse_content(
        build_csv([["Dish", "Ingredients", name], *([note[:5], "potato", note] for note in notes)])
    )
    assert (find_allergens(with_warning), find_allergens(without_warning)) == ({"fish", "peanut"}, set())


def test_single_n_in_the_nuts_column_means_contains_nuts():
    cake, rice = parse_content(
        build_csv([["Dish", *MATRIX_HEADERS], ["Cake", *build_matrix_cells("Nuts", mark="N")], ["Rice", *"N" * 14]])
    )
    assert [recipe.fields.review["allergens"] for recipe in (cake, rice)] == [["tree_nut"], []]


@pytest.mark.parametrize(("cell", "servings"), [("4/6", 4), ("10/12", 10), ("11/12", 11), ("1/2", 0.5), ("1 1/2", 1.5)])
def test_slash_in_servings_is_a_range_or_a_fraction(cell, servings):
    assert parse_content(f"Dish,Serves\nPie,{cell}")[0].fields.servings == servings
