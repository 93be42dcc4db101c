"""Flattens a source record's values, at any depth, into texts with the keys that lead to them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from plateclick_recipes.imports.parsing.aliases import lookup_alias
from plateclick_recipes.imports.parsing.values.cells import parse_boolean, stringify_number

type KeyPath = tuple[str, ...]

MAX_LABEL_LENGTH = 100
_JSON_LD_KEYWORDS = ("@context", "@type", "@id")
_LABEL_KEYS = ("name", "title", "label", "key")


class SourceText(NamedTuple):
    keys: KeyPath
    text: str
    label: str = ""
    """The name that the enclosing object gives to `text`, as in {"name": "Vegan", "value": false}."""
    is_flag: bool = False


def iter_source_texts(key: str, value: object) -> Iterator[SourceText]:
    """Yield every scalar in `value`, in order. A flag becomes yes or no, and a list of numbers becomes one text."""
    stack: list[tuple[KeyPath, object, str]] = [((key,), value, "")]
    while stack:
        keys, item, label = stack.pop()
        if item is None or keys[-1] in _JSON_LD_KEYWORDS:
            continue
        if not isinstance(item, dict | list):
            text = ("yes" if item else "no") if isinstance(item, bool) else str(stringify_number(item)).strip()
            if text:
                yield SourceText(keys, text, label, isinstance(item, bool))
        elif isinstance(item, dict):
            stack += reversed([((*keys, name), child, child_label) for name, child, child_label in _list_members(item)])
        elif item and all(type(child) is int for child in item):
            yield SourceText(keys, ", ".join(map(str, item)), label)
        else:
            stack += reversed([(keys, child, label) for child in item])


def _list_members(mapping: Mapping[Any, object]) -> list[tuple[str, object, str]]:
    """Return (key, value, label) for each member. A label that only names a yes or a no is not a text of its own."""
    label_key = next((key for key in _LABEL_KEYS if isinstance(mapping.get(key), str)), None)
    label = str(mapping.get(label_key, ""))
    value_keys = [key for key in mapping if "value" in lookup_alias("keys", str(key))] if label else []
    if len(label) > MAX_LABEL_LENGTH:
        value_keys = []
    has_answer = any(parse_boolean(mapping[key]) is not None for key in value_keys)
    return [
        (str(key), value, label if key in value_keys else "")
        for key, value in mapping.items()
        if not (has_answer and key == label_key)
    ]
