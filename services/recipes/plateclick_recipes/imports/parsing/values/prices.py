"""Parses prices as menus write them."""

import re
import unicodedata

from plateclick_recipes.imports.parsing.values.numbers import MAX_QUANTITY_LENGTH, DecimalMark, parse_number

MAX_PRICE = 10**9
_AMOUNT_KEYS = ("price", "lowPrice", "amount", "value")
_CURRENCY = r"[$£€¥₹₩₺₽฿]|\b(?:usd|gbp|eur|euros?|chf|kr|zł|kč|rs)(?![a-z])\.?"
_AMOUNT = r"\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*(?:e[-+]\d\d?)?"
_MINOR_UNIT = r"(?:p|c|¢|ct|cents?|pence)(?!\w)"
_PRICE = re.compile(
    rf"(?P<prefix>{_CURRENCY})?\s?(?P<amount>{_AMOUNT})"
    rf"(?:[.,][-–—])?\s?(?:(?P<minor_unit>{_MINOR_UNIT})|(?P<suffix>{_CURRENCY})(?=\s?[/|,;]|\s?$|\s\D))?",
    re.I,
)
_CURRENCY_AS_DECIMAL_MARK = re.compile(r"(?<=\d)€(\d\d)\b")
_SUPPLEMENT = re.compile(r"(?<=\S)\s?(?:\([^()]*\)|(?<!\d[eE])\+.*)")
_MINOR_UNIT_PATTERN = re.compile(rf"(?:in )?{_MINOR_UNIT}", re.I)
_PRICE_TEXT = re.compile(rf"\d+[.,]\d\d?|(?:{_CURRENCY}) ?[\d.,]+|[\d.,]+ ?(?:{_CURRENCY})", re.I)
_TRAILING_PRICE = re.compile(r"(?:[$£€¥₹] ?\d[\d.,]{0,9}|\d[\d.,]{0,9} ?€)(?=\)?$)")


def is_price_text(text: str) -> bool:
    """Return whether `text` is only an amount with a currency or with decimals."""
    return bool(_PRICE_TEXT.fullmatch(text[:MAX_QUANTITY_LENGTH]))


def find_trailing_price(title: str) -> str | None:
    """Return the price in a title such as "Club sandwich £8.50"."""
    match = None if title[-1:].isalpha() else _TRAILING_PRICE.search(title[-MAX_QUANTITY_LENGTH:])
    return match[0] if match else None


def parse_price(value: object, decimal_mark: DecimalMark = ".", column_unit: str = "") -> float:
    """Parse "£8.50", "8,50 €", "85p" or an offer object. Of several prices, as in "12 / 15", return the first."""
    while value and isinstance(value, list | dict):
        value = (
            value[0] if isinstance(value, list) else next((value[key] for key in _AMOUNT_KEYS if key in value), None)
        )
    is_minor_unit = bool(column_unit and _MINOR_UNIT_PATTERN.fullmatch(column_unit))
    amount = value
    if isinstance(value, str) and (match := _find_price(value)):
        amount = parse_number(match["amount"], decimal_mark)
        is_minor_unit |= bool(match["minor_unit"]) and amount.is_integer()
    if isinstance(amount, bool) or not isinstance(amount, int | float) or not 0 <= amount <= MAX_PRICE:
        raise ValueError(f"{str(value)[:40]!r} is not a price")
    return amount / 100 if is_minor_unit else amount


def _find_price(text: str) -> re.Match[str] | None:
    """Prefer a number with a currency, and then a bare number, to a size or a count as in "2 for £5"."""
    text = " ".join(unicodedata.normalize("NFKC", text[:MAX_QUANTITY_LENGTH]).split())
    if text.startswith(("-", "−", "#", "Err:")):
        return None
    matches = _PRICE.finditer(_CURRENCY_AS_DECIMAL_MARK.sub(r".\1€", _SUPPLEMENT.sub(" ", text)))
    return max(matches, key=_get_price_likelihood, default=None)


def _get_price_likelihood(match: re.Match[str]) -> int:
    if match["prefix"] or match["suffix"] or match["minor_unit"]:
        return 2
    next_text = match.string[match.end("amount") :].lstrip()
    is_size = next_text[:1].isalpha() or next_text.startswith(('"', "′", "”"))
    return 0 if is_size else 1
