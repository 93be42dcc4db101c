"""Parses dates and timestamps. The order of day and month is never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal

from dateutil import parser

type DateOrder = Literal["day-first", "month-first"]

SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
MAX_UTC_OFFSET_SECONDS = 14 * 3600
UTC_OFFSET_HOURS = {
    "UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11,
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
"""CST and IST are omitted, because each abbreviates several time zones."""
NON_ENGLISH_MONTH_NAMES = (
    "januar janvier janv enero ene gennaio gen januari janeiro",
    "februar février févr febrero febbraio februari fevereiro",
    "märz mär mars marzo maart março",
    "avril avr abril abr aprile",
    "mai mayo maggio mei maio",
    "juni juin junio giugno junho",
    "juli juillet juil julio luglio julho",
    "août agosto ago augustus",
    "septembre septiembre settembre setembro",
    "oktober okt octobre octubre ottobre outubro",
    "novembre noviembre novembro",
    "dezember dez décembre déc diciembre dic dicembre dezembro",
)
"""German, French, Spanish, Italian, Dutch and Portuguese."""

_YEAR_LAST_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([ ./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?![\d:])")
_SPREADSHEET_SERIAL = re.compile(r"\d{5}([.,]\d+)?")
_COMPACT_DATETIME = re.compile(r"(?:19|20)\d{10}")
_UNIX_TIMESTAMP = re.compile(r"(\d{9,10}|\d{12,13})(\.\d+)?")
_JAVASCRIPT_ZONE_NAME = re.compile(r"(?<=\d) \([\w ]+ Time\)$")
_DOTTED_TIME = re.compile(r"(?<=\d\d[ T])\d\d?\.\d\d(?:\.\d\d)?(?=(?: ?(?:[ap]m|[a-z]{1,4}|[+-]\d\d:?\d\d))?$)", re.I)
_CJK_SEPARATORS = str.maketrans("年月日", "-- ")
_DEFAULT_DATES = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))
"""dateutil fills missing parts from a default. These differ in every part, which reveals an incomplete date."""


class _MultilingualParserInfo(parser.parserinfo):
    JUMP: Any = (*parser.parserinfo.JUMP, "de", "um", "à", "uhr")
    MONTHS: Any = tuple(
        (*english_names, *other_names.split())
        for english_names, other_names in zip(parser.parserinfo.MONTHS, NON_ENGLISH_MONTH_NAMES, strict=True)
    )


_DATE_PARSER = parser.parser(_MultilingualParserInfo())


def find_valid_date_orders(value: object) -> set[DateOrder] | None:
    """Return the orders in which `value` has a valid month, or None if the order does not affect the result."""
    match = _YEAR_LAST_DATE.search(_normalize_dotted_time(value)) if isinstance(value, str) else None
    if not match or int(match[1]) == int(match[3]):
        return None
    month_by_order: dict[DateOrder, int] = {"day-first": int(match[3]), "month-first": int(match[1])}
    return {order for order, month in month_by_order.items() if month <= 12}


def parse_datetime(value: object, date_order: DateOrder | None) -> datetime:
    """Parse `value`. Without a UTC offset the result is naive, and is later interpreted in the user's time zone."""
    if isinstance(value, date):
        return datetime.fromisoformat(value.isoformat())
    text = str(value).strip()[:100]
    with suppress(ValueError, OverflowError, OSError):
        if result := _parse_numeric_datetime(text) or _parse_text_datetime(text, date_order):
            return result
    expected_format = f"{date_order} date" if date_order and find_valid_date_orders(text) else "date"
    raise ValueError(f"{text[:40]!r} is not a {expected_format}; write it as 2024-03-31 or 2024-03-31T19:30+01:00")


def _normalize_dotted_time(text: str) -> str:
    """Write a time that follows a date, such as 10.30.00, with colons."""
    return _DOTTED_TIME.sub(lambda match: match[0].replace(".", ":"), text)


def _parse_numeric_datetime(text: str) -> datetime | None:
    if _SPREADSHEET_SERIAL.fullmatch(text):
        return SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if _COMPACT_DATETIME.fullmatch(text):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:]}")
    if _UNIX_TIMESTAMP.fullmatch(text):
        timestamp = float(text)
        is_milliseconds = timestamp > 1e11
        return datetime.fromtimestamp(timestamp / 1000 if is_milliseconds else timestamp, UTC)
    return None


def _parse_text_datetime(text: str, date_order: DateOrder | None) -> datetime | None:
    text = _JAVASCRIPT_ZONE_NAME.sub("", text).translate(_CJK_SEPARATORS).strip()
    text = _normalize_dotted_time(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    valid_orders = find_valid_date_orders(text)
    if (valid_orders is not None and date_order not in valid_orders) or re.fullmatch(r"\d{6}", text):
        return None
    is_day_first = date_order == "day-first" and valid_orders is not None
    text = re.sub(r"\b(?:GMT|UTC)(?=[+-]\d)", "", text)  # dateutil inverts the sign in "GMT+1".
    first_result, second_result = (
        _DATE_PARSER.parse(text, default=default, dayfirst=is_day_first, tzinfos=_resolve_utc_offset)
        for default in _DEFAULT_DATES
    )
    return first_result if first_result == second_result else None


def _resolve_utc_offset(zone_name: str | None, offset_seconds: int | None) -> int | None:
    if offset_seconds is None and zone_name:
        if zone_name not in UTC_OFFSET_HOURS:
            raise ValueError(f"unknown time zone {zone_name!r}")
        return UTC_OFFSET_HOURS[zone_name] * 3600
    if abs(offset_seconds or 0) > MAX_UTC_OFFSET_SECONDS:
        raise ValueError(f"offset_seconds={offset_seconds} exceeds {MAX_UTC_OFFSET_SECONDS}")
    return offset_seconds
