"""Tests for format detection, app exports, web pages, JSON and archives."""

import gzip
import json
from base64 import b64encode

import pytest
from msgspec import UNSET

from plateclick_recipes.imports.parsing.entries import ParsedRecipe, RejectedEntry, SkippedEntry
from plateclick_recipes.imports.parsing.errors import FileParseError, UploadRejectedError
from plateclick_recipes.imports.parsing.formats import json_files
from plateclick_recipes.imports.parsing.zip_archive import MAX_FILE_COUNT, ExtractionQuota
from tests.support.uploads import build_zip, parse_content, to_bytes

LINES = ["2 cup rice", "1 leek, sliced"]
RECIPE = {"@context": "https://schema.org", "@type": "Recipe", "name": "Leek rice", "recipeIngredient": LINES}
INGREDIENT_OBJECTS = [
    {"quantity": 2, "amount": 2, "unit": {"name": "cup"}, "food": {"name": "rice"}},
    {"quantity": 1, "amount": 1, "unit": None, "food": {"name": "leek"}, "note": "sliced"},
]
MARKDOWN = """---
title: Leek rice
---
![](/pix/rice.webp)

- Prep time: 10 min
- Cook time: 1 hour

## Ingredients

### For the preparation

- 2 cup **rice**
- 1 [leek](/glossary/leek),
  sliced

## Directions

1. Boil.
"""
PAPRIKA = {"uid": "A1", "hash": "", "name": "Leek rice", "directions": "", "ingredients": "Base:\n" + "\n".join(LINES)}
TANDOOR = {
    "name": "Leek rice",
    "working_time": 5,
    "steps": [{"ingredients": [{"is_header": True}, *INGREDIENT_OBJECTS]}],
}
MEALIE = {"slug": "rice", "name": "Leek rice", "recipeIngredient": INGREDIENT_OBJECTS}
EXPORTS_WITH_PHOTOS = {
    "mealie": {"recipes/rice/rice.json": MEALIE, "recipes/rice/images/original.webp": b"photo"},
    "tandoor": {"1.zip": build_zip({"recipe.json": TANDOOR, "image.jpeg": b"photo"})},
    "paprika": {"a.paprikarecipe": gzip.compress(to_bytes({**PAPRIKA, "photo_data": b64encode(b"photo").decode()}))},
    "nextcloud": {"Rice/recipe.json": RECIPE, "Rice/thumb.jpg": b"small", "Rice/full.jpg": b"photo"},
    "markdown": {"site/content/rice.md": MARKDOWN, "site/static/pix/rice.webp": b"photo"},
}


def build_web_page(script):
    return f'<!doctype html><html><head><script type="application/ld+json">{script}</script></head></html>'


@pytest.mark.parametrize("name", EXPORTS_WITH_PHOTOS)
def test_every_export_format_yields_the_same_recipe_and_photo(name):
    unrelated_files = {
        "__MACOSX/._a.json": b"\0\5",
        "a/.DS_Store": b"\0",
        "README.md": "## Ingredients\n- x",
        "me.json": {"name": "x"},
    }
    [recipe] = [
        entry
        for entry in parse_content(build_zip(EXPORTS_WITH_PHOTOS[name] | unrelated_files))
        if not isinstance(entry, SkippedEntry)
    ]
    assert (recipe.fields.title, recipe.fields.ingredients, recipe.photo) == ("Leek rice", LINES, b"photo")
    assert recipe.fields.ingredients_complete is UNSET


@pytest.mark.parametrize(
    "content",
    [
        RECIPE,
        [{"@graph": [{"@type": "WebSite"}, {**RECIPE, "@type": ["recipe", "NewsArticle"]}]}],
        {"@type": "WebPage", "mainEntity": {**RECIPE, "recipeIngredient": [[line] for line in LINES]}},
        build_web_page(json.dumps({**RECIPE, "recipeIngredient": "<br>".join(LINES)})),
        build_web_page("//<![CDATA[\n" + json.dumps({**RECIPE, "description": "a\nb"}).replace("\\n", "\n") + ";"),
        build_web_page(json.dumps([RECIPE, {"@type": "Recipe", "name": "See also"}])),
        '<div itemscope itemtype="https://schema.org/Recipe"><h1 itemprop="name">Leek rice</h1>'
        + "".join(f'<p itemprop="recipeIngredient">{line}</p>' for line in LINES),
        {"recipes": [{"Name": "Leek rice", "ingredients": LINES}]},
        json.dumps([{"title": "Leek rice", "ingredients": "\n".join(LINES)}], indent=2),
        {"name": "Leek rice", "ingredients": [{"name": "rice", "unit": "cup", "amount": 2}, {"items": LINES[1:]}]},
        {"name": "Leek rice", "ingredients": {"rice": "2 cup", "leek, sliced": 1}},
        MARKDOWN,
    ],
    ids=range(12),
)
def test_format_is_detected_without_a_file_name(content):
    [recipe] = parse_content(content)
    assert (recipe.fields.title, recipe.fields.ingredients) == ("Leek rice", LINES)


