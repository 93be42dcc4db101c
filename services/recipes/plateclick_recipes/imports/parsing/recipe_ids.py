"""Generates ids for recipes that have none. They are stored, so a change to the hashed data duplicates recipes."""

import json
import re
import unicodedata
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

from plateclick_recipes.imports.parsing.entries import ParsedRecipe

CONTENT_ID_PREFIX = "dish-"
URL_ID_PREFIX = "web-"
DIGEST_LENGTH = 20
PLACEHOLDER_URL = "https://google.com/article"
"""Sites copy this URL from the example in Google's structured data guide."""
_CONTENT_ID = re.compile(rf"{CONTENT_ID_PREFIX}[0-9a-f]{{{DIGEST_LENGTH}}}")
_TRACKING_PARAMETER_PREFIXES = ("utm_", "fbclid", "gclid")
_PATCH_KEY_FIELDS = ("course", "cuisine", "menus")
_TITLE_ONLY_KEY_FIELDS = (*_PATCH_KEY_FIELDS, "image", "declared_allergens", "metadata", "nutrition")


def is_content_id(recipe_id: str) -> bool:
    """Return whether `recipe_id` was generated from a recipe's content."""
    return _CONTENT_ID.fullmatch(recipe_id) is not None


def compute_digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:DIGEST_LENGTH]


class RecipeIdGenerator:
    def __init__(self, menu: str | None) -> None:
        self._menu = menu
        self._title_hash_by_url_hash: dict[int, int] = {}

    def generate_id(self, recipe: ParsedRecipe) -> str:
        """Hash the source URL, or the content if there is none or an earlier recipe with another title has it."""
        if url := _canonicalize_url(recipe.fields.source_url):
            title_hash = hash(str(recipe.fields.title))
            if self._title_hash_by_url_hash.setdefault(hash(url), title_hash) == title_hash:
                return URL_ID_PREFIX + compute_digest(url)
        return CONTENT_ID_PREFIX + compute_digest(self._build_content_key(recipe))

    def _build_content_key(self, recipe: ParsedRecipe) -> str:
        fields = recipe.fields
        key_parts: list[object] = [fields.title or None, fields.ingredients or None, fields.instructions or None]
        if recipe.is_patch or not (fields.ingredients or fields.instructions):  # A title alone is not unique.
            field_names = _PATCH_KEY_FIELDS if recipe.is_patch else _TITLE_ONLY_KEY_FIELDS
            key_parts += [self._menu, recipe.photo_path, *map(fields.to_dict().get, field_names)]
        serialized = json.dumps(key_parts, default=str, ensure_ascii=False)
        return " ".join(unicodedata.normalize("NFKC", serialized).casefold().split())


def _canonicalize_url(url: object) -> str | None:
    """Remove the parts that vary between visits. Return None for a URL that identifies no recipe, as a home page."""
    try:
        parts = urlsplit(url if isinstance(url, str) else "")
    except ValueError:
        return None
    query = [
        (name, value) for name, value in parse_qsl(parts.query) if not name.startswith(_TRACKING_PARAMETER_PREFIXES)
    ]
    if parts.fragment.startswith(("/", "!")):  # A route of a single-page application.
        query.append(("#", parts.fragment))
    if not parts.netloc or not (parts.path.strip("/") or query) or url == PLACEHOLDER_URL:
        return None
    return f"{parts.netloc.lower().removeprefix('www.')}{parts.path.rstrip('/')}?{sorted(query)}"
