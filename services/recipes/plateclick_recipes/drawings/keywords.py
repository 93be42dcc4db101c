"""Keyword matchers that map a recipe's words to a form (the kind of dish drawn), colors and toppings."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from plateclick_recipes.drawings.assets import COLORS, FORMS, GARNISHES, PIECES, TOPPING_TABLES

FALSE_POSITIVE = "false_positive"
"""The label of a phrase that contains a topping's keyword but is not that topping, such as "black pepper"."""
_NON_LETTERS_TO_SPACES = bytes(
    byte if chr(byte).islower() or chr(byte) in "\n,(" else ord(" ") for byte in range(128)
).ljust(256)


def to_ascii_words(text: str) -> str:
    """Reduce `text` to lowercase ASCII letters, spaces and the clause separators: newline, "," and "("."""
    ascii_text = unicodedata.normalize("NFKD", text.lower().replace("&", " and ")).encode("ascii", "ignore")
    return ascii_text.translate(_NON_LETTERS_TO_SPACES, b"'").decode()


class KeywordMatcher:
    """Finds keywords and their plurals in a list of words, longest match first.

    `keywords_by_label` has space-separated keywords, in which "_" joins the words of a phrase.
    """

    def __init__(self, keywords_by_label: Mapping[str, str]) -> None:
        self._label_by_phrase: dict[str, str] = {}
        for label, keywords in keywords_by_label.items():
            for phrase in map(to_ascii_words, keywords.split()):
                for plural in (f"{phrase}s", f"{phrase}es", re.sub("y$", "ies", phrase)):
                    self._label_by_phrase.setdefault(plural, label)
                self._label_by_phrase[phrase] = label
        self._max_length_by_first_word: dict[str, int] = {}
        for words in sorted(map(str.split, self._label_by_phrase), key=len):
            self._max_length_by_first_word[words[0]] = len(words)

    def __contains__(self, word: str) -> bool:
        return word in self._label_by_phrase

    def iter_matches(self, words: list[str]) -> Iterator[tuple[int, int, str]]:
        """Yield the start index, end index and label of each match."""
        max_lengths = self._max_length_by_first_word
        end = 0
        for start in [index for index, word in enumerate(words) if word in max_lengths]:
            if start < end:
                continue
            for length in range(min(max_lengths[words[start]], len(words) - start), 0, -1):
                if label := self._label_by_phrase.get(" ".join(words[start : start + length])):
                    end = start + length
                    yield start, end, label
                    break

    def find_labels(self, words: list[str]) -> list[str]:
        return [label for _, _, label in self.iter_matches(words)]


def _build_field_matcher(entries: Mapping[str, Mapping[str, Any]], key: str) -> KeywordMatcher:
    """Return a matcher that labels the keywords under `key` in each of `entries` with that entry's name."""
    return KeywordMatcher({name: entry.get(key, "") for name, entry in entries.items()})


def _build_list_matcher(key: str) -> KeywordMatcher:
    return KeywordMatcher({key: TOPPING_TABLES[key]})


TITLE_FORM_MATCHER = _build_field_matcher(FORMS, "words")
HINT_FORM_MATCHER = _build_field_matcher(FORMS, "hints")
INGREDIENT_FORM_MATCHER = _build_field_matcher(FORMS, "ingredients")
COURSE_FORM_MATCHER = _build_field_matcher(FORMS, "courses")
TITLE_COLOR_MATCHER = _build_field_matcher(COLORS, "title")
SAVORY_INGREDIENT_COLOR_MATCHER = _build_field_matcher(COLORS, "savory")
SWEET_INGREDIENT_COLOR_MATCHER = _build_field_matcher(COLORS, "sweet")
TOPPINGS = KeywordMatcher({**PIECES, **GARNISHES, FALSE_POSITIVE: TOPPING_TABLES["false_positives"]})
FLAVORING_MATCHER = _build_list_matcher("flavorings")
TITLE_FLAVORING_MATCHER = _build_list_matcher("title_flavorings")
MEATLESS_MATCHER = _build_list_matcher("meatless")
MEAT_CUT_MATCHER = _build_list_matcher("meat_cuts")
MEAT_SUBSTITUTES = _build_list_matcher("meat_substitutes")
