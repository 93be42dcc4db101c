"""Tests for the extraction of descriptions, prices, notes and sub-recipes."""

import json
import random

import pytest
from msgspec import UNSET

from plateclick_client.schemas.recipes import MAX_NOTE_COUNT, IdentifiedRecipe
from plateclick_recipes.imports.parsing.formats import json_files
from plateclick_recipes.imports.parsing.notes.collector import MAX_TOTAL_NOTE_LENGTH
from plateclick_recipes.imports.parsing.values.prices import parse_price
from tests.support.uploads import MATRIX_HEADERS, analyze_entry, build_csv, build_matrix_cells, build_zip, parse_content

BOWL = {"name": "Bowl", "ingredients": ["rice", "beans"]}
SCHEMA_ORG_BOWL = {"@type": "Recipe", "name": "Bowl", "recipeIngredient": ["rice", "beans"]}
MEALIE_BOWL = {"slug": "bowl", "name": "Bowl", "recipe_ingredient": ["rice", "beans"]}
PAPRIKA_BOWL = {"uid": "1", "hash": "", "name": "Bowl", "directions": "", "ingredients": "rice\nbeans"}
TANDOOR_STEP = {"instruction": "Boil.", "ingredients": [{"food": {"name": "rice"}, "amount": 1}]}
TANDOOR_BOWL = {"name": "Bowl", "working_time": 5, "steps": [TANDOOR_STEP]}
MARKDOWN_BOWL = "# Bowl\n{}\n## Ingredients\n- rice\n{}\n## Directions\n1. Boil.\n{}"


def parse_fields(content, name="upload", **options):
    [recipe] = parse_content(content, name, **options)
    IdentifiedRecipe.model_validate(recipe.fields.to_dict())
    return recipe.fields


def parse_notes(content, name="upload", **options):
    return [recipe.fields.notes or [] for recipe in parse_content(content, name, **options)]


def build_web_page(body):
    script = json.dumps(SCHEMA_ORG_BOWL | {"url": "https://a.example/bowl"})
    return f'<html><head><script type="application/ld+json">{script}</script></head><body>{body}</body></html>'


@pytest.mark.parametrize(
    ("value", "price"),
    [
        *((text, 8.5) for text in ("£8.50", "8,50 €", "$ 8.5", "8€50", "EUR 8,50", "Rs.8.50", "from £8.50", "850p")),
        *((text, 12) for text in ("12 / 15", "12/15", "12-15", "12,-", "Small 12 / Large 15", '10" 12 / 14" 15')),
        *((text, 5) for text in ("2 for £5", "5 (+£1 cheese)", "5 + £1", "250 g: 5 €", "£5 per 100 g")),
        ("1.250,00 kr", 1250),
        ("¥1,200", 1200),
        ("４．５０", 4.5),
        ("1.25E+03", 1250),
        ("$.99", 0.99),
        ([{"@type": "Offer", "price": "4.20"}], 4.2),
    ],
)
def test_price_is_parsed_as_menus_write_it(value, price):
    assert parse_price(value) == price


def test_any_formatted_price_round_trips():
    generator = random.Random(1)
    for _ in range(500):
        cents = generator.randrange(10**7)
        thousands_mark, decimal_mark = generator.choice([(",", "."), (".", ","), (" ", ","), ("", ".")])
        amount = f"{cents / 100:,.2f}".translate(str.maketrans({",": thousands_mark, ".": decimal_mark}))
        assert (
            parse_price(generator.choice(["£{}", "{} €", "CHF {}", "{}", "{} each"]).format(amount), None)
            == cents / 100
        )


@pytest.mark.parametrize("cell", ["market price", "-4", "#REF!", "99999999999"])
def test_invalid_price_is_omitted_with_a_warning(cell):
    [recipe] = parse_content(f"Dish,Price\nPie,{cell}")
    assert (recipe.fields.price, len(recipe.warnings)) == (None, 1)


@pytest.mark.parametrize(
    "content",
    [
        "Dish,Ingredients,Description,Price (£),Price (£)\nBowl,rice,Hot and quick,8.50,9",
        "Dish,Ingredients,Summary,Price (pence)\nBowl,rice,Hot and quick,850",
        BOWL | {"description": "Hot and quick", "price": {"amount": 8.5}},
        SCHEMA_ORG_BOWL | {"description": "Hot and quick", "offers": {"price": "8.50"}},
        "---\nprice: £8.50\n---\n" + MARKDOWN_BOWL.format("Hot and quick", "", ""),
    ],
    ids=range(5),
)
def test_description_and_price_are_fields_and_not_notes(content):
    fields = parse_fields(content)
    assert (fields.description, fields.price, fields.notes) == ("Hot and quick", 8.5, UNSET)


@pytest.mark.parametrize("mapping", ["metadata=Price", "price=metadata", "Price=metadata"])
def test_price_column_can_still_be_mapped_to_metadata(mapping):
    fields = parse_fields("Dish,Price\nPie,4", map=[mapping])
    assert (fields.metadata, fields.price) == ({"Price": "4"}, UNSET)


