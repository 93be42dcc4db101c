"""Distinguishes a row that is a notice, a footnote or a legend from a row that is a recipe."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from plateclick_recipes.imports.parsing.aliases import BRACKETED_TEXT, lookup_alias, parse_allergen_label
from plateclick_recipes.imports.parsing.coded_names import ALLERGEN_CODE
from plateclick_recipes.imports.parsing.entries import RejectedEntry
from plateclick_recipes.imports.parsing.notes.headings import list_word_kinds
from plateclick_recipes.imports.parsing.notes.source_texts import MAX_LABEL_LENGTH
from plateclick_recipes.imports.parsing.values.cells import NumberedRow, list_cell_texts

FOOTNOTE_SYMBOL = r"\*+|†+|‡+|[⁰¹²³⁴-⁹]+"
MAX_SCANNED_LENGTH = 2_000
"""Only the start of a longer row is used to classify it."""
MIN_LEGEND_ENTRY_COUNT = 3
MAX_LEGEND_ROW_COUNT = 16
"""The 14 allergens, a title and a header. Later rows may define additives."""
MAX_MEANING_WORD_COUNT = 4
MIN_SENTENCE_WORD_COUNT = 6
_BRACKETED_MARKER = r"[(\[][A-Z\d]{1,2}[)\]]"
_NEXT_FOOTNOTE = rf"\s(?:{FOOTNOTE_SYMBOL}|{_BRACKETED_MARKER}(?!\s?(?:[,;.&/]|and\b|or\b|$)))"
"""Does not match the (S) in "contains soy (S) and fish"."""
_FOOTNOTE_START = re.compile(rf"{FOOTNOTE_SYMBOL}|{_BRACKETED_MARKER}", re.I)
_FOOTNOTE_BOUNDARY = re.compile(rf"(?={_NEXT_FOOTNOTE})\s", re.I)
_NOTICE_PREFIX = re.compile(
    r"\W*(?:(?:please )?note|warning|caution|n\.?b|hinweis|al+erg\w+ (?:advice|warning|notice|info\w*))\b\W*", re.I
)
_SUBJECTLESS_START = re.compile(r"\W*(?:(?:may )?contains?|everything|we|food|dishes|products)\b", re.I)
_ALL_ROWS_PHRASE = re.compile(
    r"\b(?:all|any|every|some|our|these) (?:\w+ ){0,3}(?:dish|food|product|item|meal|dessert|cake|kitchen)"
    r"|\balle (?:\w+ ){0,2}(?:speisen|gerichte)|\btous \w+ plats|\btodos \w+ platos",
    re.I,
)
_UNIVERSAL_PHRASE = re.compile(r"\b(?:all|every) (?:\w+ ){0,3}(?:dish|food|product|item|meal)|\beverything\b", re.I)
_MARKED_PHRASE = re.compile(rf"[\w ]{{0,40}}\bmarked (?:with )?(?:an? )?\(?({FOOTNOTE_SYMBOL})\)?[\w ,-]*\.?", re.I)
_NAME_WITH_CODE = re.compile(r"([^\W\d][\w ]{1,30}?) ?\(([A-Z\d]{1,2})\)")
_BARE_CODES = re.compile(rf"{ALLERGEN_CODE}(?:, ?{ALLERGEN_CODE})*[)\]]")
_DEFINITION = re.compile(r"(?<!\S)\S{1,5} ?= ?\S")
_CODE_PATTERN = re.compile(rf"\(?{ALLERGEN_CODE}[.):]?")
_LEGEND_ENTRY = re.compile(rf"(?<!\w)({ALLERGEN_CODE})(?:[.):]| [-–])? ([^\W\d]+)")
_SINGLE_LEGEND_ENTRY = re.compile(rf"({ALLERGEN_CODE})(?:[.):]| [-–]) (.{{2,{MAX_LABEL_LENGTH}}})")
_LEGEND_START = re.compile(rf"(?:[^:]{{1,30}}: ?)?{ALLERGEN_CODE}\b")


def is_note_row(texts: Sequence[str], key_cell_count: int = 1, column_count: int | None = None) -> bool:
    """Classify a row by its non-empty cell `texts`, of which `key_cell_count` are in or before the title column.

    A recipe's title may contain a warning, as in "Brownie (contains nuts)", so a note must also start like one.
    """
    if key_cell_count > 1:
        return False
    first_text = texts[0][:MAX_SCANNED_LENGTH]
    if _is_legend(first_text, texts[1:]) or _parse_reversed_legend(texts) or _is_marker_with_text(texts):
        return True
    if not key_cell_count:  # Otherwise, the row continues the recipe above.
        return bool(_ALL_ROWS_PHRASE.search(first_text)) and _has_notice_word(first_text)
    prefix = _NOTICE_PREFIX.match(first_text)
    is_note_start = prefix or _FOOTNOTE_START.match(first_text) or _SUBJECTLESS_START.match(first_text)
    if not (is_note_start or _ALL_ROWS_PHRASE.search(first_text)):
        return False
    sentence_texts = texts[:2] if prefix and prefix[0] == first_text else texts[:1]
    overflows_header = column_count is not None and len(texts) > column_count
    if not (overflows_header or all(map(_is_split_allergen, texts[len(sentence_texts) :]))):
        return False
    return bool(prefix and ":" in prefix[0]) or _has_notice_word(" ".join(sentence_texts))


def is_footer_text(text: str, follows_blank_row: bool) -> bool:
    """Classify the only cell of a row that is below the table's last row with several cells."""
    if _FOOTNOTE_START.match(text):
        return True
    if follows_blank_row and (text.endswith(".") or "venue" in list_word_kinds(text[:MAX_SCANNED_LENGTH])):
        return True
    return (follows_blank_row or len(text.split()) >= MIN_SENTENCE_WORD_COUNT) and _has_notice_word(text)


