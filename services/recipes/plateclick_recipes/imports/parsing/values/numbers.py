"""Parses numbers, quantities and serving counts in any locale's notation."""

import re
import unicodedata
from typing import NamedTuple

type DecimalMark = str | None
"""A file's decimal separator, "." or ",". None if it is unknown."""

MAX_QUANTITY_LENGTH = 200
_NUMBER = r"(?:\d+ )?\d+/\d+|\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[.,]?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?"
_QUANTITY = re.compile(rf"({_NUMBER})(?:\s*(?:-|–|to)\s*({_NUMBER}))?\s*([^\W\d]*)")
_AMBIGUOUS_SEPARATOR = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_SERVING_RANGE_SLASH = re.compile(r"(?:(?<=[2-9])|(?<=\d\d))/(?=\d)")
"""Matches in 4/6 and 10/12, but not in the fraction 1/2."""
_MASS_OR_VOLUME_UNIT = re.compile(r"k?g|grams?|ml|l|lit[re]{2}s?|oz|ounces?|lbs?|pounds?|cups?|pints?|quarts?", re.I)


class QuantityMatch(NamedTuple):
    """The text of a number or a range, and of the word after it. For a single number, both bounds are equal."""

    lower_bound: str
    upper_bound: str
    unit: str


def parse_number(text: str, decimal_mark: DecimalMark) -> float:
    """Parse a decimal number or a fraction. Without `decimal_mark`, 1,234 and 1.234 raise ValueError."""
    if "/" in text:
        integer_part, _, fraction = text.rpartition(" ")
        numerator, denominator = map(int, fraction.split("/"))
        if denominator not in (2, 3, 4, 8) or numerator >= denominator:  # Such as 450/650, for two portion sizes.
            raise ValueError(f"{text!r} is not a single number")
        return int(integer_part or 0) + numerator / denominator
    text = re.sub("[ '’]", "", text)
    if match := _AMBIGUOUS_SEPARATOR.fullmatch(text):
        if decimal_mark is None:
            raise ValueError(f"{text!r} may have a decimal or a thousands separator; set `decimal` to comma or point")
        has_fraction = match[1] == decimal_mark
    else:
        separators = re.findall("[.,]", text)
        has_fraction = bool(separators) and separators.count(separators[-1]) == 1
    digit_groups = re.split("[.,]", text)
    return float(f"{''.join(digit_groups[:-1])}.{digit_groups[-1]}" if has_fraction else "".join(digit_groups))


def parse_quantities(text: str) -> list[QuantityMatch]:
    """Return every quantity in `text`. Raise ValueError if it has none, is negative, or is a spreadsheet error."""
    spaced_text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text[:MAX_QUANTITY_LENGTH])
    normalized_text = unicodedata.normalize("NFKC", spaced_text).replace("⁄", "/")
    matches = _QUANTITY.findall(normalized_text)
    if not matches or normalized_text.startswith(("-", "−", "#", "Err:")):
        raise ValueError(f"{text[:40]!r} is not an amount")
    return [QuantityMatch(lower_bound, upper_bound or lower_bound, unit) for lower_bound, upper_bound, unit in matches]


def parse_servings(value: object, decimal_mark: DecimalMark = ".") -> float | None:
    """Return the serving count, or None for zero. A range such as "Serves 4-6" gives its lower bound."""
    if isinstance(value, list):
        return parse_servings(value[0], decimal_mark) if value else None
    if isinstance(value, int | float):
        return value or None
    if not isinstance(value, str):
        raise ValueError(f"{str(value)[:40]!r} is not a number")
    quantity = parse_quantities(_SERVING_RANGE_SLASH.sub("-", value))[0]
    if _MASS_OR_VOLUME_UNIT.fullmatch(quantity.unit):
        raise ValueError(f"{value[:40]!r} is not a number of servings")
    return parse_number(quantity.lower_bound, decimal_mark) or None
