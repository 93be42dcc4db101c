"""Parses lists that are written as delimited text, as literals or as nested JSON."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

MAX_LITERAL_LENGTH = 2**17
LITERAL_START = re.compile(r"""\[\s*(?:['"{\]]|[\d.]+,|$)|c\(\s*(?:"|NA)|character\(0\)|\{\s*["'}]""")

_QUOTED_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\u2028]|<br\s*/?>|_x000D_", re.I)
_CONTENT_KEYS = ("itemListElement", "ingredients", "items", "steps", "text", "original")
_FOOD_NAME_KEYS = {"name", "item", "ingredient", "food"}
_QUANTITY_KEYS = ("amount", "quantity", "value", "unit", "unitText", "unitCode")
"""Their values start an ingredient line, in this order."""


def parse_literal(text: str) -> Any:
    """Parse a list or a mapping in JSON, Python or R syntax. Return None for other text, or if it is malformed."""
    if not LITERAL_START.match(text) or len(text) > MAX_LITERAL_LENGTH:
        return None
    if text.startswith("c"):
        return _parse_r_vector(text)
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.literal_eval(text)
    return None


def parse_if_literal(value: object) -> Any:
    """Return the parsed literal if `value` is one, and otherwise `value` itself."""
    literal = parse_literal(value) if isinstance(value, str) else None
    return value if literal is None else literal


def is_nested(value: object) -> bool:
    """Return whether `value` is a mapping, or a list that contains a list or a mapping."""
    return isinstance(value, dict) or (isinstance(value, list) and not {list, dict}.isdisjoint(map(type, value)))


def split_lines(text: str) -> list[str]:
    return [line for part in _LINE_BREAK.split(text) if (line := part.strip())]


def split_at_separators(text: str, separators: str) -> list[str]:
    """Split at any character of `separators`, except inside parentheses and at a decimal comma."""
    parts = re.findall(rf"(?:\([^()]{{0,500}}\)|(?<=\d),(?=\d)|[^{separators}])+", text)
    return [part.strip() for part in parts if part.strip()]


def flatten_to_lines(value: object, include_names: bool = True) -> list[str]:
    """Flatten JSON that groups its lines, or that represents each as an object with an amount, a unit and a name.

    With `include_names`, the `name` of a group or an object is kept, because it may name a food.
    """
    stack = [value]
    lines = []
    while stack:
        item = stack.pop()
        if isinstance(item, list):
            stack += reversed(item)
        elif isinstance(item, dict):
            stack.append(_unwrap_object(item, include_names))
        elif item:
            lines.append(str(item))
    return lines


def parse_steps(value: Any) -> Any:
    """Return a list of instructions. A value of an unexpected type is returned unchanged, for validation to reject."""
    if not isinstance(value, str):
        return flatten_to_lines(value, include_names=False) if is_nested(value) else value
    literal = parse_literal(value)
    return [step for step in literal if step] if isinstance(literal, list) else split_lines(value)


def parse_labels(value: Any) -> Any:
    """Return a list of short names, such as tags. A value that is neither text nor a number is returned unchanged."""
    if isinstance(value, int | float):
        return [str(value)]
    if not isinstance(value, str):
        return value
    literal = parse_literal(value)
    labels = literal if isinstance(literal, list) else split_at_separators(_LINE_BREAK.sub(";", value), ";|,")
    return [label for label in labels if label]


def _parse_r_vector(text: str) -> list[str] | None:
    if not text.endswith(")") or text.replace('\\"', "").count('"') % 2:
        return None
    return [item.replace('\\"', '"') for item in _QUOTED_STRING.findall(text)]


def _unwrap_object(item: dict[str, object], include_names: bool) -> object:
    """Convert a JSON object to a line, or to a value that needs further flattening."""
    if content_key := next((key for key in _CONTENT_KEYS if item.get(key)), None):
        content = item[content_key]
        name = item.get("name")
        if not (include_names and name and isinstance(name, str)) or content_key == "itemListElement":
            return content
        if isinstance(content, str):
            return content if name.casefold() in content.casefold() else f"{content} {name}"
        return [f"{name}:", content]
    line_parts = {key: item[key] for key in sorted(item, key=_get_line_position) if _is_line_part(key, item[key])}
    line_parts |= {key: f"({key.replace('_', ' ')})" for key in item if item[key] is True and "contain" in key}
    if _FOOD_NAME_KEYS & line_parts.keys():
        return " ".join(flatten_to_lines(list(line_parts.values())))
    # The object maps group names to lists, line numbers to lines, or foods to amounts.
    return [
        value if key.isdecimal() or isinstance(value, list | dict) else f"{value} {key}" for key, value in item.items()
    ]


def _get_line_position(key: str) -> int:
    return _QUANTITY_KEYS.index(key) if key in _QUANTITY_KEYS else len(_QUANTITY_KEYS)


def _is_line_part(key: str, value: object) -> bool:
    return bool(value) and value is not True and not key.startswith("@") and key not in ("id", "url", "image")
