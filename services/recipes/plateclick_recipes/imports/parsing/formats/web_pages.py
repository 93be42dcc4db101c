"""Parses a saved web page with recipe-scrapers, using its site-specific scraper if there is one."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from bs4 import BeautifulSoup

from plateclick_client.schemas.recipes import is_web_url
from plateclick_recipes.imports.parsing.entries import (
    INGREDIENTS_NOTE_NAME,
    ParsedEntry,
    ParsedRecipe,
    RawRecipeFields,
    parse_or_reject,
)
from plateclick_recipes.imports.parsing.errors import UnsupportedContentError
from plateclick_recipes.imports.parsing.field_setters import add_ingredient_links
from plateclick_recipes.imports.parsing.formats import schema_org
from plateclick_recipes.imports.parsing.input_file import InputFile

_INGREDIENT_LINK_SELECTOR = ':is([class*="ingredient" i], [id*="ingredient" i], [itemprop*="ingredient" i]) a[href]'
_SELECTOR_BY_NOTE_NAME = {
    "Notes": '[class*="recipe-note" i], [class*="recipes-note" i], [class*="recipe__note" i], [class*="create-notes"]',
    "Advice": '[class*="allerg" i], [id*="allerg" i]',
}
_SAVED_FROM_COMMENT = re.compile(r"<!-- saved from url=\(\d+\)(\S+)")


def parse_web_page(input_file: InputFile) -> Iterator[ParsedEntry]:
    """Yield each recipe of a page that has several, or else one recipe that merges the results of every scraper."""
    html = input_file.read_text()
    soup = BeautifulSoup(html, "lxml")
    nodes = schema_org.find_recipe_nodes(list(_iter_json_ld(soup)))
    json_ld_entries = [parse_or_reject(1, schema_org.parse_recipe, node, input_file) for node in nodes]
    if _rename_legacy_ingredient_properties(soup):
        html = str(soup)
    microdata_entries = _parse_microdata_blocks(soup, input_file)
    for entries in (json_ld_entries, microdata_entries):
        if len({recipe.fields.title for recipe in _select_recipes(entries) if recipe.fields.ingredients}) > 1:
            for recipe in _select_recipes(entries):
                _add_page_text(recipe, soup, next(iter(_find_page_urls(html, soup)), input_file.options.url))
            yield from entries
            return

    json_ld_recipes = _select_recipes(json_ld_entries)
    json_ld_urls = [recipe.fields.source_url for recipe in json_ld_recipes]
    url = next((url for url in (*_find_page_urls(html, soup), *json_ld_urls, input_file.options.url) if url), None)
    candidates = [recipe for recipe in (*json_ld_recipes, *_scrape_page(html, url, input_file)) if recipe.fields.title]
    if not candidates or not (nodes or any(recipe.fields.ingredients for recipe in candidates)):
        raise UnsupportedContentError(
            "The page has no schema.org recipe. If the site renders it with JavaScript, save it from a browser."
        )
    input_file.diagnostics.record_format("schema.org")
    # JSON-LD has the highest priority. Without it, the site-specific scraper, which runs last, has.
    recipe = _merge_candidates(candidates if nodes else candidates[::-1])
    recipe.fields.source_url = url
    recipe.source += [item for other in _select_recipes(microdata_entries) for item in other.source]
    _add_page_text(recipe, soup, url)
    yield recipe


def _select_recipes(entries: Sequence[ParsedEntry]) -> list[ParsedRecipe]:
    return [entry for entry in entries if isinstance(entry, ParsedRecipe)]


def _iter_json_ld(soup: BeautifulSoup) -> Iterator[Any]:
    """Decode each JSON-LD script. Sites put comments before the JSON and semicolons after it, which are ignored."""
    for script in soup.find_all("script", type=re.compile(r"ld\+json", re.I)):
        text = script.get_text().replace("<![CDATA[", "")
        if match := re.search(r"\[?\s{0,200}\{", text):
            with suppress(ValueError, RecursionError):
                yield json.JSONDecoder(strict=False).raw_decode(text[match.start() :].lstrip())[0]


def _rename_legacy_ingredient_properties(soup: BeautifulSoup) -> bool:
    """Rename the superseded microdata property "ingredients", and return whether `soup` changed."""
    tags = soup.select('[itemtype*="Recipe"] [itemprop="ingredients"]')
    for tag in tags:
        tag["itemprop"] = "recipeIngredient"
    return bool(tags)


def _parse_microdata_blocks(soup: BeautifulSoup, input_file: InputFile) -> list[ParsedEntry]:
    """Parse each microdata recipe if there are several. A single one is covered by scraping the whole page."""

    def parse_block(block_html: str) -> ParsedRecipe:
        input_file.diagnostics.record_format("schema.org")
        return schema_org.scrape_recipe(block_html, schema_org.GENERIC_SITE_URL, None, input_file)

    blocks = soup.select('[itemtype$="/Recipe"]:has([itemprop~="recipeIngredient"])')
    return [parse_or_reject(1, parse_block, str(block)) for block in blocks] if len(blocks) > 1 else []


def _find_page_urls(html: str, soup: BeautifulSoup) -> list[str]:
    tags = soup.select('link[rel="canonical"], meta[property="og:url"]')
    urls = [*(str(tag.get("href") or tag.get("content")) for tag in tags), *_SAVED_FROM_COMMENT.findall(html[:1000])]
    return [url.strip() for url in urls if is_web_url(url) and len(url) <= schema_org.MAX_SOURCE_URL_LENGTH]


def _scrape_page(html: str, url: str | None, input_file: InputFile) -> list[ParsedRecipe]:
    """Run the generic scraper, and then the scraper for the site of `url`."""
    recipes = []
    for site_url in dict.fromkeys([schema_org.GENERIC_SITE_URL, url or schema_org.GENERIC_SITE_URL]):
        with suppress(Exception):  # A scraper can raise any exception for a page that it was not written for.
            recipes.append(schema_org.scrape_recipe(html, site_url, url, input_file))
    return recipes


def _merge_candidates(candidates: Sequence[ParsedRecipe]) -> ParsedRecipe:
    """Take the longest ingredient list, and each other field from the first of `candidates` that has it."""
    recipe = max(candidates, key=lambda candidate: len(candidate.fields.ingredients or ()))
    merged_fields = RawRecipeFields(
        **{
            name: value
            for candidate in reversed(candidates)
            for name, value in candidate.fields.to_dict().items()
            if value
        }
    )
    merged_fields.ingredients = recipe.fields.ingredients
    merged_fields.ingredients_complete = recipe.fields.ingredients_complete
    other_candidates = [candidate for candidate in candidates if candidate is not recipe]
    for candidate in other_candidates:
        recipe.source += [*candidate.source, (INGREDIENTS_NOTE_NAME, candidate.fields.ingredients or None)]
        recipe.named_notes += candidate.named_notes
    recipe.fields = merged_fields
    return recipe


def _add_page_text(recipe: ParsedRecipe, soup: BeautifulSoup, page_url: str | None) -> None:
    """Add what structured data omits: the links in the ingredients, and the recipe's notes and allergen advice."""
    lines = recipe.fields.ingredients or []
    ingredient_text = " ".join(" ".join(lines).casefold().split())
    link_targets = [
        str(link["href"])
        for link in soup.select(_INGREDIENT_LINK_SELECTOR)
        if (text := " ".join(link.get_text().casefold().split())) and text in ingredient_text
    ]
    add_ingredient_links(recipe, link_targets, page_url)
    for name, selector in _SELECTOR_BY_NOTE_NAME.items():
        tags = soup.select(f":is({selector}):not(:is({selector}) *, html, body, script, style, nav *, form *)")
        recipe.source.append((name, [tag.get_text(" ", strip=True) for tag in tags]))
