"""Finds allergen codes, such as "(1,7,8)" and "A,C,G", and tells them from amounts, sizes and marks for diets."""

import re
import unicodedata
from collections.abc import Container, Iterator
from enum import IntEnum
from typing import NamedTuple

from plateclick_recipes.analysis.statements.vocabulary import PHRASE_MEANINGS, WORD_LISTS, split_words

MAX_CODE_NUMBER = 40
MAX_BARE_VALUE_LENGTH = 80
MAX_CONTEXT_LENGTH = 20
_LETTERS = frozenset("abcdefghijklmnopqr")
_PORTION_COUNTS = frozenset({"2", "3", "4", "5", "6", "8", "9", "10", "12", "15", "16", "18", "20", "24"})
_SHORT_CODE = r"(?:\d{1,2}[a-h]?|[A-Za-z]\d?)"
_SUPERSCRIPTS = "⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿ"
_BRACKETED_GROUP = re.compile(r"(?:[(\[{]|<sup>)([^()\[\]{}<\n]{1,80})(?:[)\]}]|</sup>)")
_BARE_GROUP = re.compile(rf"(?<![\w.,/'’°(\[-]){_SHORT_CODE}(?: ?[,/] ?{_SHORT_CODE}(?![\w'’-])){{1,20}}")
_FINAL_GROUP = re.compile(
    r"(?<=[^\W\d_]{2})[.:]? ?[*–-]? ?((?:\d{1,2}|\b[A-R])(?:(?: ?[.,/•*-] ?| )(?:\d{1,2}|[A-R])){0,14})[.*]?$"
)
_FINAL_GROUP_ITEM = re.compile(r"\d+|[a-z]")
_CIRCLED_GROUP = re.compile("[①-⑳Ⓐ-Ⓡ]{1,20}")
_FINAL_CAPITALS = re.compile(r"(?<=[a-z] )[A-R]{3,12}$")
_SUPERSCRIPT_GROUP = re.compile(
    rf"(?<![\d{_SUPERSCRIPTS}])[{_SUPERSCRIPTS}](?:[,˒ʼ’·˙ ]{{0,2}}[{_SUPERSCRIPTS}]){{0,40}}"
)
_ITEM_SEPARATOR = re.compile(r"[,;/&+|˒ʼ’·˙]|\b(?:and|und)\b", re.I)
_CODE = re.compile(r"[1-9]\d?(?:[a-f]|\.\d)?|8[gh]|[a-z]{1,2}\d?")
_UNPUNCTUATED_LIST = re.compile(r"\d{1,2}(?:(?: \d{1,2}){1,20}|(?: ?[.•-] ?\d{1,2}){2,20})|[A-Z](?:[ .-][A-Z]){1,20}")
_FRACTION = re.compile(r"[1-7]/[2348]")
_SUB_CODE = re.compile(r"(\d+)(?:[a-z]|\.\d)|([a-z]+)\d")
_LAST_WORD = re.compile(r"(\w*):? ?$")


class CodeContext(IntEnum):
    """How likely a short group of numbers or letters is to be codes."""

    STEP = 0  # "(1)" and "(A)" are references
    LINE = 1  # "(2)" is an amount, and "(M)" a size
    NAME = 2  # a title, a description or a tag
    ALLERGEN_LIST = 3


class CodeGroup(NamedTuple):
    text: str
    """As written, with any brackets."""
    codes: list[str]
    """In lower case."""


def get_parent_code(code: str) -> str:
    """Return "1" for "1a" or "1.2", "a" for "a1", and otherwise `code`."""
    match = _SUB_CODE.fullmatch(code)
    return match[1] or match[2] if match else code


def find_code_groups(text: str, context: CodeContext, defined_codes: Container[str] = ()) -> Iterator[CodeGroup]:
    """Yield the groups of codes in `text`. One of `defined_codes` is a code even where it could be an amount."""
    for match in _BRACKETED_GROUP.finditer(text):
        codes = parse_codes(match[1], defined_codes)
        if _FRACTION.fullmatch(match[1]) and context < CodeContext.NAME:
            continue
        if len(codes) > 1 or (codes and _is_single_code(match, codes[0], context, defined_codes)):
            yield from _build_group(match, codes)
    for match in _BARE_GROUP.finditer(text):
        if _is_bare_list(match, context):
            yield from _build_group(match, parse_codes(match[0], defined_codes))
    if context >= CodeContext.NAME and (final_match := _FINAL_CAPITALS.search(text[-MAX_CONTEXT_LENGTH:])):
        yield from _build_group(final_match, parse_codes(final_match[0], defined_codes))
    if context >= CodeContext.NAME:
        yield from _find_final_group(text, defined_codes)
        for match in _CIRCLED_GROUP.finditer(text):
            yield CodeGroup(match[0], [unicodedata.normalize("NFKC", symbol).lower() for symbol in match[0]])
    if context > CodeContext.STEP and not text.isascii():
        for match in _SUPERSCRIPT_GROUP.finditer(text):
            is_unit = _get_previous_word(match) in ("m", "cm", "mm", "in", "n")
            if not is_unit and not text.startswith(("⁄", "/"), match.end()):
                yield from _build_group(match, parse_codes(unicodedata.normalize("NFKC", match[0]), defined_codes))


