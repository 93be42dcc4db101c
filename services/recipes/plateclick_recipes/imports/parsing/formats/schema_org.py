"""Parses schema.org recipes, from JSON-LD or from a web page. Nextcloud Cookbook stores its recipes as JSON-LD."""

import html
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urljoin

lazy from recipe_scrapers import scrape_html

from plateclick_client.schemas.recipes import is_web_url
from plateclick_recipes.imports.parsing.entries import ParsedRecipe, RawRecipeFields
from plateclick_recipes.imports.parsing.field_setters import (
    add_ingredient_links,
    add_sub_recipes,
    set_description,
    set_ingredients,
    set_price,
    set_servings,
    set_total_minutes,
)
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.values.durations import MAX_MINUTES
from plateclick_recipes.imports.parsing.values.ingredient_lists import (
    MAX_INGREDIENT_LINE_LENGTH,
    IngredientList,
    detect_truncation,
)
from plateclick_recipes.imports.parsing.values.links import find_html_link_targets
from plateclick_recipes.imports.parsing.values.lists import flatten_to_lines, split_lines
from plateclick_recipes.imports.parsing.values.nutrition import parse_nutrition_mapping

GENERIC_SITE_URL = "https://recipe.invalid/"
"""Selects the generic scraper of recipe-scrapers."""
MAX_NESTING_DEPTH = 12

# The limits of `RecipeInput`. Scraped values are cut to fit, because the operator cannot correct a site's markup.
MAX_SOURCE_URL_LENGTH = 2_000
MAX_IMAGE_URL_LENGTH = 4_000
MAX_STEP_LENGTH = 20_000
MAX_STEP_COUNT = 300
MAX_LABEL_LENGTH = 200
MAX_TAG_COUNT = 200
_NEXTCLOUD_LINK = re.compile(r"#r/(\d+)")

warnings.filterwarnings("ignore", module="recipe_scrapers")  # It warns about every field that a site lacks.


def matches_format(value: object) -> bool:
    return any(isinstance(item, dict) and item.keys() & {"@type", "@graph", "@context"} for item in _to_list(value))


def find_recipe_nodes(document: object) -> list[dict[str, Any]]:
    """Return the distinct Recipe nodes. If any has ingredients, those without are links to other pages, and omitted."""
    node_by_key: dict[tuple[str, ...], dict[str, Any]] = {}
    for node in _iter_recipe_nodes(document, MAX_NESTING_DEPTH):
        node_by_key.setdefault((str(node.get("name")), *_get_ingredient_lines(node)), node)
    return [node for (_, *lines), node in node_by_key.items() if lines] or list(node_by_key.values())


def parse_recipe(node: Mapping[str, Any], input_file: InputFile) -> ParsedRecipe:
    """Parse a JSON-LD node. recipe-scrapers accepts only HTML, so the node is wrapped in a script element."""
    is_nextcloud = input_file.name.rpartition("/")[2] == "recipe.json"
    input_file.diagnostics.record_format("nextcloud" if is_nextcloud else "schema.org")
    normalized_node = {
        **node,
        "@context": "https://schema.org",
        "@type": "Recipe",
        "recipeIngredient": _get_ingredient_lines(node),
    }
    escaped_json = json.dumps(normalized_node).replace("<", "\\u003c")
    page_html = f'<script type="application/ld+json">{escaped_json}</script>'
    recipe = scrape_recipe(page_html, GENERIC_SITE_URL, _find_node_url(node), input_file)
    recipe.source = list(node.items())
    link_targets = [target for line in normalized_node["recipeIngredient"] for target in find_html_link_targets(line)]
    add_ingredient_links(recipe, link_targets, recipe.fields.source_url or None)
    if is_nextcloud:
        recipe.photo = input_file.find_photo("full")
        linked_ids = _NEXTCLOUD_LINK.findall(f"{recipe.fields.ingredients} {recipe.fields.instructions}")
        add_sub_recipes(recipe, [f"nextcloud-{linked_id}" for linked_id in linked_ids])
        if node.get("id"):
            recipe.fields.id = f"nextcloud-{node['id']}"
    return recipe


