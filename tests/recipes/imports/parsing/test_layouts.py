"""Tests for recipes that span several rows, annotated workbook cells, and nested JSON and Markdown."""

import pytest
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

from plateclick_recipes.imports.parsing.entries import ParsedRecipe, RejectedEntry
from plateclick_recipes.imports.parsing.errors import FileParseError
from tests.support.uploads import (
    MATRIX_HEADERS,
    build_csv,
    build_edited_workbook,
    build_matrix_cells,
    build_workbook,
    build_zip,
    find_allergens,
    parse_content,
)


def parse_ingredient_lists(content):
    recipes = (entry.fields for entry in parse_content(content) if isinstance(entry, ParsedRecipe))
    return [(recipe.title, recipe.ingredients, recipe.ingredients_complete is not False) for recipe in recipes]


@pytest.mark.parametrize(
    "content",
    [
        "Dish,Ingredient,Qty\nSatay,chicken,200\nSatay,peanuts,2\nRice,rice,100\n",
        "id,Dish,Ingredients\n1,Satay,chicken\n1,,peanuts\n2,Rice,rice\n",
        "Dish,Ingredients\nSatay,chicken\n,peanuts\nRice,rice\n",
        build_edited_workbook(
            [["Dish", "Ingredient"], ["Satay", "chicken"], [None, "peanuts"], ["Rice", "rice"]],
            lambda sheet: sheet.merge_cells("A2:A3"),
        ),
    ],
    ids=range(4),
)
def test_row_per_ingredient_layout_is_grouped_into_recipes(content):
    assert parse_ingredient_lists(content) == [("Satay", ["chicken", "peanuts"], True), ("Rice", ["rice"], True)]


@pytest.mark.parametrize("remainder", ["Rice,rice\nSatay,peanuts\n", "Satay,peanuts, chopped\n", "Satay,#REF!\n"])
def test_recipe_with_nonconsecutive_or_invalid_rows_is_incomplete(remainder):
    recipes = parse_ingredient_lists("Dish,Ingredient\nSatay,chicken\nSatay,salt\n" + remainder)
    assert {is_complete for title, _, is_complete in recipes if title == "Satay"} == {False}


def test_full_recipes_with_the_same_title_are_not_grouped():
    assert len(parse_content("Dish,Ingredients\nSoup,leek; salt\nSoup,peas; ham\n")) == 2


def test_values_that_differ_between_grouped_rows_are_omitted():
    [recipe] = parse_content("Dish,Ingredient,Calories,Serves\nSatay,chicken,200,2\nSatay,peanuts,90,2\n")
    assert ("nutrition" in recipe.fields.to_dict(), recipe.fields.servings) == (False, 2)


def test_marks_in_an_untitled_row_apply_to_the_previous_recipe():
    [recipe] = parse_content(
        build_csv(
            [["Dish", *MATRIX_HEADERS], ["Satay", *build_matrix_cells("Soya")], ["", *build_matrix_cells("Peanuts")]]
        )
    )
    assert (recipe.fields.review["allergens"], len(recipe.warnings)) == (["peanut", "soy"], 1)


@pytest.mark.parametrize("legend", ["✓ = free from", "A tick means the dish does not contain it"])
def test_matrix_with_a_free_from_legend_is_rejected(legend):
    rows = [["Dish", *MATRIX_HEADERS], ["Satay", *build_matrix_cells("Milk")]]
    for content in ([[legend], *rows], [*rows, [legend]]):
        with pytest.raises(FileParseError, match="free from"):
            parse_content(build_csv(content))
    assert parse_content(build_csv([["✓ = contains, blank = free from"], *rows]))[0].fields.review["allergens"] == [
        "milk"
    ]


def test_second_matrix_with_reordered_columns_is_rejected():
    with pytest.raises(FileParseError, match="another order"):
        parse_content(
            build_csv(
                [
                    ["Dish", *MATRIX_HEADERS],
                    ["Pie", *build_matrix_cells("Milk")],
                    ["Dessert", *MATRIX_HEADERS[::-1]],
                    ["Cake", *build_matrix_cells("Eggs")],
                ]
            )
        )


