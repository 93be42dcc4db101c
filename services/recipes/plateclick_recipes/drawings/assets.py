"""The forms, palettes, toppings, shapes and scenes, loaded from this package's TOML files."""

import tomllib
from pathlib import Path
from typing import Any


def _load_tables(pattern: str) -> dict[str, Any]:
    """Merge the top-level keys of the files that match the glob `pattern`, in path order."""
    tables: dict[str, Any] = {}
    for path in sorted(Path(__file__).parent.glob(pattern)):
        tables |= tomllib.loads(path.read_text(encoding="utf-8"))
    return tables


FORMS: dict[str, dict[str, Any]] = _load_tables("forms/*.toml")
SCENES: dict[str, list[dict[str, Any]]] = _load_tables("scenes/*.toml")
SHAPES: dict[str, str] = {
    name: " ".join(markup.split()).replace("> <", "><") for name, markup in _load_tables("shapes/*.toml").items()
}

_PALETTES = _load_tables("palettes.toml")
COLORS: dict[str, dict[str, str]] = _PALETTES["colors"]
BACKGROUNDS: list[dict[str, str]] = _PALETTES["backgrounds"]
PATTY_COLORS: dict[str, str] = _PALETTES["patty_colors"]

TOPPING_TABLES = _load_tables("toppings.toml")
PIECES: dict[str, str] = TOPPING_TABLES["pieces"]
GARNISHES: dict[str, str] = TOPPING_TABLES["garnishes"]
ANIMAL_TOPPINGS = frozenset(TOPPING_TABLES["animal"].split())
CITRUS_TOPPINGS = frozenset(TOPPING_TABLES["citrus"].split())
SWEET_TOPPINGS = frozenset(TOPPING_TABLES["sweet"].split())
