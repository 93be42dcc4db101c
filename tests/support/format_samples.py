"""One allergen-free recipe in every import format, as a record whose texts a test can edit before it is written."""

import gzip
import json
from collections.abc import Callable
from html import escape
from typing import Any, NamedTuple

from openpyxl.comments import Comment

from tests.support.uploads import build_csv, build_edited_workbook, build_zip, to_bytes


class FormatSample(NamedTuple):
    file_name: str
    record: dict[str, Any]
    write: Callable[[Any], Any]
    extensible_keys: tuple[str, ...]
    """The keys of the lists or texts that hold notes, tags or steps."""


TITLE = "House bowl"
LINES = ["200 g rice", "2 carrots"]
STEPS = ["Boil the rice.", "Add the carrots."]
ROW = {
    "Dish": TITLE, "Description": "Hot and quick", "Ingredients": "; ".join(LINES), "Topping": "1 leek",
    "Method": "\n".join(STEPS), "Tags": "quick", "Category": "Main", "Cuisine": "British", "Menu": "Lunch",
    "Author": "Ann", "Price": "8.50", "Serves": "2", "Time": "20 min", "Calories": "400", "Allergens": "none",
    "Vegan": "yes", "Suitable for": "vegans", "Notes": "Popular", "Shelf": "top", "notice": "Autumn", "footnote": "New",
}  # fmt: skip
GENERIC_RECORD = {
    "name": TITLE, "description": "Hot and quick", "tags": ["quick"], "course": ["Main", "Lunch"], "notes": ["Popular"],
    "ingredients": [{"name": "rice", "amount": 200, "unit": "g"}, {"text": LINES[1], "remark": "large"}],
    "steps": [{"name": "First", "text": STEPS[0]}], "details": {"kitchen": [{"label": "Shelf", "value": "top"}]},
}  # fmt: skip
SCHEMA_ORG_RECORD = {
    "name": TITLE, "description": "Hot and quick", "recipeIngredient": LINES, "keywords": "quick", "recipeYield": "2",
    "recipeCategory": ["Main", "Lunch"], "recipeCuisine": ["British", "Irish"], "author": {"name": "Ann"},
    "recipeInstructions": [{"@type": "HowToStep", "name": "First", "text": STEPS[0]}], "tool": ["pot"],
    "review": [{"reviewBody": "Good"}], "nutrition": {"calories": "400 kcal", "servingSize": "1 serving"},
}  # fmt: skip
MEALIE_RECORD = {
    "slug": "house-bowl", "name": TITLE, "description": "Hot and quick", "recipeYield": "2", "totalTime": "20 min",
    "recipeCategory": [{"name": "Main"}, {"name": "Lunch"}], "tags": [{"name": "quick"}], "tools": [{"name": "pot"}],
    "recipeIngredient": [
        {
            "title": "Main", "quantity": 200, "unit": {"name": "g"}, "note": "rinsed", "originalText": LINES[0],
            "food": {"name": "rice", "description": "white"}, "substitutions": [{"note": "quinoa"}],
        },
        {"note": LINES[1]},
    ],
    "recipeInstructions": [{"title": "First", "text": STEPS[0]}], "notes": [{"title": "Tip", "text": "Popular"}],
    "comments": [{"text": "Good"}], "extras": {"shelf": "top"},
}  # fmt: skip
TANDOOR_RECORD = {
    "name": TITLE, "description": "Hot and quick", "working_time": 5, "servings_text": "portions",
    "keywords": [{"name": "quick", "description": "fast"}],
    "steps": [
        {
            "name": "First", "instruction": STEPS[0],
            "ingredients": [
                {"is_header": True, "note": "Main"},
                {"amount": 200, "unit": {"name": "g"}, "food": {"name": "rice", "plural_name": "rice"}, "note": "dry"},
            ],
        }
    ],
}  # fmt: skip
PAPRIKA_RECORD = {
    "name": TITLE, "description": "Hot and quick", "ingredients": "\n".join(LINES), "directions": "\n".join(STEPS),
    "notes": "Popular", "categories": ["quick"], "source": "Ann", "servings": "2", "difficulty": "Easy",
    "nutritional_info": "Fat: 2 g", "prep_time": "20 min",
}  # fmt: skip
MARKDOWN_RECORD = {
    "title": TITLE, "tags": ["quick"], "shelf": "top", "heading": "Bowl", "introduction": "Hot and quick",
    "caption": "Served", "time": "20 min", "subheading": "Main", "line": LINES[0], "other_heading": "More",
    "other_line": "leek", "step_heading": "First", "steps": STEPS, "label": "Storage", "notes": ["Popular"],
    "link": "story",
}  # fmt: skip
MARKDOWN_TEMPLATE = """---
{front_matter}
---
# {heading}

{introduction}

![{caption}](bowl.jpg)

- Prep time: {time}

## Ingredients
### {subheading}
- {line}
- 2 carrots

## {other_heading}
- {other_line}

## Directions
### {step_heading}
{step_list}

## Notes
**{label}**

{note_list}

[Read on](<https://a.example/{link}>)
"""
MICRODATA_RECORD = {
    "name": [TITLE], "description": ["Hot and quick"], "recipeIngredient": LINES, "recipeInstructions": STEPS,
    "keywords": ["quick"], "cookingMethod": ["boiling"],
}  # fmt: skip


