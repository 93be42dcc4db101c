"""The attributes of a tenant's recipes, indexed by row."""

import asyncio
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, Literal, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from plateclick_client.schemas.diet import NUTRIENTS
from plateclick_client.schemas.recipes import Card
from plateclick_common.messages.catalog import (
    CatalogChanges,
    CatalogEntry,
    RecipeAttributes,
    decode_labels,
    encode_labels,
)
from plateclick_learner.algorithms.arrays import Floats, Mask, resize_rows

LabelField = Literal[
    "menus",
    "tags",
    "courses",
    "cuisines",
    "traits",
    "foods",
    "staples",
    "families",
    "contains",
    "violated_restrictions",
    "complete_categories",
]
"""The fields of RecipeAttributes that hold a set of names."""
MASK_CACHE_BYTES = 32 * 2**20
MASK_OVERHEAD_BYTES = 500
_UNKNOWN_NUTRITION = (None,) * len(NUTRIENTS)


class _CachedMask(NamedTuple):
    revision: int
    packed_bits: NDArray[np.uint8]


class RecipeTable:
    """Immutable: a change creates a new table, so a request sees one revision of the catalog throughout."""

    def __init__(self, encoder: str = "", analyzer_version: str = "") -> None:
        self.encoder = encoder
        self.revision = 0
        self.analyzer_version = analyzer_version
        self.has_pending_embeddings = False
        self.field_revisions = dict.fromkeys(RecipeAttributes._fields, 0)
        """For each field, a revision since which no value has changed and no recipe was added or deleted."""
        self.ids: list[str] = []
        self.rows_by_id: dict[str, int] = {}
        self.vector_revisions = np.zeros(0, np.int64)
        self.is_active = np.zeros(0, bool)
        """False for a deleted recipe, which keeps its row."""
        self.has_usable_photo = np.zeros(0, bool)
        self.has_photo_vector = np.zeros(0, bool)
        self.total_minutes = np.zeros(0)
        """NaN where unknown."""
        self.nutrition = np.zeros((0, len(NUTRIENTS)))
        """A column for each of NUTRIENTS, with NaN where unknown."""
        self._entries: list[CatalogEntry] = []
        self._row_revisions = np.zeros(0, np.int64)
        # Shared with the tables derived from this one, which update only the rows that have changed.
        self._mask_cache: LRUCache[tuple[LabelField, str], _CachedMask] = LRUCache(
            MASK_CACHE_BYTES, getsizeof=lambda mask: len(mask.packed_bits) + MASK_OVERHEAD_BYTES
        )

    def __len__(self) -> int:
        return len(self._entries)

    def apply_changes(self, changes: Sequence[CatalogEntry], last_page: CatalogChanges) -> RecipeTable:
        """Return a new table at the revision of `last_page`. Of several `changes` to one row, the last applies."""
        entries = list({entry.row: entry for entry in changes}.values())
        rows = [entry.row for entry in entries]
        row_count = max(len(self), max(rows, default=-1) + 1)
        added_entries = sorted((entry for entry in entries if entry.row >= len(self)), key=lambda entry: entry.row)

        table = copy(self)
        table.revision = last_page.revision
        table.has_pending_embeddings = last_page.is_embedding
        table.field_revisions = self.field_revisions | dict.fromkeys(self._list_changed_fields(entries), table.revision)
        table._entries = self._entries + added_entries
        for entry in entries:
            table._entries[entry.row] = entry
        if added_entries:
            table.ids = self.ids + [entry.attributes.id for entry in added_entries]
            table.rows_by_id = self.rows_by_id | {entry.attributes.id: entry.row for entry in added_entries}

        def patch_column(column: NDArray[Any], values: list[Any]) -> NDArray[Any]:
            column = resize_rows(column, row_count)
            column[rows] = np.array(values, column.dtype).reshape(len(rows), *column.shape[1:])
            return column

        table._row_revisions = patch_column(self._row_revisions, [entry.revision for entry in entries])
        table.vector_revisions = patch_column(self.vector_revisions, [entry.vector_revision for entry in entries])
        table.is_active = patch_column(self.is_active, [not entry.deleted for entry in entries])
        table.has_usable_photo = patch_column(
            self.has_usable_photo, [bool(entry.photo) and not entry.photo_flagged for entry in entries]
        )
        table.has_photo_vector = patch_column(self.has_photo_vector, [entry.has_photo_vector for entry in entries])
        table.total_minutes = patch_column(self.total_minutes, [entry.attributes.total_minutes for entry in entries])
        table.nutrition = patch_column(
            self.nutrition, [entry.attributes.nutrition or _UNKNOWN_NUTRITION for entry in entries]
        )
        return table

    def get_label_mask(self, field: LabelField, name: str) -> Mask:
        """Return the recipes that have `name` in `field`, ignoring case. It is not thread-safe."""
        label = encode_labels([name])
        if cached_mask := self._mask_cache.get((field, label)):
            revision = cached_mask.revision
            mask = np.unpackbits(cached_mask.packed_bits, count=len(self)).view(bool)
        else:
            revision = 0
            mask = np.zeros(len(self), bool)
        if revision != self.revision:
            is_cache_older = revision < self.revision
            rows = np.flatnonzero(self._row_revisions > (revision if is_cache_older else 0))
            entries = self._entries
            column = RecipeAttributes._fields.index(field)
            mask[rows] = [label in entries[row].attributes[column] for row in rows.tolist()]  # type: ignore[operator]
            if is_cache_older and len(mask):  # np.unpackbits does not zero-fill from an empty array
                self._mask_cache[field, label] = _CachedMask(self.revision, np.packbits(mask))
        return mask

    async def precompute_masks(self, field: LabelField, names: Iterable[str]) -> None:
        """Cache the masks of `names`, yielding to the event loop after each one that scans the whole table.

        This saves no CPU time, but lets other requests run. For 20 new names at 100,000 recipes, the event loop's
        longest stall is 50 ms, against 650 ms without it.
        """
        for name in names:
            if (field, encode_labels([name])) not in self._mask_cache:
                self.get_label_mask(field, name)
                await asyncio.sleep(0)

    def list_labels(self, field: LabelField, row: int) -> list[str]:
        return decode_labels(getattr(self._entries[row].attributes, field))

    def list_food_names(self) -> list[list[str]]:
        """Return the canonical ingredient names of every recipe."""
        return [decode_labels(entry.attributes.foods) for entry in self._entries]

    def list_non_staple_foods(self, row: int) -> list[str]:
        staples = self.list_labels("staples", row)
        return [food for food in self.list_labels("foods", row) if food not in staples]

    def find_course(self, row: int) -> str | None:
        """Return the recipe's standard course if it has one, and otherwise the catalog's own name for it."""
        courses = self.list_labels("courses", row)
        return courses[-1] if courses else None

    def get_cuisine(self, row: int) -> str | None:
        """Return the cuisine in the catalog's own spelling."""
        return self._entries[row].attributes.cuisine

    def get_title(self, row: int) -> str:
        return self._entries[row].attributes.title

    def get_nutrient_amounts(self, nutrient: str) -> Floats:
        return self.nutrition[:, NUTRIENTS.index(nutrient)]

    def find_active_row(self, recipe_id: str) -> int | None:
        row = self.rows_by_id.get(recipe_id)
        return row if row is not None and self.is_active[row] else None

    def find_rows(self, recipe_ids: Iterable[str]) -> list[int]:
        """Return the rows of `recipe_ids`, including deleted recipes and skipping unknown ids."""
        return [self.rows_by_id[recipe_id] for recipe_id in recipe_ids if recipe_id in self.rows_by_id]

    def build_row_mask(self, rows: Sequence[int] | NDArray[np.integer]) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[rows] = True
        return mask

    def build_id_mask(self, recipe_ids: Iterable[str]) -> Mask:
        return self.build_row_mask(self.find_rows(recipe_ids))

    def build_card(self, row: int, origin: str, hide_flagged_photo: bool = False) -> Card:
        """With `hide_flagged_photo`, a drawing replaces a photo that was flagged as not showing the dish."""
        entry = self._entries[row]
        return entry.attributes.to_card(origin, None if hide_flagged_photo and entry.photo_flagged else entry.photo)

    def _list_changed_fields(self, entries: Sequence[CatalogEntry]) -> Sequence[str]:
        if any(entry.row >= len(self) or entry.deleted != self._entries[entry.row].deleted for entry in entries):
            return RecipeAttributes._fields
        pairs = [(self._entries[entry.row].attributes, entry.attributes) for entry in entries]
        return [
            field
            for index, field in enumerate(RecipeAttributes._fields)
            if any(old[index] != new[index] for old, new in pairs)
        ]
