"""Parses durations into minutes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import time, timedelta

import isodate  # type: ignore[import-untyped]

from plateclick_recipes.imports.parsing.values.numbers import (
    MAX_QUANTITY_LENGTH,
    DecimalMark,
    parse_number,
    parse_quantities,
)

MAX_MINUTES = 10**7
_MINUTES_BY_UNIT_PATTERN = {
    "d|days?|tagen?|tag|j|jours?|d[ií]as?": 1440,
    "h|hrs?|hours?|heures?|horas?|or[ae]|uur|uren|st|std|stunden?": 60,
    r"m|mn|min\w*": 1,
    r"s|se[ckg]\w*": 1 / 60,
}
_CLOCK_NOTATION = re.compile(r"(\d+):(\d\d)(?::(\d\d))?")
_RANGE_SEPARATOR = re.compile(r"([\d¼-¾]\s*[^\W\d]+)\.?\s*(?:-|–|\bto\b|\bor\b|\bbis\b)\s*(?=\d)")
"""Matches in a range whose lower bound has its own unit, such as "45 min to 1 hour"."""
_UNIT_WITHOUT_NUMBER = re.compile(r"night|(?:^|[a-z] )(?:hour|day)", re.I)
"""Matches in "overnight" and in "an hour and 15 minutes"."""


def sum_minutes(durations: Sequence[tuple[object, str]], decimal_mark: DecimalMark) -> float:
    """Add up `durations`, which are pairs of value and column unit."""
    total_minutes: float = 0
    for value, column_unit in durations:
        minutes = parse_minutes(value, decimal_mark, column_unit)
        if not 0 <= minutes <= MAX_MINUTES:
            raise ValueError(f"{str(value)[:40]!r} is not a duration between 0 and {MAX_MINUTES:,} minutes")
        total_minutes += minutes
    return total_minutes


def parse_minutes(value: object, decimal_mark: DecimalMark = ".", column_unit: str = "") -> float:
    """Parse 90, "1 h 30", "1:30", "PT1H30M" or "80-90 minutes". A range gives its upper bound.

    `column_unit` is the header's text in brackets, such as "in hours". It applies to numbers that have no unit.
    """
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    if isinstance(value, str) and value.startswith(("P", "p")):
        with suppress(ValueError, OverflowError):
            # A duration in months is not a timedelta. Sites that write "P30M" mean minutes, so it is parsed as text.
            if isinstance(iso_duration := isodate.parse_duration(value.upper()), timedelta):
                value = iso_duration
    if isinstance(value, timedelta):
        return value.total_seconds() / 60
    default_unit_minutes = next(filter(None, map(_find_unit_minutes, re.findall(r"\w+", column_unit))), 1)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value * default_unit_minutes
    if not isinstance(value, str):
        raise ValueError(f"{str(value)[:40]!r} is not a duration")
    if match := _CLOCK_NOTATION.fullmatch(value):
        hours, minutes, seconds = match.groups()
        is_hour_column = ":" in column_unit and column_unit.lower().startswith("h")
        if int(hours) >= 10 and not (seconds or is_hour_column):
            raise ValueError(f"{value!r} may be hours:minutes or minutes:seconds")
        return int(hours) * 60 + int(minutes) + int(seconds or 0) / 60
    bound_texts = _RANGE_SEPARATOR.sub(r"\1|", value[:MAX_QUANTITY_LENGTH]).split("|")
    bounds = [_sum_quantities(text, decimal_mark, default_unit_minutes) for text in bound_texts]
    is_hyphenated_sum = len(bounds) == 2 and bounds[1] < bounds[0] and re.search("[-–]", value)  # Such as "1h-30m".
    return sum(bounds) if is_hyphenated_sum else max(bounds)


def _sum_quantities(text: str, decimal_mark: DecimalMark, default_unit_minutes: float) -> float:
    total_minutes = 0.0
    for quantity in parse_quantities(text):
        unit_minutes = _find_unit_minutes(quantity.unit) if quantity.unit else default_unit_minutes
        if unit_minutes is None or _UNIT_WITHOUT_NUMBER.search(text):
            raise ValueError(f"{text[:40]!r} is not a duration")
        total_minutes += parse_number(quantity.upper_bound, decimal_mark) * unit_minutes
    return total_minutes


def _find_unit_minutes(unit: str) -> float | None:
    for pattern, minutes in _MINUTES_BY_UNIT_PATTERN.items():
        if re.fullmatch(pattern, unit, re.I):
            return minutes
    return None