def scrape_recipe(page_html: str, site_url: str, source_url: str | None, input_file: InputFile) -> ParsedRecipe:
    """Parse `page_html` with the scraper that `site_url` selects. No URL is fetched."""
    scraper: Any = scrape_html(page_html, site_url, online=False, supported_only=False)
    node = scraper.schema.data
    source_url = source_url or input_file.options.url
    categories = _parse_labels(_get_scraper_field(scraper, "category"))
    keywords = _parse_labels(_get_scraper_field(scraper, "keywords"))
    steps = _get_scraper_field(scraper, "instructions_list") or []
    recipe = ParsedRecipe(
        RawRecipeFields(
            title=_get_scraper_field(scraper, "title") or _get_first_value(node.get("name") or node.get("headline")),
            instructions=_split_long_texts(steps, MAX_STEP_LENGTH)[:MAX_STEP_COUNT],
            course=next(iter(categories), None),
            cuisine=next(iter(_parse_labels(_get_scraper_field(scraper, "cuisine"))), None),
            tags=list(dict.fromkeys([*categories[1:], *keywords]))[:MAX_TAG_COUNT],
            nutrition=parse_nutrition_mapping(_get_scraper_field(scraper, "nutrients")),
            source_url=source_url,
            credit=next(iter(_parse_labels([_get_scraper_field(scraper, "author")])), None),
        )
    )
    set_ingredients(recipe, _scrape_ingredients(scraper))
    total_minutes = _get_scraper_field(scraper, "total_time")
    if isinstance(total_minutes, int | float) and 0 < total_minutes < MAX_MINUTES:
        set_total_minutes(recipe, total_minutes)
    set_servings(recipe, _get_scraper_field(scraper, "yields"))
    recipe.source = list(node.items())
    set_description(recipe, _get_scraper_field(scraper, "description"))
    if node.get("offers"):
        set_price(recipe, node["offers"])
    image = _get_scraper_field(scraper, "image") or _get_first_value(node.get("image"))
    if isinstance(image, str):
        image_url = urljoin(source_url or "", image.strip())
        if is_web_url(image_url) and len(image_url) <= MAX_IMAGE_URL_LENGTH:
            recipe.fields.image = image_url
    return recipe


def _get_scraper_field(scraper: Any, method_name: str) -> Any:
    """Return the method's result, or None. A scraper can raise any exception for a field that the page lacks."""
    try:
        return getattr(scraper, method_name)()
    except Exception:
        return None


def _scrape_ingredients(scraper: Any) -> IngredientList:
    """Return the ingredient lines, including the site's headings, which the ingredient parser recognizes."""
    lines = [line for item in _get_scraper_field(scraper, "ingredients") or [] if (line := str(item).strip())]
    # A single line is either a few keywords or the whole list concatenated.
    if len(lines) == 1 or any(len(line) > MAX_INGREDIENT_LINE_LENGTH for line in lines):
        return IngredientList(_split_long_texts(lines, MAX_INGREDIENT_LINE_LENGTH), "the site does not separate lines")
    return IngredientList(lines, detect_truncation(lines))


def _split_long_texts(texts: list[str], max_length: int) -> list[str]:
    return [text[start : start + max_length] for text in texts for start in range(0, len(text), max_length)]


def _iter_recipe_nodes(value: object, max_depth: int) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        type_names = _to_list(value.get("@type", value.get("type")))
        if any(re.split("[/:]", str(type_name))[-1].lower() == "recipe" for type_name in type_names):
            yield value
            return
    if max_depth and isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _iter_recipe_nodes(child, max_depth - 1)


def _get_ingredient_lines(node: Mapping[str, Any]) -> list[str]:
    """Return the lines even if the site nests the list, misspells its key, or puts several lines in one string."""
    properties = {key.lower(): value for key, value in node.items()}
    lines = flatten_to_lines(
        properties.get("recipeingredient") or properties.get("recipeingredients") or properties.get("ingredients")
    )
    if len(lines) == 1:
        return split_lines(re.sub(r"(?i)</(?:li|p|div)>", "\n", html.unescape(lines[0])))
    return lines


def _find_node_url(node: Mapping[str, Any]) -> str | None:
    urls = (_get_first_value(node.get(key)) for key in ("url", "@id", "mainEntityOfPage"))
    return next(
        (url for url in urls if isinstance(url, str) and is_web_url(url) and len(url) <= MAX_SOURCE_URL_LENGTH), None
    )


def _get_first_value(value: object) -> Any:
    """Return a property's first value. Of a nested node, return its URL, id or literal value."""
    value = next(iter(_to_list(value)), None)
    return value.get("url") or value.get("@id") or value.get("@value") if isinstance(value, dict) else value


def _to_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _parse_labels(value: object) -> list[str]:
    parts = value.split(",") if isinstance(value, str) else _to_list(value)
    labels = (html.unescape(part).strip() for part in parts if isinstance(part, str))
    return [label for label in labels if 0 < len(label) <= MAX_LABEL_LENGTH]
