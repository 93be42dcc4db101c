"""Converts a stored recipe to its API models."""

from collections.abc import Mapping
from typing import Any

from plateclick_client.schemas.allergen_codes import CODE_SCHEMES
from plateclick_client.schemas.diet import ALLERGENS, DIETS, RecipeWarningCode
from plateclick_client.schemas.recipes import ExportedRecipe, Recipe
from plateclick_common.web.auth import Caller
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.analysis.assessment import DietaryAssessment
from plateclick_recipes.analysis.evidence import NOTES_FIELD, Dismissal, split_cause
from plateclick_recipes.analysis.explanation import list_dismissals, list_findings
from plateclick_recipes.analysis.kosher import MEAT, apply_kosher_rule
from plateclick_recipes.analysis.method_analysis import MAX_ANALYZED_CHARACTERS
from plateclick_recipes.analysis.stated_foods import merge_compositions
from plateclick_recipes.catalog.records import RecipeRecord
from plateclick_recipes.ingredients import Taxonomy

_WARNING_TEXTS: dict[RecipeWarningCode, str] = {
    "unread_codes": "There are allergen codes in `{field}` whose meaning is unknown, so the recipe is withheld from "
    f"users with restrictions. Set `allergen_codes` to a legend, or to one of {', '.join(CODE_SCHEMES)}.",
    "unknown_allergen": "An allergen list in `{field}` has a name that is not an allergen. A known food counts for "
    "avoid lists; any other name withholds the recipe from users with restrictions.",
    "unknown_food": "A name in the review's `free_from` is not a known food, so it has no effect.",
    "menu_description": "The recipe has a price but few or no amounts, so `ingredients` counts as a menu "
    "description. If the list is complete, set `ingredients_complete` to true.",
    "review_overruled": "The review is overruled on {restriction} by `{field}`.",
    "text_too_long": f"Only the first {MAX_ANALYZED_CHARACTERS:,} characters of `{{field}}` are analyzed, so the "
    "recipe is withheld from users with restrictions.",
}


def to_recipe(record: RecipeRecord, caller: Caller, encoder: str, analyzer: RecipeAnalyzer) -> Recipe:
    """Return the API model, without the notes if `caller` has a user token. `encoder` is the configured encoder."""
    card = record.to_card(caller.origin, analyzer)
    analysis = record.analyze(analyzer)
    values = record.fields | {
        "foods": analysis.ingredient_analysis.ingredients,
        "allergens": analysis.assessment.allergens,
        "allergens_complete": "allergens" in analysis.assessment.complete_categories,
        "diets": analysis.assessment.diets,
        "ruled_out": analysis.assessment.ruled_out,
        "findings": [
            finding._asdict() | {"words": finding.words or None} for finding in list_findings(record.fields, analysis)
        ],
        "dismissed_mentions": [
            _describe_dismissal(analyzer.taxonomy, dismissal, analysis.assessment)
            for dismissal in list_dismissals(analyzer.taxonomy, record.fields, analysis)
        ],
        "warnings": [
            warning._asdict()
            | {"words": warning.words or None, "text": _WARNING_TEXTS[warning.code].format_map(warning._asdict())}
            for warning in analysis.warnings
        ],
        "unknown_lines": analysis.ingredient_analysis.unknown_lines,
        "derived_course": analysis.course,
        "traits": analysis.traits,
    }
    return Recipe(
        **(values if caller.user_id is None else _redact_notes(values)),
        id=record.id,
        image=record.photo_url,
        image_url=card.image_url,
        has_photo=card.has_photo,
        photo_error=record.photo_error,
        photo_flag=record.photo_flag,
        embedded=record.embedded_with == encoder,
    )


def to_exported_recipe(record: RecipeRecord) -> ExportedRecipe:
    return ExportedRecipe(
        **record.fields,
        id=record.id,
        image=record.photo_url,
        photo_hash=record.photo,
        is_completeness_stated="ingredients_complete" in record.fields,
    )


def _describe_dismissal(taxonomy: Taxonomy, dismissal: Dismissal, assessment: DietaryAssessment) -> dict[str, Any]:
    """Return the values of a DismissedMention. Its lists are empty if `dismissal` names no food, but a diet."""
    foods = [dismissal.food] if dismissal.food in taxonomy.foods.by_name else []
    composition = merge_compositions(map(taxonomy.foods.get_composition, foods))
    ruled_out = set(composition.ruled_out_diets)
    if MEAT in composition.foods or "milk" in composition.allergens:
        allergens = dict.fromkeys([*assessment.allergens, *composition.allergens], ())
        ruled_out.update(apply_kosher_rule(allergens, has_meat=MEAT in assessment.possible_foods | composition.foods))
    return dismissal._asdict() | {
        "allergens": [allergen for allergen in ALLERGENS if allergen in composition.allergens],
        "ruled_out": [diet for diet in DIETS if diet in ruled_out],
        "foods": sorted(composition.possible_foods),
    }


def _redact_notes(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `values` of a Recipe without its notes, and without every quotation from them."""

    def redact_causes(causes: list[str]) -> list[str]:
        return list(
            dict.fromkeys(NOTES_FIELD if split_cause(values, cause)[0] == NOTES_FIELD else cause for cause in causes)
        )

    redacted_values = {**values, NOTES_FIELD: [], "unknown_lines": redact_causes(values["unknown_lines"])}
    for name in ("allergens", "ruled_out"):
        redacted_values[name] = {restriction: redact_causes(causes) for restriction, causes in values[name].items()}
    for name in ("findings", "warnings"):
        redacted_values[name] = [
            item | {"words": None} if item["field"] == NOTES_FIELD else item for item in values[name]
        ]
    redacted_values["dismissed_mentions"] = [
        dismissal for dismissal in values["dismissed_mentions"] if dismissal["field"] != NOTES_FIELD
    ]
    return redacted_values