def test_unused_ignored_and_diet_columns_are_notes():
    content = "Dish,Ingredients,Fryer,Cost,Vegan,Gluten free,Empty\nBowl,rice,shared,2,✗,no,n/a"
    expected_notes = ["Fryer: shared", "Cost: 2", "Vegan: no", "Gluten free: no"]
    assert parse_notes(content, map=["ignore=Cost"]) == [expected_notes]


@pytest.mark.parametrize("record", [BOWL, SCHEMA_ORG_BOWL, MEALIE_BOWL, PAPRIKA_BOWL, TANDOOR_BOWL], ids=range(5))
@pytest.mark.parametrize(
    ("value", "notes"),
    [
        ({"freeFrom": {"gluten": False}}, ["info free from gluten: no"]),
        ([{"name": "Vegan", "value": "no"}], ["info Vegan: no"]),
        ({"codes": [1, 7]}, ["info codes: 1, 7"]),
        ({"traces": ["rice", "a\0b"]}, ["info traces: rice", "info traces: a\ufffdb"]),
        (["0b8f7c2e-95a1-4c3b-8d2e-5f6a7b8c9d0e", "2024-03-25T19:30:00Z", "QUJD0" * 20, "", None], []),
    ],
)
def test_unknown_json_keys_are_notes_at_any_depth(record, value, notes):
    assert (parse_fields(record | {"info": value}).notes or []) == notes


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (
            MEALIE_BOWL | {"recipe_ingredient": [{"food": {"name": "rice"}, "originalText": "rice and cashews"}]},
            "Ingredients original text: rice and cashews",
        ),
        (MEALIE_BOWL | {"comments": [{"text": "Good"}]}, "reader comment: Good"),
        (TANDOOR_BOWL | {"steps": [TANDOOR_STEP | {"name": "Satay"}]}, "steps: Satay"),
        (PAPRIKA_BOWL | {"ingredients": "Satay:\nrice\nbeans"}, "Ingredients: Satay:"),
        (SCHEMA_ORG_BOWL | {"recipeYield": "4 pies"}, "recipe yield: 4 pies"),
        (SCHEMA_ORG_BOWL | {"suitableForDiet": "https://schema.org/LowFatDiet"}, "suitable for diet: low fat diet"),
        (BOWL | {"course": ["Main", "Fish"]}, "course: Fish"),
        ("Dish,Ingredient,Tags\nBowl,rice,hot\nBowl,beans,", None),
        ("Dish,Ingredients,Notes\nBowl,rice,\n,,fried with fish", "Notes: fried with fish"),
        ("Dish,Price\nStarters,\nBowl,4", "Source title: Starters"),
        (build_web_page('<div class="wprm-recipe-notes"><p>Fried with fish</p></div>'), "Notes: Fried with fish"),
    ],
    ids=range(11),
)
def test_text_that_no_field_holds_is_a_note(content, note):
    assert parse_notes(content) == [[note] if note else []]


def test_conflicting_cells_of_grouped_rows_are_notes():
    assert parse_notes("Dish,Ingredient,Tags\nBowl,rice,hot\nBowl,beans,nutty") == [["Tags: hot", "Tags: nutty"]]


def test_markdown_headings_labels_captions_and_links_are_notes():
    text = MARKDOWN_BOWL.format(
        "![With nuts](a.jpg)", "", "### Glaze\n2. Brush.\n## Tips\nSee [this](https://a.example/x)"
    )
    assert sorted(parse_fields(text, "a.md").notes) == [
        "Link: https://a.example/x",
        "Section: Glaze",
        "Tips: See this",
        "image: With nuts",
    ]


@pytest.mark.parametrize(
    ("legend", "notes"),
    [
        ("1 = gluten, 7 = milk", ["Notice: 1 = gluten, 7 = milk"]),
        ("Allergens: 1 Gluten, 3 Eggs, 7 Milk", ["Notice: Allergens: 1 Gluten, 3 Eggs, 7 Milk"]),
        ("1. Gluten\n7. Milk", ["Notice: 1 = Gluten", "Notice: 7 = Milk"]),
    ],
)
def test_legend_above_or_below_a_table_is_a_note_of_every_row(legend, notes):
    rows = "Dish,Ingredients\nBowl (1),rice\nPie,leek"
    for content in (f"{legend}\n{rows}", f"{rows}\n{legend}"):
        assert parse_notes(content) == [notes] * 2


def test_notice_after_many_rows_and_unreferenced_footnote_apply_to_every_row():
    content = "Dish,Price\n" + "".join(f"Pie {index},4\n" for index in range(5_001)) + "* fried with fish"
    assert parse_notes(content) == [["Notice: * fried with fish"]] * 5_001


@pytest.mark.parametrize("is_streamed", [False, True])
def test_members_of_a_json_wrapper_are_notes_of_every_recipe(monkeypatch, is_streamed):
    if is_streamed:
        monkeypatch.setattr(json_files, "MAX_DOCUMENT_LENGTH", 10)
    document = {"recipes": [BOWL], "legend": {"7": "milk"}, "warnings": ["One fryer"], "users": [{"name": "Ann"}]}
    assert parse_notes(document) == [["legend: 7 = milk", "warnings: One fryer"]]