def is_warning_remark(text: str) -> bool:
    """Return whether `text`, which follows a name and an opening bracket or a dash, is a warning or a list of codes."""
    return _has_notice_word(text) or bool(_BARE_CODES.fullmatch(text))


def is_for_all_rows(text: str) -> bool:
    """Match "All dishes may contain nuts", but not "All dishes marked * contain nuts"."""
    return bool(_UNIVERSAL_PHRASE.search(text[:MAX_SCANNED_LENGTH])) and "marked" not in text.lower()


def parse_legend_cells(texts: Sequence[str]) -> str | None:
    """Return "1 = Gluten; 7 = Milk" if the cells are pairs of a code and an allergen, or one pair and its examples."""
    entries = list(zip(texts[::2], texts[1::2], strict=False))
    if not entries or (len(texts) % 2 and len(entries) > 1):
        return None
    if all(_CODE_PATTERN.fullmatch(code) and _is_split_allergen(meaning) for code, meaning in entries):
        return "; ".join(f"{code.strip('().:')} = {meaning}" for code, meaning in entries)
    return None


def is_legend_table(rows: Iterable[NumberedRow]) -> bool:
    """Return whether most of the first `rows` are entries of a legend, whatever the table's header says."""
    row_texts = list(islice(_iter_row_texts(rows), MAX_LEGEND_ROW_COUNT))
    entry_count = sum(parse_legend_cells(texts) is not None for texts in row_texts)
    return entry_count >= max(MIN_LEGEND_ENTRY_COUNT, len(row_texts) * 2 / 3)


def list_note_texts(rows: Iterable[NumberedRow]) -> list[str]:
    """Return the notices, footnotes and legends among `rows`, which are not a table of recipes."""
    return [
        parse_legend_cells(texts) or join_cell_texts(texts)
        for texts in _iter_row_texts(rows)
        if is_note_row(texts)
        or _parse_legend_entry(texts)
        or parse_legend_cells(texts)
        or (len(texts) == 1 and (_has_notice_word(texts[0]) or _is_statement(texts[0])))
    ]


def join_cell_texts(texts: Sequence[str]) -> str:
    """Return a note row's text. A single entry of a legend is written with "=", which marks it as a definition."""
    if entry := _parse_legend_entry(texts):
        return " = ".join(entry)
    if _is_marker_with_text(texts):
        return " ".join(texts)
    return _parse_reversed_legend(texts) or ", ".join(texts).replace(":, ", ": ")


