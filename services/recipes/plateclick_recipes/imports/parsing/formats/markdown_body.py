"""Splits the body of a Markdown recipe, by its headings, into ingredients, steps and other text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from plateclick_recipes.imports.parsing.aliases import is_component_name, lookup_alias
from plateclick_recipes.imports.parsing.entries import SECTION_NOTE_NAME
from plateclick_recipes.imports.parsing.formats.markdown_marks import iter_restriction_notes
from plateclick_recipes.imports.parsing.values.links import find_html_link_targets

type Section = Literal["ingredients", "steps"]

TEXT_NOTE_NAME = "Text"
MAX_UNBULLETED_LINE_LENGTH = 100
MAX_LABELED_ITEM_WORD_COUNT = 3
"""A longer list item is a sentence of its own, and not a value of the label above the list."""
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]+)")
_OBSIDIAN_IMAGE = re.compile(r"!\[\[([^\]|\n]+\.(?:jpe?g|png|webp|avif))[^\]\n]*\]\]", re.I)
_PROPERTY_LINE = re.compile(r"\W*([A-Za-z ]{4,20}):\s*(.+)", re.S)
_PROPERTY_FIELDS = {"total_minutes", "prep_minutes", "cook_minutes", "servings", "price"}
_QUANTITY_START = re.compile(r"(?![\d\s-]+(?:min|hour|day|portion|serving|people))(?!(?:19|20)\d\d[ -](?!g|ml))[\d¼-¾]")
"""Matches a leading number that is not a duration, a serving count or a year."""
_INGREDIENTS_HEADING = re.compile(r"ingr[eé]dient|zutaten", re.I)
_STEPS_HEADING = re.compile(r"direction|instruction|method|steps|preparation|procedure|zubereitung", re.I)


class _MarkdownBlock(NamedTuple):
    text: str
    heading_level: int
    """0 if the block is not a heading."""
    list_marker: str
    """The marker of the enclosing list item, such as "-", or "." in an ordered list. Empty outside lists."""
    is_bold: bool
    image: str | None
    link_targets: list[str]
    captions: list[str]
    """The alternative text of images, and the titles of images and links."""


@dataclass
class MarkdownBody:
    properties: dict[str, Any] = field(default_factory=dict)
    """The title, image, durations, servings and price, by field."""
    ingredients: list[str] = field(default_factory=list)
    incomplete_reason: str | None = None
    candidate_ingredients: list[str] = field(default_factory=list)
    """Lines that may be ingredients. They become notes."""
    steps: list[str] = field(default_factory=list)
    introduction: str | None = None
    """The first paragraph, if it precedes every section."""
    source: list[tuple[str, object]] = field(default_factory=list)
    """The values that may not be used, such as a title that the front matter overrides."""
    notes: list[tuple[str, str]] = field(default_factory=list)
    """All other text, named by the heading or the label above it."""
    recipe_link_targets: list[str] = field(default_factory=list)
    """The links in the ingredients and the steps."""
    other_link_targets: list[str] = field(default_factory=list)


def parse_body(text: str) -> MarkdownBody:
    builder = _MarkdownBodyBuilder()
    for block in _iter_blocks(text):
        builder.add_block(block)
    return builder.build()


class _MarkdownBodyBuilder:
    def __init__(self) -> None:
        self._body = MarkdownBody()
        self._section: Section | None = None
        self._section_level = 0
        self._heading = ""
        self._label = ""
        self._unused_names: dict[str, None] = {}
        """The headings and labels that no note is named by."""
        self._candidates_by_heading: dict[str, list[str]] = {}

    def add_block(self, block: _MarkdownBlock) -> None:
        body = self._body
        if block.image:
            body.properties.setdefault("image", block.image)
        body.source += [("image", caption) for caption in block.captions]
        body.notes += iter_restriction_notes(block.text)
        is_recipe_text = bool(self._section)
        if block.heading_level:
            self._add_heading(block.text, block.heading_level)
        elif self._section == "ingredients":
            self._add_to_ingredients(block)
        elif _is_candidate_ingredient(block, self._heading, is_in_steps=self._section == "steps"):
            lines = [_collapse_whitespace(block.text)] if block.list_marker else block.text.splitlines()
            self._candidates_by_heading.setdefault(self._heading, []).extend(lines)
            is_recipe_text = True
        elif self._section == "steps" and block.text:
            body.steps.append(_collapse_whitespace(block.text))
        elif field_and_value := _parse_property(block.text):
            body.properties.setdefault(*field_and_value)
            body.source.append(field_and_value)
        elif block.text:
            self._add_other_text(block)
        (body.recipe_link_targets if is_recipe_text else body.other_link_targets).extend(block.link_targets)

    def build(self) -> MarkdownBody:
        """Return the body. A list under a custom heading is ingredients if it is a component or has quantities."""
        body = self._body
        if body.ingredients:
            for heading, lines in self._candidates_by_heading.items():
                is_component = is_component_name(heading) or heading.lower().startswith("for the ")
                if is_component or any(map(_QUANTITY_START.match, lines)):
                    body.ingredients += [f"## {heading}", *lines]
                else:
                    body.candidate_ingredients += lines
        body.notes += [(SECTION_NOTE_NAME, name) for name in self._unused_names]
        return body

    def _add_heading(self, text: str, level: int) -> None:
        self._heading = text
        self._label = ""
        is_in_ingredients = self._section == "ingredients"
        is_subheading = level > self._section_level
        section = _classify_heading(text, is_ingredient_subheading=is_in_ingredients and is_subheading)
        may_be_title = level == 1 and not self._section_level and "title" not in self._body.properties
        if may_be_title and not lookup_alias("recipes", text):
            self._body.properties["title"] = text
            self._body.source.append(("title", text))
            self._heading = ""
            return
        if not (section and lookup_alias("recipes", text)):
            self._unused_names[text] = None
        if section and (section != self._section or not is_subheading):
            self._section = section
            self._section_level = level
        elif is_in_ingredients and (is_subheading or text.lower().startswith("for ")):
            self._body.ingredients.append(f"## {text}")
            self._unused_names.pop(text, None)
        elif not is_subheading:
            self._section = None

    def _add_other_text(self, block: _MarkdownBlock) -> None:
        """Add a block that is outside the ingredients and the steps: a label, the introduction or a note."""
        body = self._body
        if not block.list_marker and (block.is_bold or block.text.endswith(":")):
            self._label = block.text.removesuffix(":")
            self._unused_names[self._label] = None
        elif not (body.introduction or block.list_marker or self._heading or self._label):
            body.introduction = block.text
        else:
            is_labeled = not block.list_marker or len(block.text.split()) <= MAX_LABELED_ITEM_WORD_COUNT
            name = (is_labeled and self._label) or self._heading
            body.notes.append((name or TEXT_NOTE_NAME, block.text))
            self._unused_names.pop(name, None)
            if not block.list_marker:
                self._label = ""

    def _add_to_ingredients(self, block: _MarkdownBlock) -> None:
        """Add a list item, or a paragraph that is a subheading, a comment, or lines without bullets."""
        body = self._body
        text = block.text
        if block.list_marker:
            if text:
                body.ingredients.append(_collapse_whitespace(text))
        elif (block.is_bold or text.endswith(":")) and not text[:1].isdigit() and "\n" not in text:
            body.ingredients.append(f"## {text}")
        elif text.endswith((".", "!", ":", ".)")) or max(map(len, text.split("\n"))) > MAX_UNBULLETED_LINE_LENGTH:
            body.incomplete_reason = "a paragraph in the section may name further ingredients"
            body.steps.append(_collapse_whitespace(text))
        else:
            body.ingredients += text.splitlines()


def _iter_blocks(text: str) -> Iterator[_MarkdownBlock]:
    tokens = MarkdownIt().parse(_OBSIDIAN_IMAGE.sub(r"![](<\1>)", text))
    list_markers = [""]
    for previous_token, token in pairwise([Token("", "", 0), *tokens]):
        if token.tag == "li":
            list_markers = [*list_markers, token.markup] if token.nesting > 0 else list_markers[:-1]
        if token.type in ("inline", "fence", "code_block", "html_block"):
            children = token.children or []
            inline_text = "".join(
                "\n" if "break" in child.type else child.content for child in children if child.type != "image"
            )
            yield _MarkdownBlock(
                text=inline_text.strip() if children else token.content.strip(),
                heading_level=int(previous_token.tag[1]) if previous_token.type == "heading_open" else 0,
                list_marker=list_markers[-1],
                is_bold=token.content.startswith("**") and token.content.endswith("**"),
                image=next((str(child.attrs["src"]) for child in children if child.type == "image"), None),
                link_targets=[
                    *(unquote(str(child.attrs["href"])) for child in children if child.type == "link_open"),
                    *_WIKI_LINK.findall(token.content),
                    *find_html_link_targets(token.content),
                ],
                captions=[
                    *(child.content for child in children if child.type == "image"),
                    *(str(child.attrs["title"]) for child in children if "title" in child.attrs),
                ],
            )


def _classify_heading(text: str, is_ingredient_subheading: bool) -> Section | None:
    """Return the section that a heading starts. Among the ingredients, "For the preparation" starts none."""
    if _INGREDIENTS_HEADING.search(text):
        return "ingredients"
    match = _STEPS_HEADING.match(text) if is_ingredient_subheading else _STEPS_HEADING.search(text)
    return "steps" if match else None


def _parse_property(text: str) -> tuple[str, str] | None:
    """Parse a line such as "Prep time: 10 min" into its field and its value."""
    if (match := _PROPERTY_LINE.fullmatch(text)) and (
        fields := _PROPERTY_FIELDS & {*lookup_alias("recipes", match[1])}
    ):
        return fields.pop(), match[2]
    return None


def _is_candidate_ingredient(block: _MarkdownBlock, heading: str, is_in_steps: bool) -> bool:
    """Return whether `block` may be an ingredient under a custom `heading`, such as "Crumble"."""
    if not block.text or not heading or _STEPS_HEADING.search(heading):
        return False
    has_quantity = bool(_QUANTITY_START.match(block.text))
    is_list_item = block.list_marker in ("-", "*", "+") or (not block.list_marker and has_quantity)
    if not is_list_item or (is_in_steps and not has_quantity):
        return False
    is_non_food_heading = any("aside" in lookup_alias("words", word) for word in re.findall(r"\w+", heading))
    is_sentence = block.text.endswith((".", "!")) and len(block.text.split()) > 8 and not has_quantity
    return not (is_non_food_heading or is_sentence or _parse_property(block.text))


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())