def test_markdown_parses_durations_and_steps_and_a_paragraph_marks_ingredients_incomplete():
    [recipe] = parse_content(MARKDOWN.replace("## Directions", "Add some peanuts if you like.\n\n## Directions"))
    assert (recipe.fields.total_minutes, recipe.fields.instructions[-1]) == (70, "Boil.")
    assert (recipe.fields.ingredients, recipe.fields.ingredients_complete) == (LINES, False)


def test_single_line_schema_org_ingredients_are_incomplete():
    assert parse_content({**RECIPE, "recipeIngredient": "Rice, Leek"})[0].fields.ingredients_complete is False


def test_generated_id_depends_on_the_url_or_else_the_content():
    def generate_id(**changes):
        return parse_content(RECIPE | changes)[0].fields.id

    assert generate_id(url="https://a.example/rice") == generate_id(
        url="http://www.a.example/rice/?utm_source=x", name="New name"
    )
    assert generate_id() == generate_id() != generate_id(recipeIngredient=["rice", "peas"])
    same_url_recipes = parse_content([RECIPE | {"url": "https://a.example/book", "name": name} for name in "ab"])
    assert len({recipe.fields.id for recipe in same_url_recipes}) == 2


def test_invalid_json_lines_are_rejected_individually():
    lines = ["{oops", '{"title": "a", "Title": "b"}', "7", '{"id": 7.0, "title": "Good"}', "[" * 10**5]
    entries = parse_content("\n".join(lines), "a.jsonl")
    assert [type(entry) for entry in entries] == [
        RejectedEntry,
        RejectedEntry,
        RejectedEntry,
        ParsedRecipe,
        RejectedEntry,
    ]
    assert entries[3].fields.id == "7"


def test_large_json_document_is_streamed(monkeypatch):
    monkeypatch.setattr(json_files, "MAX_DOCUMENT_LENGTH", 10)
    for content in ([{"title": "é", "servings": 1.5}] * 3, {"recipes": [{"title": "é", "servings": 1.5}] * 3}):
        assert [(recipe.fields.title, recipe.fields.servings) for recipe in parse_content(content)] == [("é", 1.5)] * 3


@pytest.mark.parametrize(
    "content",
    [build_zip({"a.json": MEALIE, "database.json": {}}), {"recipes": [], "alembic_version": []}],
    ids=range(2),
)
def test_mealie_backup_is_rejected(content):
    with pytest.raises(UploadRejectedError, match=r"password hashes.*Export"):
        parse_content(content)


def test_photo_paths_do_not_resolve_outside_the_archive(tmp_path):
    (secret := tmp_path / "secret.jpg").write_bytes(b"secret")
    rows = [
        {"id": str(index), "title": "a", "image": path} for index, path in enumerate([str(secret), f"../../..{secret}"])
    ]
    assert [recipe.photo for recipe in parse_content(build_zip({"a.json": rows}))] == [None, None]


def test_archive_size_file_count_and_depth_are_limited():
    with pytest.raises(UploadRejectedError, match="extracted size"):
        parse_content(build_zip({"a.csv": bytes(2**25)}))
    with pytest.raises(UploadRejectedError, match="extracted size"):
        parse_content(gzip.compress(bytes(2**25)))
    with pytest.raises(UploadRejectedError, match="files"):
        ExtractionQuota(1).consume(0, MAX_FILE_COUNT + 1)
    [entry] = parse_content(
        build_zip({"a.zip": build_zip({"b.zip": build_zip({"c.zip": build_zip({"d.json": RECIPE})})})})
    )
    assert "deep" in entry.reason


def test_corrupt_member_is_rejected_and_truncated_archive_raises():
    content = build_zip({"a.paprikarecipe": b"\x1f\x8bbroken", "b.json": RECIPE})
    assert [type(entry) for entry in parse_content(content)] == [RejectedEntry, ParsedRecipe]
    with pytest.raises(FileParseError, match="truncated"):
        parse_content(content[:-30])


def test_plateclick_backup_is_rejected():
    with pytest.raises(UploadRejectedError, match="plateclick restore"):
        parse_content(build_zip({"records.sqlite": b"", "photos/a.jpg": b"photo"}))