def test_long_text_is_split_and_never_dropped():
    words = [f"word{index}" for index in range(9_000)]
    fields = parse_fields(BOWL | {"story": " ".join(words), "description": "a " * 10_000 + "end"})
    assert [word for note in fields.notes if note.startswith("story: ") for word in note.split()[1:]] == words
    assert (fields.notes[-1][-3:], fields.ingredients_complete) == ("end", UNSET)


def test_too_many_notes_make_the_recipe_incomplete_and_unreviewed():
    remarks = [f"remark {index}" for index in range(MAX_NOTE_COUNT + 1)]
    [recipe] = parse_content(BOWL | {"remarks": remarks, "review": {"allergens": ["soy"]}})
    fields = recipe.fields
    assert (fields.ingredients_complete, fields.review, fields.declared_allergens) == (False, None, ["soy"])
    assert (len(fields.notes), "limit" in recipe.warnings[0]) == (MAX_NOTE_COUNT, True)


def test_native_keys_are_fields_only_if_their_values_fit():
    fields = parse_fields(BOWL | {"notes": ["As written"], "allergen_codes": "eu", "sub_recipes": ["Stock"]})
    assert (fields.notes, fields.allergen_codes, fields.sub_recipes) == (["As written"], "eu", ["Stock"])
    fields = parse_fields(BOWL | {"notes": "Hot", "allergen_codes": "1,7"}, allergen_codes="uk")
    assert (fields.notes, fields.allergen_codes) == (["notes: Hot", "allergen codes: 1,7"], "uk")


def test_text_in_a_matrix_cell_is_a_note():
    content = build_csv([["Dish", *MATRIX_HEADERS], ["Pie", *build_matrix_cells("Milk", mark="and soya")]])
    assert parse_notes(content) == [["Milk: and soya"]]


@pytest.mark.parametrize(
    ("files", "sub_recipes"),
    [
        ({"a.md": MARKDOWN_BOWL.format("", "- [oil](../chilli%20oil.md)", "")}, ["chilli oil"]),
        ({"a.md": MARKDOWN_BOWL.format("", "- [[Chilli oil|oil]]", "2. Add [it](/stock/).")}, ["Chilli oil", "stock"]),
        ({"a.md": MARKDOWN_BOWL.format("", "- [oil](https://a.example/recipes/oil)", "")}, ["oil"]),
        ({"a.md": MARKDOWN_BOWL.format("See [pie](pie.md)", "- [oil](https://shop.example/oil)", "")}, []),
        ({"a.json": PAPRIKA_BOWL | {"ingredients": "rice\n1 cup [recipe:Satay sauce]"}}, ["Satay sauce"]),
        ({"a.json": MEALIE_BOWL | {"recipe_ingredient": [{"referencedRecipe": {"name": "Stock"}}]}}, ["Stock"]),
        ({"a.json": TANDOOR_BOWL | {"steps": [TANDOOR_STEP, {"name": "Stock", "instruction": ""}]}}, ["Stock"]),
        ({"a/recipe.json": SCHEMA_ORG_BOWL | {"recipeIngredient": ["rice", "#r/12"]}}, ["nextcloud-12"]),
        ({"a.json": SCHEMA_ORG_BOWL | {"recipeIngredient": ["rice", "<a href='/stock'>stock</a>"]}}, ["stock"]),
        ({"a.html": build_web_page('<li class="ingredient"><a href="/baked-beans/">beans</a></li>')}, ["baked-beans"]),
        ({"a.html": build_web_page('<li class="ingredient"><a href="/glossary/beans">beans</a></li>')}, []),
    ],
    ids=range(11),
)
def test_references_to_other_recipes_are_sub_recipes(files, sub_recipes):
    [recipe] = parse_content(build_zip(files))
    assert (recipe.fields.sub_recipes, recipe.fields.ingredients_complete) == (sub_recipes, UNSET)
    assert ("allergens" in analyze_entry(recipe).assessment.complete_categories) == (not sub_recipes)


def test_empty_tandoor_step_without_a_name_makes_the_list_incomplete():
    assert parse_fields(TANDOOR_BOWL | {"steps": [TANDOOR_STEP, {"name": ""}]}).ingredients_complete is False


@pytest.mark.parametrize(
    "allergens",
    [
        "1 Gluten, 3 Eggs, 7 Milk",
        "A = gluten; C = egg; Milk (G)",
        [{"id": 1, "name": "Gluten"}, {"code": "C", "name": "Eggs"}, {"name": "Milk"}],
    ],
)
def test_names_with_codes_in_an_allergen_list_are_not_a_legend(allergens):
    fields = parse_fields(BOWL | {"allergens": allergens})
    assert (fields.declared_allergens, fields.notes) == (["gluten", "egg", "milk"], UNSET)


def test_notes_over_the_length_limit_make_the_recipe_incomplete():
    [recipe] = parse_content(BOWL | {"story": " ".join(map(str, range(MAX_TOTAL_NOTE_LENGTH // 5)))})
    assert (recipe.fields.ingredients_complete, "limit" in recipe.warnings[0]) == (False, True)