def test_comment_on_a_blank_allergen_cell_counts_as_a_mark():
    rows = [["Dish", *MATRIX_HEADERS], ["Satay", *(mark or None for mark in build_matrix_cells("Soya"))]]
    [recipe] = parse_content(
        build_edited_workbook(rows, lambda sheet: setattr(sheet["L2"], "comment", Comment("traces", "Chef")))
    )
    assert recipe.fields.review["allergens"] == ["peanut", "soy"]


def test_merged_allergen_cell_applies_to_every_row_in_its_range():
    rows = [["Dish", "Allergens"], ["Small bun", "sesame, milk"], ["Large bun", None]]
    recipes = parse_content(build_edited_workbook(rows, lambda sheet: sheet.merge_cells("B2:B3")))
    assert [recipe.fields.declared_allergens for recipe in recipes] == [["sesame", "milk"]] * 2


def parse_matrix_with_fills(colors):
    def apply_fills(sheet):
        for cell_range, color in colors.items():
            for cells in sheet[cell_range if ":" in cell_range else f"{cell_range}:{cell_range}"]:
                for cell in cells:
                    cell.fill = PatternFill("solid", fgColor=color)

    rows = [
        ["Dish", *MATRIX_HEADERS],
        *([name, "yes", *[None] * (len(MATRIX_HEADERS) - 1)] for name in ("Pie", "Tart", "Stew", "Flan")),
    ]
    return [
        entry.reason if isinstance(entry, RejectedEntry) else "review" in entry.fields.to_dict()
        for entry in parse_content(build_edited_workbook(rows, apply_fills))
    ]


@pytest.mark.parametrize("colors", [{"D3": "FFC000"}, {"C3:O3": "00FF00", "D3": "FF0000"}, {"D3:O3": "00FF00"}])
def test_empty_allergen_cell_with_a_fill_color_rejects_its_row(colors):
    pie, tart, *others = parse_matrix_with_fills(colors)
    assert "colored but empty" in tart
    assert [pie, *others] == [True] * 3


def test_single_filled_allergen_column_rejects_every_row():
    assert all("colored but empty" in outcome for outcome in parse_matrix_with_fills({"D2:D5": "FFC000"}))


@pytest.mark.parametrize(
    "colors",
    [{"A3:O3": "EEEEEE"}, dict.fromkeys(["C2:C5", "E2:E5", "G2:G5"], "EEEEEE"), {"D3": "FFFFFF"}, {"B2:B5": "FF0000"}],
    ids=["row banding", "column banding", "white fill", "fill in marked cells"],
)
def test_banding_and_other_decorative_fills_are_ignored(colors):
    assert parse_matrix_with_fills(colors) == [True] * 4


def test_item_and_quantity_table_is_rejected_unless_the_title_is_mapped():
    content = "Pancakes\nItem,Qty,Unit\nflour,200,g\nmilk,300,ml\n"
    with pytest.raises(FileParseError, match="one recipe's ingredients"):
        parse_content(content)
    assert len(parse_content(content, map=["title=Item"])) == len(parse_content("Dish,Qty\nPie,2\nTart,1\n")) == 2


def test_numbered_and_boolean_component_columns_extend_the_ingredients():
    content = "Dish,Ingredients,Topping 1,Topping 2 (optional),Crust,Cheese\nPie,leek; salt,peanuts,feta,flour,yes\n"
    assert parse_ingredient_lists(content) == [("Pie", ["leek", "salt", "peanuts", "feta", "flour", "Cheese"], True)]


def test_section_heading_rows_are_ignored():
    recipes = parse_content("Dish,Price\nSTARTERS,\nSoup,\nMain courses\nPie,8\n")
    assert [recipe.fields.title for recipe in recipes] == ["Soup", "Pie"]