def parse_codes(text: str, defined_codes: Container[str] = ()) -> list[str]:
    """Return the codes if all of `text` is a list of them, and otherwise []. Marks such as "V" are omitted."""
    codes = []
    for item in filter(None, (item.strip(" .*") for item in _ITEM_SEPARATOR.split(text))):
        code = item.lower()
        if code in defined_codes:
            codes.append(code)
        elif code in WORD_LISTS["non_codes"]:
            continue
        elif _UNPUNCTUATED_LIST.fullmatch(item) and not ("/" in text and item[0].isdigit()):  # not "1 1/2"
            codes += re.split("[ .•-]+", code)
        elif len(item) > 1 and item.isalpha() and _is_ascending_capitals(item):
            codes += code
        elif _CODE.fullmatch(code) and not (code.isdigit() and int(code) > MAX_CODE_NUMBER):
            codes.append(code)
        else:
            return []
    return codes


def parse_bare_codes(text: str, defined_codes: Container[str] = ()) -> list[str]:
    """Return the codes of a tag or a value that has nothing else: "7", "G" or "ACG", but not a short word.

    Claims and names of allergens beside them are skipped: "Vegan, N".
    """
    if len(text) > MAX_BARE_VALUE_LENGTH or text.lower().strip(" .") in WORD_LISTS["empty_values"]:
        return []
    if "," in text:
        text = ",".join(item for item in text.split(",") if not _is_restriction_name(item))
    codes = parse_codes(text, defined_codes)
    is_valid = all(code in defined_codes or code[0].isdigit() or get_parent_code(code) in _LETTERS for code in codes)
    return codes if is_valid else []


def _is_restriction_name(item: str) -> bool:
    name = " ".join(split_words(item)).removesuffix(" free")
    return len(name) > 2 and name in PHRASE_MEANINGS and bool(PHRASE_MEANINGS[name].restrictions)


def _find_final_group(text: str, defined_codes: Container[str]) -> Iterator[CodeGroup]:
    """Yield the codes that end a name: "Lasagne 1.3.7". One or two, as in "Risotto 7", must be in `defined_codes`."""
    match = _FINAL_GROUP.search(text, max(len(text) - MAX_BARE_VALUE_LENGTH, 0))
    if not match or ((bare_match := _BARE_GROUP.search(text, match.start())) and "/" not in bare_match[0]):
        return
    codes = _FINAL_GROUP_ITEM.findall(match[1].lower())
    if (
        all(parse_codes(code, defined_codes) for code in codes)
        and (len(codes) > 2 or all(code in defined_codes for code in codes))
        and _get_previous_word(match) not in WORD_LISTS["count_prefixes"] | WORD_LISTS["enumerated_nouns"]
    ):
        yield CodeGroup(match[1], codes)


def _is_ascending_capitals(word: str) -> bool:
    """Match "ACG", which Austrian menus write without commas."""
    return word.isascii() and word.isupper() and word[-1] <= "R" and list(word) == sorted(set(word))


def _build_group(match: re.Match[str], codes: list[str]) -> Iterator[CodeGroup]:
    if codes and _get_previous_word(match) not in WORD_LISTS["enumerated_nouns"]:
        yield CodeGroup(match[0], codes)


def _get_previous_word(match: re.Match[str]) -> str:
    preceding_text = match.string[max(match.start() - MAX_CONTEXT_LENGTH, 0) : match.start()]
    return word_match[1].lower() if (word_match := _LAST_WORD.search(preceding_text)) else ""


def _is_single_code(match: re.Match[str], code: str, context: CodeContext, defined_codes: Container[str]) -> bool:
    previous_word = _get_previous_word(match)
    # "Weight (g): 200" has a unit, and "1 (14) ounce can" an amount.
    if match.string.startswith(":", match.end()) or (
        context <= CodeContext.LINE and previous_word[-1:] in "0123456789"
    ):
        return False
    if context is CodeContext.STEP:
        return False
    if code in defined_codes or get_parent_code(code) in defined_codes or context is CodeContext.ALLERGEN_LIST:
        return True
    if code[0].isdigit():
        is_portion_count = code in _PORTION_COUNTS and previous_word.endswith("s")  # "Spring rolls (4)"
        return context is CodeContext.NAME and not is_portion_count and "." not in code
    if len(code) > 1 and code.isalpha():
        return False
    if context is CodeContext.NAME:
        is_attached = match.string[match.start() - 1 : match.start()].isalpha()
        return not (is_attached and code in "scr")  # "egg(s)", or a trademark
    return match[1].isupper() and code in "abdeghnop"  # the other letters are sizes, units or trademarks


def _is_bare_list(match: re.Match[str], context: CodeContext) -> bool:
    """Return whether numbers or letters without brackets are codes, unlike "1,5 l", "4/5" and "S, M, L"."""
    items = [item.strip() for item in _ITEM_SEPARATOR.split(match[0])]
    following_text = match.string[match.end() : match.end() + 3].lstrip(" ")
    if following_text.startswith((")", "]")):
        return False
    letters = [item for item in items if item[0].isalpha()]
    if "".join(letters).lower() in ("sm", "sl", "sml"):
        return False
    if len(letters) > 1:
        has_case_of_codes = context >= CodeContext.NAME or match[0].isupper()
        return has_case_of_codes and (len(items) > 2 or (context >= CodeContext.NAME and "/" not in match[0]))
    is_at_end = following_text[:1] in ("", ".", ";", "\n", "*") and not following_text[1:2].isdigit()
    minimum_count = 2 if context >= CodeContext.NAME else 3
    return is_at_end and context > CodeContext.STEP and len(items) >= minimum_count and "/" not in match[0]
