"""Finds the items of an allergen list that name no allergen: codes, other foods and unknown words."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from plateclick_recipes.analysis.statements.codes import parse_codes
from plateclick_recipes.analysis.statements.scanner import Phrase
from plateclick_recipes.analysis.statements.sentences import ParsedSentence
from plateclick_recipes.analysis.statements.vocabulary import NOTE_NAME_WORDS, WARNING_CUES, WORD_LISTS, Cue

MAX_NAME_PHRASES = 3
"""A longer item is part of a sentence."""
MAX_CODE_LIST_LENGTH = 100
_NAMING_CUES = (Cue.ALLERGEN, Cue.CLAIM, Cue.DENIAL)
_EVASIVE_CUES = (Cue.VARIANT_PREFIX, Cue.VARIANT_SUFFIX, Cue.HEDGE, Cue.SUBSTITUTION, Cue.DISCLAIMER, Cue.ASSURANCE)
"""An item with one of these and no name, as in "Allergens: on request", shows that there are unnamed allergens."""
_HEADING_WORDS = (
    NOTE_NAME_WORDS["list_suffixes"] | NOTE_NAME_WORDS["advice_suffixes"] | NOTE_NAME_WORDS["mask_suffixes"]
)
_DECIMAL = re.compile(r"\d\d?\.(\d\d?)")
_MASK = re.compile(r"0*+[1-9]\d*")


@dataclass
class AllergenList:
    codes: list[str] = field(default_factory=list)
    foods: list[Phrase] = field(default_factory=list)
    """The known foods that are not the name of an allergen, such as coconut."""
    unknown_names: list[str] = field(default_factory=list)


def parse_allergen_list(sentence: ParsedSentence, defined_codes: Container[str]) -> AllergenList:
    """Parse what follows "Allergens:" or "contains" in `sentence`. Without a colon, only codes are recognized."""
    allergen_list = AllergenList()
    phrases = sentence.phrases
    for cue_index in sentence.warning_indexes:
        if phrases[cue_index].cue is Cue.SHARED_FRYER or (cue_index and phrases[cue_index - 1].is_subject):
            continue  # the value of "Nut allergy: yes" is no list
        if _is_denied_absence(phrases[cue_index : cue_index + 5]):
            allergen_list.unknown_names.append(sentence.text)
        elif (colon_index := _find_colon(phrases, cue_index)) is not None:
            suffix = phrases[colon_index - 1].text
            value = sentence.text[phrases[colon_index].end :].strip(" .")
            if suffix in NOTE_NAME_WORDS["mask_suffixes"] and _MASK.fullmatch(value):
                allergen_list.unknown_names.append(value)
                break
            is_advice = suffix in NOTE_NAME_WORDS["advice_suffixes"]
            _parse_items(sentence, phrases[colon_index + 1 :], defined_codes, is_advice, allergen_list)
            allergen_list.codes += _list_decimal_codes(value, defined_codes)
            break
        start = phrases[cue_index].end
        remainder = sentence.text[start : start + MAX_CODE_LIST_LENGTH].partition(")")[0]
        allergen_list.codes += parse_codes(remainder.upper(), defined_codes)
    return allergen_list


def _is_denied_absence(phrases: list[Phrase]) -> bool:
    """Match "Allergen free: no", which shows that there are unnamed allergens."""
    if len(phrases) < 4 or phrases[1].cue not in (Cue.ABSENCE_SUFFIX, Cue.SAFETY_SUFFIX) or phrases[2].text != ":":
        return False
    return phrases[3].text in WORD_LISTS["no"] and all(phrase.is_punctuation for phrase in phrases[4:])


def _list_decimal_codes(value: str, defined_codes: Container[str]) -> list[str]:
    """Return the codes that the decimals of `value` can be: a spreadsheet stores "1,7" as 1.7, and "1,10" as 1.1."""
    match = None if value in defined_codes else _DECIMAL.fullmatch(value)
    return [code for code in (match[1], f"{match[1]}0") if code in defined_codes] if match else []


def _find_colon(phrases: list[Phrase], cue_index: int) -> int | None:
    for index, phrase in enumerate(phrases[cue_index + 1 : cue_index + 2 + MAX_NAME_PHRASES], cue_index + 1):
        if phrase.text in (":", "="):
            return index
        if phrase.cue not in WARNING_CUES and phrase.text not in _HEADING_WORDS and phrase.text != ".":
            break
    return None


def _parse_items(
    sentence: ParsedSentence,
    phrases: list[Phrase],
    defined_codes: Container[str],
    is_advice: bool,
    allergen_list: AllergenList,
) -> None:
    value = sentence.text[phrases[0].start :].strip(" .") if phrases else ""
    if not value or value in WORD_LISTS["empty_values"]:
        return
    items = list(_split_items(phrases))
    unknown_names = [] if items else [value]
    is_understood = False
    for item in items:
        text = sentence.text[item[0].start : item[-1].end]
        if any(phrase.cue is Cue.ALLERGEN for phrase in item):  # "1 gluten" is not an unread code
            is_understood = True
        elif foods := [phrase for phrase in item if phrase.food]:
            allergen_list.foods += foods
            is_understood = True
        elif codes := parse_codes(text.upper(), defined_codes):
            allergen_list.codes += codes
            is_understood = True
        elif any(phrase.cue in _NAMING_CUES for phrase in item) or all(
            _is_filler(phrase, is_advice) for phrase in item
        ):
            is_understood = True
        else:
            unknown_names.append(text)
    if all(len(item) <= MAX_NAME_PHRASES for item in items):
        allergen_list.unknown_names += unknown_names
    elif not (is_understood or is_advice):
        allergen_list.unknown_names.append(value)
    elif not is_advice:
        allergen_list.unknown_names += [name for name in unknown_names if " " not in name]


def _is_filler(phrase: Phrase, is_advice: bool) -> bool:
    if phrase.cue is not None:
        return is_advice or phrase.cue not in _EVASIVE_CUES
    return phrase.is_punctuation or phrase.text in WORD_LISTS["list_fillers"]


def _split_items(phrases: list[Phrase]) -> Iterator[list[Phrase]]:
    """Yield the non-empty items of a list, without their remarks in parentheses and their values after a colon."""
    item: list[Phrase] = []
    depth = 0
    is_value = False
    for phrase in phrases:
        depth = max(depth + (phrase.text == "(") - (phrase.text == ")"), 0)
        if depth == 0 and (phrase.text in (",", ";", "|") or phrase.cue in (Cue.CONJUNCTION, Cue.ALTERNATIVE)):
            if item:
                yield item
            item, is_value = [], False
        elif phrase.text == ":" and any(other_phrase.is_subject for other_phrase in item[-1:]):
            is_value = True
        elif depth == 0 and not is_value and not phrase.is_punctuation:
            item.append(phrase)
    if item:
        yield item
