"""Parses allergens' names that come with a code: "7 Milk", {"id": 7, "name": "Milk"}, and legends in JSON."""

import re

from plateclick_recipes.imports.parsing.aliases import parse_allergen_label

ALLERGEN_CODE = r"(?:\d{1,2}[a-z]?|[A-Za-z]\d?)"
_CODE_KEYS = ("code", "number", "id")
_NAME_KEYS = ("name", "title", "label")
_CODE_PATTERN = re.compile(ALLERGEN_CODE)
_CODE_AFFIX = re.compile(rf"^\(?{ALLERGEN_CODE}(?:[.):] ?| ?[=–-] ?| )| ?[(\[]{ALLERGEN_CODE}[)\]]$")


def remove_code(label: object) -> object:
    """Return the name in `label` if it consists of an allergen's name and a code, and otherwise `label`."""
    if isinstance(label, dict) and (entry := _parse_coded_object(label)):
        return entry[1]
    if isinstance(label, str) and parse_allergen_label(name := _CODE_AFFIX.sub("", label)):
        return name
    return label


def format_legend(value: object) -> str | None:
    """Return "1 = gluten; 7 = milk" if `value` is a mapping or a list of objects that gives the meanings of codes."""
    if isinstance(value, list) and all(entries := list(map(_parse_coded_object, value))):
        value = dict(filter(None, entries))
    if not isinstance(value, dict):
        return None
    is_legend = all(_CODE_PATTERN.fullmatch(code) and isinstance(meaning, str) for code, meaning in value.items())
    if is_legend and any(map(parse_allergen_label, value.values())):
        return "; ".join(f"{code} = {meaning}" for code, meaning in value.items())
    return None


def _parse_coded_object(item: object) -> tuple[str, str] | None:
    """Return the code and the name of an object that has a name, at most one code, and nothing else."""
    if not isinstance(item, dict):
        return None
    codes = [str(item[key]) for key in _CODE_KEYS if key in item][:1]
    name = next((item[key] for key in _NAME_KEYS if isinstance(item.get(key), str)), None)
    return ("".join(codes), name) if name and len(item) == len(codes) + 1 else None