def build_table_rows(record):
    row = {name: value for name, value in record.items() if name[0].isupper()}
    return [[record["notice"]], list(row), [f"{row['Dish']}*", *list(row.values())[1:]], [f"* {record['footnote']}"]]


def write_workbook(record):
    def add_annotations(sheet):
        sheet.title = record["sheet"][:31].replace(":", "")
        sheet["A3"].comment = Comment(record["comment"], "Chef")
        sheet.oddFooter.center.text = record["footer"]

    return build_edited_workbook(build_table_rows(record), add_annotations)


def write_markdown(record):
    return MARKDOWN_TEMPLATE.format(
        front_matter="\n".join(f"{key}: {json.dumps(record[key])}" for key in ("title", "tags", "shelf")),
        step_list="\n".join(f"1. {step}" for step in record["steps"]),
        note_list="\n".join(f"- {note}" for note in record["notes"]),
        **record,
    )


def write_json_ld(record):
    return {"@context": "https://schema.org", "@type": "Recipe"} | record


def write_web_page(record):
    return f'<html><script type="application/ld+json">{json.dumps(write_json_ld(record))}</script></html>'


def write_microdata(record):
    items = "".join(f'<p itemprop="{name}">{escape(text)}</p>' for name, texts in record.items() for text in texts)
    return f'<div itemscope itemtype="https://schema.org/Recipe">{items}</div>'


def write_menu(record):
    return {"notice": record["notice"], "menu": [{"name": record["section"], "items": [record["item"]]}]}


_TABLE_KEYS = ("Notes", "Tags", "Method", "Shelf")
_SCHEMA_ORG_KEYS = ("keywords", "recipeInstructions", "tool")
FORMAT_SAMPLES = {
    "csv": FormatSample("a.csv", ROW, lambda record: build_csv(build_table_rows(record)), _TABLE_KEYS),
    "tsv": FormatSample("a.tsv", ROW, lambda record: build_csv(build_table_rows(record), delimiter="\t"), _TABLE_KEYS),
    "xlsx": FormatSample(
        "a.xlsx",
        ROW | {"sheet": "Week", "comment": "Check", "footer": "Page"},
        write_workbook,
        (*_TABLE_KEYS, "comment"),
    ),
    "json": FormatSample("a.json", GENERIC_RECORD, lambda record: [record], ("notes", "tags", "steps")),
    "json menu": FormatSample(
        "a.json", {"notice": "Autumn", "section": "Mains", "item": GENERIC_RECORD}, write_menu, ("notice",)
    ),
    "jsonl": FormatSample("a.jsonl", GENERIC_RECORD, json.dumps, ("notes", "tags", "steps")),
    "schema.org": FormatSample("a.jsonld", SCHEMA_ORG_RECORD, write_json_ld, _SCHEMA_ORG_KEYS),
    "web page": FormatSample("a.html", SCHEMA_ORG_RECORD, write_web_page, _SCHEMA_ORG_KEYS),
    "microdata": FormatSample("a.html", MICRODATA_RECORD, write_microdata, ("keywords", "recipeInstructions")),
    "nextcloud": FormatSample(
        "a.zip", SCHEMA_ORG_RECORD, lambda record: build_zip({"a/recipe.json": write_json_ld(record)}), _SCHEMA_ORG_KEYS
    ),
    "mealie": FormatSample("a.json", MEALIE_RECORD, dict, ("notes", "tags", "recipeInstructions")),
    "tandoor": FormatSample(
        "a.zip",
        TANDOOR_RECORD,
        lambda record: build_zip({"1.zip": build_zip({"recipe.json": record})}),
        ("keywords", "steps"),
    ),
    "paprika": FormatSample(
        "a.paprikarecipe",
        PAPRIKA_RECORD,
        lambda record: gzip.compress(to_bytes({"uid": "1", "hash": ""} | record)),
        ("notes", "categories", "directions"),
    ),
    "markdown": FormatSample("a.md", MARKDOWN_RECORD, write_markdown, ("notes", "tags", "steps")),
    "photos": FormatSample("a.zip", {"name": TITLE}, lambda record: build_zip({f"{record['name']}.jpg": b"photo"}), ()),
}
