"""Matches imported entries to stored recipes by title and menu."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from msgspec import UNSET, structs

from plateclick_client.schemas.recipes import MAX_NOTE_COUNT
from plateclick_recipes.analysis.assessment import get_stated_allergens
from plateclick_recipes.imports.parsing.aliases import find_mentioned_allergens, normalize_name
from plateclick_recipes.imports.parsing.coded_names import ALLERGEN_CODE
from plateclick_recipes.imports.parsing.entries import ParsedEntry, ParsedEvents, ParsedRecipe, get_dependency_rank
from plateclick_recipes.imports.parsing.recipe_ids import RecipeIdGenerator, is_content_id
from plateclick_recipes.imports.pipeline.note_merging import ADDED_NOTE_PREFIX, append_notes

_CODE_LIST = re.compile(rf"\({ALLERGEN_CODE}(?:, ?{ALLERGEN_CODE}){{1,30}}\)")
"""A single code is not matched, because "Burger (V)" may be another dish than "Burger"."""


def is_on_menu(menu: str, menus: Iterable[str] | None) -> bool:
    return menu.casefold() in map(str.casefold, menus or ())


class RecipeLookup:
    """Finds the stored recipe that a photo, a row of an allergen matrix or a price list, or an event refers to."""

    def __init__(self, rows: Iterable[Any], menu: str | None) -> None:
        """Index `rows` of (id, title, menus, first ingredient). With a `menu`, only its recipes are found by title."""
        self._recipe_ids: set[str] = set()
        self._ids_by_title: dict[str, list[str]] = {}
        self._ids_by_uncoded_title: dict[str, list[str]] = {}
        self._ids_with_ingredients: set[str] = set()
        for recipe_id, title, menus, first_ingredient in rows:
            self._recipe_ids.add(recipe_id)
            if first_ingredient:
                self._ids_with_ingredients.add(recipe_id)
            if menu is None or is_on_menu(menu, menus):
                self._ids_by_title.setdefault(_to_title_key(title), []).append(recipe_id)
                if (uncoded_title := _CODE_LIST.sub("", title)) != title:
                    self._ids_by_uncoded_title.setdefault(_to_title_key(uncoded_title), []).append(recipe_id)

    def resolve_references(self, entry: ParsedEntry) -> None:
        """Replace the references in `entry` with stored recipe ids. Raise ValueError if a title is ambiguous."""
        if isinstance(entry, ParsedEvents):
            for event in entry.events:
                id_or_title = event["recipe_id"]
                event["recipe_id"] = self._find_recipe_id([id_or_title], id_or_title) or id_or_title
        elif isinstance(entry, ParsedRecipe) and get_dependency_rank(entry) and is_content_id(entry.recipe_id):
            self._resolve_partial_recipe(entry)

    def _resolve_partial_recipe(self, recipe: ParsedRecipe) -> None:
        title = str(recipe.fields.title)
        full_recipe_ids = [recipe_id for recipe_id in self._list_ids(title) if recipe_id in self._ids_with_ingredients]
        if recipe.recipe_id in self._recipe_ids:  # The row was imported before the recipe that it describes.
            is_stub = recipe.recipe_id not in self._ids_with_ingredients
            recipe.same_title_ids = full_recipe_ids if is_stub and len(full_recipe_ids) == 1 else ()
        elif recipe.is_patch:
            recipe.fields.id = (
                self._find_recipe_id([PurePosixPath(recipe.photo_path or "").stem], title) or recipe.recipe_id
            )
        elif len(full_recipe_ids) == 1 and not recipe.fields.instructions:
            [recipe.fields.id] = full_recipe_ids
            recipe.is_patch = True
            recipe.replaces_declared_allergens = False
        elif full_recipe_ids:
            recipe.warnings.append("a recipe with ingredients has the same title, and was not updated; use its id")

    def _list_ids(self, title: str) -> list[str]:
        title_key = _to_title_key(title)
        return [*self._ids_by_title.get(title_key, ()), *self._ids_by_uncoded_title.get(title_key, ())]

    def _find_recipe_id(self, candidate_ids: Iterable[str], title: str) -> str | None:
        for recipe_id in candidate_ids:
            if recipe_id in self._recipe_ids:
                return recipe_id
        matching_ids = self._ids_by_title.get(_to_title_key(title)) or self._list_ids(title)
        if len(matching_ids) > 1:
            raise ValueError(f"{len(matching_ids)} recipes have the title {title[:80]!r}; use an id, or set `menu`")
        return next(iter(matching_ids), None)


class SameTitleAllergenIndex:
    """Carries stated allergens, and the notes that may state them, over to a new recipe with the same title.

    A row without an id gets a new content-based id when it is edited, and a recipe that is imported after its allergen
    matrix row gets another id than that row. In both cases the stated allergens would otherwise be lost.
    """

    def __init__(self, rows: Iterable[Any], menu: str | None) -> None:
        self._id_generator = RecipeIdGenerator(menu)
        self._rows_by_title: dict[str, list[Any]] = {}
        for row in rows:
            if menu is None or not row.menus or is_on_menu(menu, row.menus):
                self._rows_by_title.setdefault(_to_title_key(row.title), []).append(row)

    def restore_legacy_id(self, recipe: ParsedRecipe) -> None:
        """Give a recipe that has only a title and notes the id under which an earlier release stored it.

        That release declared the allergens that the notes warn about, and such a recipe's id hashes the declared ones.
        """
        fields = recipe.fields
        if not self._rows_by_title or recipe.is_patch or fields.ingredients or fields.instructions:
            return
        rows = self._rows_by_title.get(_to_title_key(str(fields.title)), [])
        if not is_content_id(recipe.recipe_id) or any(row.id == recipe.recipe_id for row in rows):
            return
        listed_allergens = set(fields.declared_allergens or ())
        possible_allergens = listed_allergens.union(find_mentioned_allergens(f"{fields.notes} {fields.tags}"))
        for row in rows:
            for count in range(1, len(row.declared_allergens or ()) + 1):
                allergens = row.declared_allergens[:count]
                legacy_fields = structs.replace(fields, declared_allergens=allergens)
                is_possible = listed_allergens <= set(allergens) <= possible_allergens
                if is_possible and self._id_generator.generate_id(replace(recipe, fields=legacy_fields)) == row.id:
                    recipe.fields = structs.replace(legacy_fields, id=row.id)
                    return

    def apply_to(self, recipe: ParsedRecipe) -> None:
        """Add the allergens and notes of stored recipes with the same title, unless `recipe` states its allergens."""
        fields = recipe.fields
        if not self._rows_by_title or recipe.is_patch or fields.declared_allergens is not UNSET or fields.review:
            return
        for row in self._rows_by_title.get(_to_title_key(str(fields.title)), []):
            if allergens := get_stated_allergens(row._asdict()):
                fields.declared_allergens = list(dict.fromkeys([*(fields.declared_allergens or ()), *allergens]))
            own_notes = fields.notes or []
            # The other notes of a recipe with ingredients are about those ingredients.
            notes = [
                note
                for note in row.notes or ()
                if (note.startswith(ADDED_NOTE_PREFIX) or not row.first_ingredient) and note not in own_notes
            ]
            if notes:
                fields.notes = append_notes(own_notes, notes)[:MAX_NOTE_COUNT]
                fields.allergen_codes = fields.allergen_codes or row.allergen_codes or UNSET
            if allergens or notes:
                recipe.warnings.append(f"{row.id} has the same title, so its stated allergens and notes were added")


def _to_title_key(title: str) -> str:
    return normalize_name(title) or title