def test_json_menu_sections_are_unwrapped_and_set_the_course():
    soup, pie = {"name": "Soup", "ingredients": ["peas"]}, {"name": "Pie", "price": 8}
    stew = {"name": "Stew", "items": [{"name": "beans", "amount": 2}]}
    menu = {"menu": [{"name": "Starters", "items": [soup]}, {"name": "Mains", "items": [pie]}], "dishes": [stew]}
    course_by_title = {recipe.fields.title: recipe.fields.to_dict().get("course") for recipe in parse_content(menu)}
    assert course_by_title == {"Soup": "Starters", "Pie": "Mains", "Stew": None}


@pytest.mark.parametrize(
    ("ingredient", "lines"),
    [
        ({"name": "peanut sauce", "ingredients": ["lime"]}, ["peanut sauce:", "lime"]),
        ({"name": "peanuts", "text": "50 g"}, ["50 g peanuts"]),
        ({"name": "Peanuts", "text": "50 g peanuts"}, ["50 g peanuts"]),
        ({"name": "oil", "contains_peanuts": True}, ["oil (contains peanuts)"]),
    ],
)
def test_ingredient_object_keeps_its_name(ingredient, lines):
    [recipe] = parse_content({"name": "Skewers", "ingredients": [ingredient]})
    assert recipe.fields.ingredients == lines


@pytest.mark.parametrize(
    "remainder",
    [
        "## Topping\n- 50 g walnuts\n## Directions\n1. Bake.",
        "## Crumble\n- 50 g walnuts\n## Tools needed\n- 1 tin\n## Directions\n1. Bake.",
        "## Directions\n1. Bake.\n## Crumble\n- 50 g walnuts\n## Macros\n- 200 kcal",
        "## Topping\n50 g walnuts\n## Directions\n1. Bake.\n## See also\n- [Fish pie](f.md)\n## Makes\n- 4 portions",
        "## Directions\n1. Bake.\n### Topping\n- 50 g walnuts",
        "## Crumble\n- 50 g walnuts\n## What you need\n- Large pot\n## Procedure\n- Bake.",
    ],
)
def test_markdown_lists_under_custom_headings_extend_the_ingredients(remainder):
    [recipe] = parse_content(f"# Pears\n## Ingredients\n- 4 pears\n{remainder}\n", "pears.md")
    assert (recipe.fields.ingredients, recipe.fields.instructions) == (["4 pears", "50 g walnuts"], ["Bake."])


def test_shorter_front_matter_list_is_analyzed_too():
    [recipe] = parse_content(
        "---\ningredients: [lettuce, egg]\n---\n## Ingredients\n- 1 lettuce\n- 50 g feta\n", "salad.md"
    )
    assert (recipe.fields.ingredients, find_allergens(recipe)) == (["1 lettuce", "50 g feta"], {"egg", "milk"})


def test_longer_front_matter_list_takes_precedence_over_the_body():
    [recipe] = parse_content(
        "---\ningredients: [rice, onion]\n---\n## Notes on ingredients\n- Use carnaroli\n", "risotto.md"
    )
    assert recipe.fields.ingredients == ["rice", "onion"]


def test_markdown_supports_hugo_front_matter_and_obsidian_images():
    text = '+++\nallergens = ["celery"]\ndate = 2024-03-25\n+++\n![[a soup.jpg|300]]\n## Ingredients\n- peas\n'
    [recipe] = parse_content(build_zip({"pea-soup/index.md": text, "pea-soup/a soup.jpg": b"photo"}))
    assert (recipe.fields.title, recipe.fields.declared_allergens, recipe.photo) == ("pea soup", ["celery"], b"photo")


def build_microdata(name, *lines):
    items = "".join(f'<li itemprop="{property_name}">{line}</li>' for property_name, line in lines)
    return f'<div itemscope itemtype="http://schema.org/Recipe"><h2 itemprop="name">{name}</h2>{items}</div>'


