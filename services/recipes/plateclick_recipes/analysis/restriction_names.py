"""The names of allergens and diets in several languages, for the analyzer and for the columns of imported tables."""

import tomllib
from importlib.resources import files

from plateclick_recipes.ingredients.taxonomy.schema import split_names

RESTRICTION_ALIASES: dict[str, dict[str, list[str]]] = {
    section: {name: split_names(aliases) for name, aliases in table.items()}
    for section, table in tomllib.loads((files(__package__) / "restriction_names.toml").read_text("utf-8")).items()
}
"""For the sections "allergens" and "diets", the aliases of each canonical name."""
