"""Maps ingredient lines and titles to foods. It does no I/O beyond reading the taxonomy files."""

from plateclick_recipes.ingredients.taxonomy.schema import InvalidTaxonomyError
from plateclick_recipes.ingredients.taxonomy.taxonomy import Taxonomy
from plateclick_recipes.ingredients.text import normalize_text, tokenize

__all__ = ["InvalidTaxonomyError", "Taxonomy", "normalize_text", "tokenize"]
