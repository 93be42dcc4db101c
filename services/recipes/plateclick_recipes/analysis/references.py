"""Finds the other recipes that a recipe uses as ingredients."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, dropwhile, takewhile
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from plateclick_recipes.analysis.evidence import METHOD_FIELD, NOTES_FIELD, build_excerpt
from plateclick_recipes.analysis.statements.note_names import may_link_sub_recipe
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.parser.line_parser import parse_line
from plateclick_recipes.ingredients.parser.prose_parser import SENTENCE_BOUNDARY
from plateclick_recipes.ingredients.taxonomy.terms import TermKind
from plateclick_recipes.ingredients.text import tokenize

SUB_RECIPES_FIELD = "sub_recipes"
MAX_NAME_KEY_LENGTH = 200
"""Keeps a key within the size of a PostgreSQL index entry."""
MAX_STEP_REFERENCES = 100
"""A recipe with more outside its lines gets a reference without a name, which no recipe resolves."""

_PREFILTER_SUBSTRINGS = ("recip", "page", " p.", "(p.", "pp.", "](", "[[")
"""Every reference contains one of these. A bare "p." would also match each tbsp."""
_EXPLICIT_LINK = re.compile(
    r"\[recipe:([^\[\]]{1,200})\]|\[\[([^\[\]|#]{1,200})|\]\((?![a-z]+:|#)([^()#?]{1,200})", re.I
)
"""Paprika's link, a wiki link, or a Markdown link to a relative path."""
_POINTER = re.compile(
    r"(?<!this )(?<!original )(?<!before )(?<![a-z])(?:sub-?)?recipe(?:s|link)?(?!s? calls?\b)|\b(?:pages? |pp?\. ?)\d",
    re.I,
)
"""As in "1 recipe Toffee Sauce", "pesto (see recipe)" and "stock (page 93)", but not "original recipe calls for"."""
_STEP_POINTER = re.compile(
    r"\bsee (?:the |separate )?recipe\b(?! (?:notes?|card|tips?|intro|introduction|video|headnote)\b)"
    r"|\(recipe,? (?:follows|below|above|here|on page|page)\b",
    re.I,
)
_PLAIN_SUGGESTION = re.compile(
    r"serve (?:\w+ )?(?:with|alongside) (?!the )(?:(?! and | with )[^,;]){1,80}[)\]]\.?", re.I
)
_NAME_PREFIXES = frozenset({"a", "add", "and", "in", "make", "of", "or", "over", "prepare", "some", "the", "with"})
_NAME_END = re.compile(r"[,;]|\((?!\d)|\bsee\b", re.I)
_AMOUNT_KINDS = (TermKind.NUMBER, TermKind.MEASURE, TermKind.PUNCTUATION)
_AMOUNT_WORDS = frozenset({"a", "double", "full", "half", "of", "one", "two", "x"})


def to_name_key(name: str) -> str:
    """Return the form in which titles, ids and references are compared: without case, accents or punctuation."""
    return " ".join(filter(str.isalnum, tokenize(name)))[:MAX_NAME_KEY_LENGTH]


def find_references(taxonomy: Taxonomy, fields: Mapping[str, Any]) -> dict[str, str]:
    """Map the id or title of each sub-recipe in `fields` to the text that refers to it."""
    references = {name: f"{SUB_RECIPES_FIELD}: {name}" for name in fields.get(SUB_RECIPES_FIELD, ())}
    lines = fields.get("ingredients", ())
    steps = fields.get(METHOD_FIELD, ())
    description = fields.get("description") or ""
    notes = fields.get(NOTES_FIELD, ())
    if not any(map("\n".join([*lines, *steps, description, *notes]).lower().__contains__, _PREFILTER_SUBSTRINGS)):
        return references
    listed_keys = set(map(to_name_key, references))
    for line in reversed(lines):
        line_type = parse_line(taxonomy, line).line_type
        name = _find_referenced_name(taxonomy, line, can_have_pointer=line_type not in ("note", "heading"))
        if name is not None and to_name_key(name) not in listed_keys:
            references[name] = line
        if line_type == "heading":  # this section, such as "For the pesto", answers an earlier line's reference
            listed_keys |= {to_name_key(line).removeprefix("for ").removeprefix("the ")} - {""}
    listed_keys.update(map(to_name_key, references))
    prose_references = chain(
        _iter_prose_references(METHOD_FIELD, steps),
        _iter_prose_references("description", [description]),
        _iter_prose_references(NOTES_FIELD, (note for note in notes if "[" in note and may_link_sub_recipe(note))),
    )
    for count, (field, name, sentence) in enumerate(prose_references):
        cause = f"{field}: {build_excerpt(sentence, to_name_key(name))}"
        if count == MAX_STEP_REFERENCES:
            return references | {"": cause}
        if to_name_key(name) not in listed_keys:
            references.setdefault(name, cause)
    return references


def _iter_prose_references(field: str, texts: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Yield (`field`, name, sentence) for each link in `texts` or pointer in a step, except in a serving suggestion."""
    for sentence in (sentence for text in texts for sentence in SENTENCE_BOUNDARY.split(text)):
        if _PLAIN_SUGGESTION.fullmatch(sentence):
            continue
        for match in _EXPLICIT_LINK.finditer(sentence):
            is_image = sentence[match.start() - 1 : match.start()] == "!"
            if not is_image and (match[3] is None or match[3].endswith(".md")):
                yield field, _get_link_name(match), sentence
        for match in _STEP_POINTER.finditer(sentence) if field == METHOD_FIELD else ():
            words = tokenize(sentence[max(match.start() - MAX_NAME_KEY_LENGTH, 0) : match.start()].rstrip(" ,("))
            name_words = takewhile(lambda word: word.isalpha() and word not in _NAME_PREFIXES, reversed(words))
            yield field, " ".join(reversed(list(name_words))), sentence


def _get_link_name(match: re.Match[str]) -> str:
    return match[1] or match[2] or PurePosixPath(unquote(match[3])).stem


def _find_referenced_name(taxonomy: Taxonomy, line: str, can_have_pointer: bool) -> str | None:
    """Return None if `line` refers to no recipe. The name is empty if the line refers to one without naming it."""
    if match := _EXPLICIT_LINK.search(line):
        return _get_link_name(match)
    if can_have_pointer and (match := _POINTER.search(line)):
        return _extract_name(taxonomy, line[: match.start()]) or _extract_name(taxonomy, line[match.end() :])
    return None


def _extract_name(taxonomy: Taxonomy, text: str) -> str:
    """Return the first clause of `text` without its amount."""
    tokens = tokenize(_NAME_END.split(text, maxsplit=1)[0])

    def is_amount(token: str) -> bool:
        return token in _AMOUNT_WORDS or taxonomy.lexicon.scan_tokens([token])[0].kind in _AMOUNT_KINDS

    return " ".join(dropwhile(is_amount, tokens))
