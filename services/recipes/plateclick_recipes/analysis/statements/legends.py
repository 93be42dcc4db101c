"""Parses a legend of allergen codes, such as "1 = gluten, 7 = milk", in a note."""

import re
from typing import NamedTuple

from plateclick_recipes.analysis.statements.scanner import Phrase, scan_phrases
from plateclick_recipes.analysis.statements.sentences import parse_sentence
from plateclick_recipes.analysis.statements.vocabulary import (
    NOTE_NAME_WORDS,
    PHRASE_MEANINGS,
    WARNING_CUES,
    WORD_LISTS,
    Cue,
    PhraseMeaning,
    normalize_sentence,
    split_words,
)
from plateclick_recipes.ingredients import Taxonomy

MAX_MEANING_LENGTH = 300
MAX_LEADING_WORDS = 2
"""How many words of a meaning can precede the allergen, as in "may contain nuts"."""
MIN_FULL_LEGEND_ENTRIES = 8
"""A dish does not have this many allergens, so such a list is a legend under any name."""
MIN_UNPUNCTUATED_ENTRIES = 4
"""Fewer entries without a separator can be amounts: "2 eggs, 4 almonds"."""
_ENTRY_START = re.compile(
    r"(?<![^\s,;:|])\(?(?:([a-z]{1,3}\d?|\d{1,2}(?:[a-z]|\.\d)?)\)? ?(=)"
    r"|([a-z]{1,2}\d?|\d{1,2}(?:[a-z]|\.\d)?)(\.?\)|[:.]| -|(?= ))) {0,3}(?=[^\W\d_])"
)
_MEANING_END = re.compile(r"[;\n|]|\.(?: |$)|, (?=\w+ \w+ \w+)")
"""A comma before several words starts other text: "N = nuts, all dishes may contain sesame"."""


class LegendEntry(NamedTuple):
    code: str
    subjects: tuple[Phrase, ...]
    """The allergens, foods and denied diets. Empty for a harmless code, such as that of a coloring."""


class ParsedLegend(NamedTuple):
    entries: list[LegendEntry]
    other_text: str | None
    """The normalized note without the entries that only define a code, or None if it has no such entries."""
    is_ambiguous: bool
    """Whether the note can also be the dish's own list, as in "Allergens: 1 = gluten, 7 = milk"."""


def parse_meaning(taxonomy: Taxonomy, meaning: str) -> tuple[Phrase, ...] | None:
    """Return the subjects of a code's `meaning`, or None if it is not understood."""
    statements = parse_sentence(taxonomy, meaning, is_allergen_list=True).statements
    is_harmless = not WORD_LISTS["harmless_meanings"].isdisjoint(split_words(meaning))
    return tuple(subject for kind, subject in statements if kind != "claim") if statements or is_harmless else None


def parse_legend(taxonomy: Taxonomy, note: str) -> ParsedLegend | None:
    """Return the legend in `note`, if it has one. A footnote, "(S) contains soy", defines a code and is also text."""
    text = normalize_sentence(note)
    matches = [match for match in _ENTRY_START.finditer(text) if _is_entry_start(taxonomy, match)]
    if not matches:
        return None
    name_words = list(filter(str.isalpha, split_words(text[: matches[0].start()])))
    is_notice = not NOTE_NAME_WORDS["notice"].isdisjoint(name_words[:1])
    is_certain = (
        len(matches) >= MIN_FULL_LEGEND_ENTRIES
        or not NOTE_NAME_WORDS["legend"].isdisjoint(name_words[-1:])
        or (is_notice and (bool(matches[0][2]) or (len(matches) > 1 and _is_allergen_heading(name_words[1:]))))
    )
    has_name = len(name_words) > is_notice
    entries = []
    pieces = []
    offset = 0
    for match, limit in zip(matches, [*(match.start() for match in matches[1:]), len(text)], strict=True):
        meaning = text[match.end() : min(limit, match.end() + MAX_MEANING_LENGTH)]
        meaning = _MEANING_END.split(meaning, maxsplit=1)[0]
        separator = match[2] or match[4]
        phrases = scan_phrases(taxonomy, meaning)
        is_definition = (
            is_certain
            or separator == "="
            or (not has_name and _is_name_list(phrases) and (separator or len(matches) >= MIN_UNPUNCTUATED_ENTRIES))
        )
        if (is_definition or ")" in separator) and (subjects := parse_meaning(taxonomy, meaning)) is not None:
            entries.append(LegendEntry(match[1] or match[3], subjects))
            is_footnote = ")" in separator and any(phrase.cue in WARNING_CUES for phrase in phrases)
            if is_definition and not is_footnote:
                pieces.append(text[offset : match.start()])
                offset = match.end() + len(meaning)
    if len(pieces) == len(matches) and text[: matches[0].start()].rstrip().endswith(":"):
        pieces[0] = pieces[0].rstrip()[:-1]  # "Allergens:" no longer heads a list
    other_text = "\n".join([*pieces, text[offset:]]) if pieces else None
    return ParsedLegend(entries, other_text, has_name and not is_certain) if entries else None


def _is_allergen_heading(words: list[str]) -> bool:
    """Match "allergens" and "allergen codes", but not "all dishes may contain"."""
    return bool(words) and PHRASE_MEANINGS.get(words[0]) == PhraseMeaning(Cue.ALLERGY) and len(words) <= 2


def _is_entry_start(taxonomy: Taxonomy, match: re.Match[str]) -> bool:
    code = match[1] or match[3]
    if len(code) > 1 and code.isalpha():
        term = taxonomy.lexicon.terms.get(code)
        if not (match[2] or match[4]) or (term and term.food):
            return False
    if match[2]:
        return True
    phrases = scan_phrases(taxonomy, " ".join(match.string[match.end() : match.end() + 60].split()[:5]))
    for phrase in phrases[: MAX_LEADING_WORDS + 1]:
        if phrase.cue in (Cue.ALLERGEN, Cue.CLAIM) or phrase.text in WORD_LISTS["harmless_meanings"]:
            return True
        if phrase.cue not in WARNING_CUES and phrase.text != "mit":
            break
    return False


def _is_name_list(phrases: list[Phrase]) -> bool:
    """Match "nuts (almonds, walnuts)", but not "egg wash the pastry" or "contains milk"."""
    return all(
        phrase.is_punctuation
        or phrase.cue in (Cue.ALLERGEN, Cue.CLAIM, Cue.CONJUNCTION, Cue.ALTERNATIVE)
        or phrase.text in WORD_LISTS["harmless_meanings"]
        or phrase.text == "mit"
        for phrase in phrases
    )