def test_microdata_yields_every_recipe_and_legacy_ingredient_properties():
    apples = build_microdata(
        "Apples", ("recipeIngredient", "apples"), ("recipeIngredient", "sugar"), ("ingredients", "butter")
    )
    cream = build_microdata("Cream", ("recipeIngredient", "cream"), ("recipeIngredient", "walnuts"))
    assert parse_ingredient_lists(apples) == [("Apples", ["apples", "sugar", "butter"], True)]
    assert parse_ingredient_lists(apples + cream) == [
        *parse_ingredient_lists(apples),
        ("Cream", ["cream", "walnuts"], True),
    ]


@pytest.mark.parametrize(
    ("content", "minutes"),
    [
        ("Dish,Prep time (mins),Cook time (hours)\nStew,20,6", 380),
        ("Dish,Time\nStew,45 min to 1 hour", 60),
        ("Dish,Time\nStew,1h-30m", 90),
        ("Dish,Time\nStew,15 min prep - 30 min cook", 45),
        ("Dish,Time (hours approx)\nStew,2", 120),
        ("Dish,Time (hh:mm)\nStew,12:30", 750),
        ("Dish,Time\nStew,45 min or 10 min in a pressure cooker", 45),
        ("Dish,Time (in hours)\nStew,1 1/2", 90),
        ("Dish,Time\nStew,1 hr - 1 hr 30 mins", 90),
    ],
)
def test_durations_use_their_own_unit_or_the_column_unit(content, minutes):
    assert parse_content(content)[0].fields.total_minutes == minutes


def test_scraped_calories_with_an_ambiguous_separator_are_omitted():
    nutrition = {"calories": "1.250 kcal", "fatContent": "1.250 g"}
    [recipe] = parse_content({"@type": "Recipe", "name": "Pie", "nutrition": nutrition})
    assert recipe.fields.nutrition == {"fat_g": 1.25}


@pytest.mark.parametrize(
    "content",
    [
        "user,dish,date,time\nu,pie,25.03.2024,19.30",
        "user,dish,date\nu,pie,2024-03-25 19.30",
        build_workbook(Log=[["user", "dish", "date", "time"], ["u", "pie", "2024-03-25", 19.3]]),
        build_workbook(Log=[["user", "dish", "date", "time"], ["u", "pie", "2024-03-25", 0.8125]]),
    ],
    ids=range(4),
)
def test_time_of_day_accepts_a_dot_separator_and_a_day_fraction(content):
    assert parse_content(content, event_type="cooked")[0].events[0]["at"].isoformat() == "2024-03-25T19:30:00"


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        *(("Time", cell) for cell in ("20/25 min", "45 dk", "1 saat", "45:00", "an hour and 15 minutes")),
        *(("Calories", cell) for cell in ("450/650", "150 kcal/100g")),
        ("Yield", "500 g"),
    ],
)
def test_ambiguous_quantity_is_omitted_with_a_warning(column, cell):
    [recipe] = parse_content(f"Dish,{column}\nStew,{cell}")
    assert (recipe.fields.to_dict().keys() - {"notes"}, len(recipe.warnings)) == ({"id", "title"}, 1)


def test_price_in_a_component_column_is_ignored():
    assert parse_ingredient_lists("Dish,Ingredients,Base\nSoup,leek; salt,4.50\n") == [("Soup", ["leek", "salt"], True)]


@pytest.mark.parametrize(
    "document",
    [
        [{"name": "Cake", "description": "Rich", "items": [{"name": "Small", "price": 4}]}],
        [{"name": "Cake", "items": [{"name": "Small", "price": 4}, {"name": "12 inch", "price": 9}]}],
        [{"name": "Cake", "price": 6, "items": [{"name": "Tea", "description": "Hot"}]}],
        {"name": "Cake", "sections": [{"name": "Icing", "ingredients": ["sugar"]}]},
        {"recipes": [{"name": "Cake"}], "items": [{"name": "Tomato"}], "events": [{"name": "Birthday"}]},
    ],
)
def test_portion_sizes_components_and_unrelated_lists_are_not_recipes(document):
    assert [recipe.fields.title for recipe in parse_content(document)] == ["Cake"]
