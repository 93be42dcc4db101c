"""The word lists of context_words.toml, which documents each of them."""

import tomllib
from pathlib import Path

from plateclick_recipes.ingredients.taxonomy.schema import split_names

_DOCUMENT = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

DENIALS = frozenset(split_names(_DOCUMENT["denials"]))
CHOICES = frozenset(split_names(_DOCUMENT["choices"]))
VESSELS = frozenset(split_names(_DOCUMENT["vessels"]))
QUANTITY_WORDS = frozenset(split_names(_DOCUMENT["quantity_words"]))
SHARED_WORDS = frozenset(split_names(_DOCUMENT["shared_words"]))
HOMOGRAPHS: dict[str, list[str]] = {word: split_names(foods) for word, foods in _DOCUMENT["homographs"].items()}
