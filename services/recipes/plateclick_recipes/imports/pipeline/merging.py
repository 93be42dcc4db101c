"""Merges an imported recipe into the record that is stored under its id. The functions are pure."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from plateclick_client.schemas.diet import DietName
from plateclick_client.schemas.recipes import MAX_NOTE_COUNT
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.analysis.assessment import get_stated_allergens
from plateclick_recipes.analysis.evidence import DECLARED_ALLERGENS_FIELD, REVIEW_FIELD
from plateclick_recipes.analysis.reviews import expand_implied_diets
from plateclick_recipes.catalog.records import RecipeRecord, RecipeUpsert, is_reviewed_prose_changed
from plateclick_recipes.catalog.repository import RecipeUpdate
from plateclick_recipes.imports.parsing.aliases import normalize_name
from plateclick_recipes.imports.parsing.entries import ParsedRecipe
from plateclick_recipes.imports.parsing.recipe_ids import is_content_id
from plateclick_recipes.imports.pipeline.matching import is_on_menu
from plateclick_recipes.imports.pipeline.note_merging import (
    NOTE_NAME_BY_FIELD,
    append_notes,
    apply_note_limit,
    convert_to_notes,
    replace_notes,
)


def merge_recipe(
    recipe: ParsedRecipe, upsert: RecipeUpsert, photo_hash: str | None, menu: str | None, stored: RecipeRecord | None
) -> RecipeRecord:
    """Return the record to store. `upsert` is the validated form of `recipe`, and `menu` is the import's option."""
    stored_fields = stored.fields if stored and not stored.deleted else {}
    new_fields = upsert.record.fields
    if DECLARED_ALLERGENS_FIELD in upsert.provided_fields and not recipe.replaces_declared_allergens:
        upsert = replace(upsert, provided_fields=upsert.provided_fields - {DECLARED_ALLERGENS_FIELD})
    is_partial = _is_partial_update(recipe, new_fields, stored_fields)
    if stored or recipe.is_patch:
        upsert = _merge_text_fields(recipe, upsert, stored.fields if stored else {}, is_partial)
    overrides = _get_preserved_fields(upsert, stored_fields) if is_partial and stored_fields else {}
    if menu and stored_fields.get("menus"):
        overrides["menus"] = _merge_menus(stored_fields["menus"], new_fields["menus"])
    merged = upsert.apply_to(stored, overrides)
    merged = _extend_declared_allergens(merged, new_fields.get(DECLARED_ALLERGENS_FIELD, []), upsert.analyzer)
    if not recipe.replaces_notes or len(merged.fields.get("notes", ())) > MAX_NOTE_COUNT:
        merged = apply_note_limit(merged, upsert.analyzer)
    if photo_hash is None:
        return merged
    # An export names each photo by its storage hash, which differs from the hash of the exported file's content.
    is_exported_photo = PurePosixPath(recipe.photo_path or "").stem == merged.photo
    return merged.with_photo(merged.photo if is_exported_photo else photo_hash, upsert.image)


def merge_duplicate(
    duplicate: RecipeUpsert, earlier_update: RecipeUpdate | None, stored: RecipeRecord | None
) -> RecipeRecord | None:
    """Apply `earlier_update`, and add the menus, allergens, diet restrictions and text of a later row for the recipe.

    The later row may describe one component of the recipe, so its allergens apply to the whole.
    """
    record = earlier_update(stored) if earlier_update else stored
    if record is None or record.deleted:
        return record
    fields = dict(record.fields)
    duplicate_fields = duplicate.record.fields
    if menus := _merge_menus(fields.get("menus", []), duplicate_fields.get("menus", [])):
        fields["menus"] = menus
    stored_notes = fields.get("notes", [])
    new_notes = [note for note in duplicate_fields.get("notes", []) if note not in stored_notes]
    if notes := append_notes(
        stored_notes, [*new_notes, *convert_to_notes(duplicate_fields, fields, NOTE_NAME_BY_FIELD)]
    ):
        fields["notes"] = notes
    diets = _get_reviewed_diets(fields)
    duplicate_diets = _get_reviewed_diets(duplicate_fields)
    if diets and duplicate_diets is not None:
        common_diets = expand_implied_diets(diets) & expand_implied_diets(duplicate_diets)
        if common_diets != expand_implied_diets(diets):
            fields[REVIEW_FIELD] = fields[REVIEW_FIELD] | {"diets": sorted(common_diets)}
    if fields != record.fields:
        record = apply_note_limit(replace(record, fields=fields).with_analysis(duplicate.analyzer), duplicate.analyzer)
    stated_allergens = get_stated_allergens(fields)
    new_allergens = [
        allergen for allergen in get_stated_allergens(duplicate_fields) if allergen not in stated_allergens
    ]
    return _extend_declared_allergens(record, new_allergens, duplicate.analyzer)


