"""Loads vocabulary.toml and the names of allergens and diets into lookup tables."""

import re
import tomllib
from collections.abc import Iterator
from enum import StrEnum, auto
from importlib.resources import files
from typing import NamedTuple

from plateclick_recipes.analysis.restriction_names import RESTRICTION_ALIASES
from plateclick_recipes.ingredients.taxonomy.schema import split_names
from plateclick_recipes.ingredients.text import normalize_text

WORD_PATTERN = re.compile(r"0[.,]\d+|[^\W_]+|(?<!\S)-(?!\S)|[^\s_\ufe0f-]")
"""Matches a word or a symbol. A hyphen is a symbol only between spaces."""
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_CHARACTER_REPLACEMENTS = str.maketrans(
    {"œ": "oe", "ø": "o"} | dict.fromkeys("'`´‘’ʼ\u200b\u00ad") | dict.fromkeys("‐‑–—", "-")
)


class Cue(StrEnum):
    """The role of a phrase in a statement, as vocabulary.toml describes it."""

    NEGATION = auto()
    EXCLUSION = auto()
    VERB_NEGATION = auto()
    USAGE_VERB = auto()
    ABSENCE_SUFFIX = auto()
    SAFETY_SUFFIX = auto()
    WARNING = auto()
    ALLERGY = auto()
    CROSS_CONTACT = auto()
    SHARED_FRYER = auto()
    SUITABILITY = auto()
    ASSURANCE = auto()
    DISCLAIMER = auto()
    VARIANT_PREFIX = auto()
    VARIANT_SUFFIX = auto()
    HEDGE = auto()
    SUBSTITUTION = auto()
    CONTRAST = auto()
    CONJUNCTION = auto()
    ALTERNATIVE = auto()
    SUGGESTION = auto()
    COMPARISON = auto()
    ATTRIBUTION = auto()
    FILLER = auto()
    NEUTRAL = auto()
    CLAIM = auto()
    DENIAL = auto()
    ALLERGEN = auto()


class PhraseMeaning(NamedTuple):
    cue: Cue
    restrictions: tuple[str, ...] = ()
    """The allergens or the diet that a CLAIM, a DENIAL or an ALLERGEN names."""


NEGATION_CUES = frozenset({Cue.NEGATION, Cue.EXCLUSION, Cue.VERB_NEGATION})
WARNING_CUES = frozenset({Cue.WARNING, Cue.ALLERGY, Cue.CROSS_CONTACT, Cue.SHARED_FRYER})


def normalize_sentence(text: str) -> str:
    """Return `text` without case, accents and apostrophes, and with a key such as "isVegan" split into words."""
    return normalize_text(_CAMEL_CASE_BOUNDARY.sub(" ", text).translate(_CHARACTER_REPLACEMENTS)).replace("œ", "oe")


def separate_joined_words(text: str) -> str:
    """Return the normalized `text` with spaces inside words such as "notvegan" and "maycontainnuts"."""
    return _JOINED_WORDS.sub(lambda match: " ".join(filter(None, match.groups())), text)


def split_words(text: str) -> list[str]:
    return WORD_PATTERN.findall(normalize_sentence(text))


def _iter_meanings() -> Iterator[tuple[str, PhraseMeaning]]:
    for cue_name, phrases in _SECTIONS["cues"].items():
        yield from ((phrase, PhraseMeaning(Cue(cue_name))) for phrase in phrases)
    for cue, table in (
        (Cue.CLAIM, _SECTIONS["claims"]),
        (Cue.CLAIM, RESTRICTION_ALIASES["diets"]),
        (Cue.DENIAL, _SECTIONS["denials"]),
        (Cue.ALLERGEN, _SECTIONS["symbols"]),
        (Cue.ALLERGEN, RESTRICTION_ALIASES["allergens"]),
    ):
        for name, aliases in table.items():
            yield from ((alias, PhraseMeaning(cue, (name,))) for alias in aliases)


def _build_phrase_table() -> dict[str, PhraseMeaning]:
    """Return the meaning of each phrase. A name of several allergens, such as "nuts", has all of them."""
    table: dict[str, PhraseMeaning] = {}
    for phrase, meaning in _iter_meanings():
        key = " ".join(split_words(phrase))
        earlier_meaning = table.get(key, PhraseMeaning(meaning.cue))
        if earlier_meaning.cue is not meaning.cue:
            raise ValueError(f"the phrase {phrase!r} has two cues: {earlier_meaning.cue} and {meaning.cue}")
        table[key] = PhraseMeaning(meaning.cue, earlier_meaning.restrictions + meaning.restrictions)
    return table


_SECTIONS = {
    section: {name: frozenset(split_names(text)) for name, text in table.items()}
    for section, table in tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8")).items()
}
PHRASE_MEANINGS = _build_phrase_table()
WORD_LISTS = _SECTIONS["words"]
NOTE_NAME_WORDS = _SECTIONS["note_names"]
_JOINED_NAMES = sorted(
    phrase
    for phrase, meaning in PHRASE_MEANINGS.items()
    if meaning.cue in (Cue.ALLERGEN, Cue.CLAIM) and len(phrase) > 2 and phrase.isalpha()
)
_JOINED_WORDS = re.compile(
    rf"\b(may)?({'|'.join(sorted(WORD_LISTS['joined_prefixes']))})({'|'.join(_JOINED_NAMES)})(free)?\b"
)
