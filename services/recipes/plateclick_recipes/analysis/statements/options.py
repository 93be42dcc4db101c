"""Recognizes options and conditions, which describe a variant of a dish: "gluten-free base +£2", "GF*"."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from plateclick_recipes.analysis.statements.scanner import Phrase
from plateclick_recipes.analysis.statements.vocabulary import WORD_LISTS, Cue, normalize_sentence, split_words

MAX_CONTEXT_PHRASES = 8
MAX_NOUN_PHRASES = 3
OPTION_SYMBOLS = "*†‡+£$€[~"
"""A text with a footnote mark, a surcharge in figures, an empty checkbox or a strikethrough has one of these."""
_PRICE = r"(?:[£$€] ?\d[\d.,]{0,6}|\d[\d.,]{0,6}(?: ?€|p\b))"
_SURCHARGE = re.compile(
    rf"(?:\+|\b(?:add|plus|extra|additional|for)\b) ?{_PRICE}|{_PRICE} (?:extra|more|supplement)\b"
    r"|\+ ?\d\d?[.,]\d\d\b|\b(?:surcharge|upcharge|(?:extra|additional) (?:charge|cost))\b"
)
_OPTION_WORDS = WORD_LISTS["option_words"] | WORD_LISTS["addition_words"]
_ADDITION_START = re.compile(rf"\b(?=(?:{'|'.join(sorted(WORD_LISTS['addition_words']))})\b)")
_FOOTNOTE_MARK = re.compile(r"[)\]]?[*†‡]")
_EMPHASIS_START = re.compile(r"(?<![\w)*])\*\w[^*]*$")
_MAX_EMPHASIS_LENGTH = 100


def offers_option(text: str) -> bool:
    """Match "with optional feta" and "feta +£2", whose foods a claim about the dish does not cover."""
    return not _OPTION_WORDS.isdisjoint(split_words(text)) or bool(_SURCHARGE.search(normalize_sentence(text)))


def separate_additions(title: str) -> str:
    """Return the normalized `title` with a comma before each addition, such as "optional feta"."""
    return _ADDITION_START.sub(", ", title)


def is_conditional_claim(sentence: str, phrases: Sequence[Phrase], start: int, end: int) -> bool:
    """Return whether the claim in `phrases[start:end]` holds only for a variant of the dish."""
    preceding = list(takewhile(_is_within_clause, reversed(phrases[max(start - MAX_CONTEXT_PHRASES, 0) : start])))
    following = phrases[end : end + MAX_CONTEXT_PHRASES]
    return (
        _has_footnote_mark(sentence, phrases[end - 1].end)
        or _follows_substitution(preceding)
        or _modifies_variant_noun(preceding, following)
        or _modifies_offered_food(following)
        or any(_SURCHARGE.match(sentence, phrase.start) for phrase in _iter_clause(preceding, following))
    )


def _is_within_clause(phrase: Phrase) -> bool:
    return phrase.text not in (",", ";", "(", ")", "|") and phrase.cue is not Cue.CONTRAST


def _iter_clause(preceding: Sequence[Phrase], following: Sequence[Phrase]) -> Iterator[Phrase]:
    """Yield the phrases of a claim's clause, and the first one after it: the "+" of "vegan cheese (+£1)"."""
    yield from preceding
    yield from following[: sum(1 for _ in takewhile(_is_within_clause, following)) + 2]


def _has_footnote_mark(sentence: str, offset: int) -> bool:
    """Match "GF*" and "(GF)†" that end at `offset`, but not the emphasis "*vegan*"."""
    return bool(_FOOTNOTE_MARK.match(sentence, offset)) and not _EMPHASIS_START.search(
        sentence, max(offset - _MAX_EMPHASIS_LENGTH, 0), offset
    )


def _follows_substitution(preceding: Sequence[Phrase]) -> bool:
    """Match "swap the sauce for a vegan one". `preceding` is from right to left."""
    return any(
        phrase.cue is Cue.SUBSTITUTION
        for phrase in takewhile(lambda phrase: phrase.cue is not Cue.CONJUNCTION, preceding)
    )


def _modifies_variant_noun(preceding: Sequence[Phrase], following: Sequence[Phrase]) -> bool:
    """Match "vegan option", but not "this vegan version" or "a vegan version of the classic"."""
    if not following or following[0].text not in WORD_LISTS["variant_nouns"]:
        return False
    words = {phrase.text for phrase in preceding[:MAX_NOUN_PHRASES]}
    has_complement = any(phrase.text in ("of", "for", "that") for phrase in following[1:2])
    return words.isdisjoint(["this", "my"]) and not (has_complement and words & {"a", "an", "our", "the"})


def _modifies_offered_food(following: Sequence[Phrase]) -> bool:
    """Match "gluten-free base available", but not "gluten-free flour, available in most shops"."""
    for index, phrase in enumerate(following[: MAX_NOUN_PHRASES + 1]):
        if phrase.cue is Cue.VARIANT_SUFFIX:
            return all(
                other.is_punctuation or other.cue is Cue.VARIANT_SUFFIX or other.text in ("too", "for")
                for other in following[index + 1 : index + 2]
            )
        if phrase.cue not in (None, Cue.ALLERGEN, Cue.FILLER) or (phrase.is_punctuation and phrase.text != "("):
            break
    return False