def remove_from_menu(menu: str, analyzer: RecipeAnalyzer, stored: RecipeRecord | None) -> RecipeRecord | None:
    """Remove `menu`. A recipe with a content-based id and no other menu is a superseded version, and is deleted."""
    if stored is None or stored.deleted:
        return None
    other_menus = [name for name in stored.fields.get("menus", []) if not is_on_menu(name, [menu])]
    if is_content_id(stored.id) and not other_menus:
        return stored.to_tombstone(analyzer)
    return stored.with_field("menus", other_menus or None, analyzer)


def _has_complete_ingredients(fields: dict[str, Any]) -> bool:
    return bool(fields.get("ingredients") and fields.get("ingredients_complete", True))


def _has_same_title(fields: dict[str, Any], other_fields: dict[str, Any]) -> bool:
    return normalize_name(fields["title"]) == normalize_name(other_fields["title"])


def _is_partial_update(recipe: ParsedRecipe, new_fields: dict[str, Any], stored_fields: dict[str, Any]) -> bool:
    """Return whether `recipe` only extends the stored one, as a photo, a matrix row or a price list's row does."""
    return recipe.is_patch or (
        recipe.lacks_ingredient_column and "ingredients" in stored_fields and _has_same_title(stored_fields, new_fields)
    )


def _merge_text_fields(
    recipe: ParsedRecipe, upsert: RecipeUpsert, stored_fields: dict[str, Any], is_partial: bool
) -> RecipeUpsert:
    """Return `upsert` with the notes, description, price and `ingredients_complete` that the result should have."""
    fields = dict(upsert.record.fields)
    provided_fields = upsert.provided_fields
    stored_notes = stored_fields.get("notes", [])
    notes = fields.get("notes", [])
    if is_partial:
        if "description" in stored_fields:
            notes = [*notes, *convert_to_notes(fields, stored_fields, ["description"])]
            fields["description"] = stored_fields["description"]
        notes = append_notes(stored_notes, notes)
        if fields.get("ingredients_complete") is False and _has_complete_ingredients(stored_fields):
            del fields["ingredients_complete"]
    elif stored_notes:
        notes = replace_notes(stored_notes, notes, recipe)
    if notes or stored_notes:
        provided_fields |= {"notes"}
    if notes:
        fields["notes"] = notes
    for name in ("description", "price"):
        if name in stored_fields and name not in provided_fields and _has_same_title(stored_fields, fields):
            fields[name] = stored_fields[name]
    if recipe.has_parsed_ingredients and stored_fields.get("ingredients_complete") is False:
        provided_fields |= {"ingredients_complete"}
    if fields != upsert.record.fields:
        upsert = replace(upsert, record=replace(upsert.record, fields=fields, analyzer_version=""))
    return upsert if provided_fields is upsert.provided_fields else replace(upsert, provided_fields=provided_fields)


def _get_preserved_fields(upsert: RecipeUpsert, stored_fields: dict[str, Any]) -> dict[str, Any]:
    """Return the stored fields that a partial update must not change."""
    new_fields = upsert.record.fields
    has_complete_ingredients = _has_complete_ingredients(stored_fields)
    protected_names = {"title", "ingredients", "ingredients_complete"} if has_complete_ingredients else {"title"}
    preserved = {
        name: value
        for name, value in stored_fields.items()
        if name in protected_names or name not in upsert.provided_fields
    }
    if is_reviewed_prose_changed(stored_fields, new_fields | preserved):
        # The upsert then clears the review, and adds its allergens to the stored declared allergens.
        return {
            name: value for name, value in preserved.items() if name not in (REVIEW_FIELD, DECLARED_ALLERGENS_FIELD)
        }
    stored_diets = _get_reviewed_diets(stored_fields)
    if REVIEW_FIELD in new_fields and _get_reviewed_diets(new_fields) is None and stored_diets is not None:
        preserved[REVIEW_FIELD] = new_fields[REVIEW_FIELD] | {"diets": stored_diets}
    return preserved


def _get_reviewed_diets(fields: dict[str, Any]) -> list[DietName] | None:
    diets: list[DietName] | None = fields.get(REVIEW_FIELD, {}).get("diets")
    return diets


def _extend_declared_allergens(record: RecipeRecord, allergens: list[str], analyzer: RecipeAnalyzer) -> RecipeRecord:
    declared = record.fields.get(DECLARED_ALLERGENS_FIELD, [])
    additions = [allergen for allergen in allergens if allergen not in declared]
    return record.with_field(DECLARED_ALLERGENS_FIELD, [*declared, *additions], analyzer) if additions else record


def _merge_menus(menus: list[str], new_menus: list[str]) -> list[str]:
    return [*menus, *(menu for menu in new_menus if not is_on_menu(menu, menus))]
