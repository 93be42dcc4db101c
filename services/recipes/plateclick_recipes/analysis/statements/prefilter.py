"""Fast tests for whether a title, an ingredient line or a step can have a statement or codes. Most have neither."""

import re
import string
from collections.abc import Iterable
from functools import lru_cache

from plateclick_recipes.analysis.statements.options import OPTION_SYMBOLS
from plateclick_recipes.analysis.statements.scanner import find_allergen_food
from plateclick_recipes.analysis.statements.vocabulary import (
    NEGATION_CUES,
    PHRASE_MEANINGS,
    WARNING_CUES,
    WORD_LISTS,
    Cue,
    normalize_sentence,
)
from plateclick_recipes.ingredients import Taxonomy, normalize_text

_PUNCTUATION = string.punctuation.replace("'", "").encode()
_PUNCTUATION_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_BRACKETED_CODES = re.compile(
    r"[(\[] ?(?:\d\d?[a-h]?|[A-Za-z][A-Za-z]?\d?|[A-R]{3,12})(?: ?[)\],;&+|]| [au]nd "
    r"|[/. -](?:\d\d?[a-h]?|[A-Z][A-Za-z]?\d?|(?<=/)[a-z]\d?)(?:[)\],]|[/. -]\w{1,2}[)\]/.,-]|(?: \w\d?){2}))"
)
_BARE_CODES = re.compile(r"[,/] ?(?:[A-Z]\d?(?![\w'])|\d\d?[a-h]? ?, ?\d)")
_NAME_CODES = re.compile(r"[\d(\[{/<①-⑳Ⓐ-Ⓡ]|[A-R][.*]?$|, ?[A-Za-z]\b")
_SUPERSCRIPT = re.compile("[²³¹ᴬ-ᵪᶜᶠ⁰-ⁿʰʲʳˡ]")
_SYMBOL = re.compile("[☐□⬜✕-✘❌\U0001f300-\U0001faff]")


class _PhraseSet:
    """Phrases of the vocabulary, indexed by their longest word."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases_by_word: dict[bytes, list[bytes]] = {}
        for phrase in phrases:
            self._phrases_by_word.setdefault(max(phrase.split(), key=len).encode(), []).append(f" {phrase} ".encode())
        self._words = frozenset(self._phrases_by_word)

    def has_match(self, words: list[bytes]) -> bool:
        if self._words.isdisjoint(words):
            return False
        text = b" %b " % b" ".join(words)
        return any(phrase in text for word in self._words.intersection(words) for phrase in self._phrases_by_word[word])


def _list_phrases(*cues: Cue) -> list[str]:
    return [phrase for phrase, meaning in PHRASE_MEANINGS.items() if meaning.cue in cues]


_DENYING_PHRASES = _PhraseSet(
    [
        *_list_phrases(*NEGATION_CUES, Cue.VARIANT_PREFIX, Cue.VARIANT_SUFFIX, Cue.HEDGE, Cue.SUBSTITUTION),
        *WORD_LISTS["no"] - {"0", "n"},
        *WORD_LISTS["variant_nouns"],
    ]
)
_DENIABLE_PHRASES = _PhraseSet(_list_phrases(Cue.CLAIM, Cue.SAFETY_SUFFIX, Cue.SUITABILITY, Cue.ASSURANCE))
_ADDITION_PHRASES = _PhraseSet(WORD_LISTS["addition_words"])
_ABSENCE_SUFFIXES = [suffix for suffix in _list_phrases(Cue.ABSENCE_SUFFIX) if suffix != "less"]


def may_have_codes(text: str, *, is_title: bool) -> bool:
    if is_title:
        has_match = _NAME_CODES.search(text)
    else:
        has_match = (_BRACKETED_CODES.search(text) if "(" in text or "[" in text else None) or _BARE_CODES.search(text)
    return bool(has_match or (not text.isascii() and _SUPERSCRIPT.search(text)))


def may_have_statement(taxonomy: Taxonomy, text: str, *, is_title: bool) -> bool:
    """Return whether `text` can have a warning or a denial or, if it is a title, a claim or an addition."""
    if not text.isascii() and _SYMBOL.search(text):
        return True
    # Only a key, such as "isVegan: false", needs the slower normalization.
    text = normalize_sentence(text) if ": " in text else normalize_text(text.replace("’", "").replace("œ", "oe"))
    words = text.encode("ascii", "replace").translate(_PUNCTUATION_TO_SPACES, b"'").split()
    if _build_warning_phrases(taxonomy).has_match(words):
        return True
    if _DENYING_PHRASES.has_match(words) or _has_option_symbol(text):
        return is_title or any(map(text.__contains__, _ABSENCE_SUFFIXES)) or _DENIABLE_PHRASES.has_match(words)
    return is_title and (any(map(text.__contains__, _ABSENCE_SUFFIXES)) or _ADDITION_PHRASES.has_match(words))


def _has_option_symbol(text: str) -> bool:
    for symbol in OPTION_SYMBOLS:  # noqa: SIM110 (faster than any(), and runs for every recipe)
        if symbol in text:
            return True
    return False


@lru_cache(2)
def _build_warning_phrases(taxonomy: Taxonomy) -> _PhraseSet:
    """Return the phrases that can add a restriction alone, which include the allergens that `taxonomy` lacks."""
    foreign_names = [name for name in _list_phrases(Cue.ALLERGEN) if not find_allergen_food(taxonomy, name)]
    return _PhraseSet([*_list_phrases(*WARNING_CUES, Cue.DISCLAIMER, Cue.DENIAL), *foreign_names])