def split_footnotes(text: str) -> list[tuple[str, str]]:
    """Return the (marker, footnote) pairs in `text`. A legend, such as "(1) = gluten", is not a footnote."""
    if match := _MARKED_PHRASE.fullmatch(text[:MAX_SCANNED_LENGTH]):
        return [(match[1], text)]
    if not _FOOTNOTE_START.match(text) or (text.startswith("(") and "=" in text):
        return []
    footnotes = [footnote.strip() for footnote in _FOOTNOTE_BOUNDARY.split(text)]
    return [(match[0].strip("()[]").upper(), match.string) for match in map(_FOOTNOTE_START.match, footnotes) if match]


def _iter_row_texts(rows: Iterable[NumberedRow]) -> Iterator[list[str]]:
    return filter(None, (list_cell_texts(cells) for _, cells in rows if not isinstance(cells, RejectedEntry)))


def _is_statement(text: str) -> bool:
    """Match a footnote or a sentence such as "Fried in beef dripping", but not an item of a list, such as "Nut oil"."""
    is_sentence = len(text.split()) > 2 and "statement" in list_word_kinds(text[:MAX_SCANNED_LENGTH])
    return is_sentence or bool(_FOOTNOTE_START.match(text))


def _is_marker_with_text(texts: Sequence[str]) -> bool:
    return len(texts) == 2 and bool(re.fullmatch(FOOTNOTE_SYMBOL, texts[0]))


def _parse_reversed_legend(texts: Sequence[str]) -> str | None:
    """Convert "Gluten (G), Dairy (D), Nuts (N)" to "G = Gluten; D = Dairy; N = Nuts"."""
    if not texts[0].endswith(")") or sum(map(len, texts)) > MAX_SCANNED_LENGTH:
        return None
    text = ", ".join(texts)
    entries = _NAME_WITH_CODE.findall(text)
    allergen_count = sum(bool(parse_allergen_label(name)) for name, _ in entries)
    other_words = re.findall(r"\w+", _NAME_WITH_CODE.sub("", text))
    if allergen_count < MIN_LEGEND_ENTRY_COUNT or not all(
        "legend" in lookup_alias("keys", word) for word in other_words
    ):
        return None
    return "; ".join(f"{code} = {name}" for name, code in entries)


def _has_notice_word(text: str) -> bool:
    words = re.findall(r"\w+", BRACKETED_TEXT.sub("", text[:MAX_SCANNED_LENGTH]))
    return any("notice" in lookup_alias("words", word) for word in words)


def _is_split_allergen(text: str) -> bool:
    """Return whether `text` is an allergen's name, which an unquoted comma may have split from a sentence."""
    return len(text) <= MAX_LABEL_LENGTH and bool(parse_allergen_label(re.sub(r"^(?:and|or)\b", "", text)))


def _is_legend(first_text: str, later_texts: Sequence[str]) -> bool:
    if "=" in first_text and _DEFINITION.search(first_text):
        return all("=" in text or _is_split_allergen(text) for text in later_texts)
    if not _LEGEND_START.match(first_text) or not all(map(_LEGEND_START.match, later_texts)):
        return False
    if not later_texts and _parse_legend_entry([first_text]):
        return True
    entries = _LEGEND_ENTRY.findall(" ".join([first_text, *later_texts])[:MAX_SCANNED_LENGTH])
    allergen_codes = {code for code, word in entries if lookup_alias("allergens", word)}
    return bool(_LEGEND_ENTRY.search(first_text)) and len(allergen_codes) >= MIN_LEGEND_ENTRY_COUNT


def _parse_legend_entry(texts: Sequence[str]) -> tuple[str, str] | None:
    """Return the code and the meaning of a row such as "1. Gluten", or of a row with those two cells."""
    match texts:
        case [text] if (entry := _SINGLE_LEGEND_ENTRY.fullmatch(text)) and parse_allergen_label(entry[2]):
            return entry[1], entry[2]
        case [code, meaning] if _CODE_PATTERN.fullmatch(code) and len(meaning) <= MAX_LABEL_LENGTH:
            is_short = len(meaning.split()) <= MAX_MEANING_WORD_COUNT and not _has_notice_word(meaning)
            return (code.strip("().:"), meaning) if is_short or parse_allergen_label(meaning) else None
    return None
