"""Combines the foods and statements in a recipe's texts with the operator's declared allergens and review."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from plateclick_client.schemas.diet import ALLERGENS, DIETS, AllergenName, DietName
from plateclick_common.messages.catalog import REVIEWED_FOOD_PREFIX
from plateclick_recipes.analysis.evidence import (
    DECLARED_ALLERGENS_FIELD,
    INGREDIENTS_FIELD,
    REVIEW_FIELD,
    TITLE_FIELD,
    AnalysisWarning,
    TextEvidence,
    split_cause,
)
from plateclick_recipes.analysis.ingredient_analysis import IngredientAnalysis
from plateclick_recipes.analysis.kosher import KOSHER, MEAT, apply_kosher_rule
from plateclick_recipes.analysis.menu_descriptions import is_priced_summary
from plateclick_recipes.analysis.reviews import (
    CertainContents,
    expand_implied_diets,
    find_certain_contents,
    find_vouched_foods,
)
from plateclick_recipes.analysis.stated_foods import build_stated_composition
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.taxonomy.allergens import expand_implied_allergens, find_ruled_out_diets


@dataclass
class DietaryAssessment:
    allergens: dict[AllergenName, list[str]]
    """Each allergen, with its causes: lines, the title, `field: sentence`, or the name of a field."""
    ruled_out: dict[DietName, list[str]]
    """Each diet that the recipe violates, with its causes."""
    possible_foods: frozenset[str]
    """Every food and family that is or may be in the recipe. A user's avoided foods are matched against this set."""
    complete_categories: list[str]
    """Which of "allergens", "diets" and "foods" are fully known, and "food:NAME" for each that a review rules out."""
    warnings: list[AnalysisWarning]
    overridden_causes: dict[str, str] = field(default_factory=dict)
    """Each allergen and ruled-out diet that the review has removed, with its first cause."""

    @property
    def diets(self) -> list[DietName]:
        return [diet for diet in DIETS if diet not in self.ruled_out] if "diets" in self.complete_categories else []


def assess_restrictions(
    taxonomy: Taxonomy, fields: Mapping[str, Any], analysis: IngredientAnalysis, evidence: TextEvidence
) -> DietaryAssessment:
    """Combine `analysis` and `evidence`, and apply the review and the declared allergens in the recipe's `fields`."""
    assessment = _merge_evidence(analysis, evidence)
    is_summary = is_priced_summary(taxonomy, fields)
    if is_summary:
        assessment.complete_categories.clear()
        assessment.warnings.append(AnalysisWarning("menu_description", INGREDIENTS_FIELD, ""))

    review = fields.get(REVIEW_FIELD) or {}
    certain_contents = find_certain_contents(taxonomy, fields, analysis, evidence) if review else CertainContents()
    if review:
        _apply_review(assessment, review, certain_contents)
    elif analysis.method.causes or evidence.findings:
        _remove_secondary_causes(assessment, analysis, evidence)
    # On a label, "gluten" may mean any cereal that contains it, unless a complete list shows which one.
    is_gluten_source_known = analysis.is_complete and analysis.has_listed_gluten and not is_summary
    for field_name, stated_allergens in (
        (DECLARED_ALLERGENS_FIELD, fields.get(DECLARED_ALLERGENS_FIELD)),
        (REVIEW_FIELD, review.get("allergens")),
    ):
        if stated_allergens:
            may_be_wheat = "gluten" in stated_allergens and not is_gluten_source_known
            allergens = expand_implied_allergens([*stated_allergens, "wheat"] if may_be_wheat else stated_allergens)
            _add_stated_allergens(taxonomy, assessment, field_name, allergens, certain_contents)
    if review:
        _apply_vouched_foods(taxonomy, assessment, fields, certain_contents)

    is_kosher_approved = KOSHER in (review.get("diets") or ())
    _add_implied_diets(
        assessment, MEAT in (certain_contents.foods if is_kosher_approved else assessment.possible_foods)
    )
    if review:
        add_overruling_warnings(assessment, fields, certain_contents.restrictions)
    if not evidence.is_complete:
        assessment.complete_categories.clear()
    return assessment


def get_stated_allergens(fields: Mapping[str, Any]) -> list[str]:
    """Return the distinct allergens that the operator declared or listed in the review."""
    declared_allergens = fields.get(DECLARED_ALLERGENS_FIELD) or ()
    reviewed_allergens = (fields.get(REVIEW_FIELD) or {}).get("allergens", ())
    return list(dict.fromkeys([*declared_allergens, *reviewed_allergens]))


def _merge_evidence(analysis: IngredientAnalysis, evidence: TextEvidence) -> DietaryAssessment:
    allergens = {allergen: list(causes) for allergen, causes in analysis.allergens.items()}
    ruled_out = {diet: list(causes) for diet, causes in analysis.ruled_out.items()}
    possible_foods = analysis.possible_foods
    if findings := evidence.findings:
        for finding in findings:
            for allergen in finding.composition.allergens:
                allergens.setdefault(allergen, []).append(finding.cause)
            for diet in finding.composition.ruled_out_diets:
                ruled_out.setdefault(diet, []).append(finding.cause)
        for causes in (*allergens.values(), *ruled_out.values()):
            causes[:] = dict.fromkeys(causes)
        possible_foods = possible_foods.union(*{finding.composition.possible_foods for finding in findings})
    complete_categories = ["allergens", "diets", "foods"] if analysis.is_complete else []
    warnings = list(dict.fromkeys(evidence.warnings))
    return DietaryAssessment(allergens, ruled_out, possible_foods, complete_categories, warnings)


def _remove_secondary_causes(
    assessment: DietaryAssessment, analysis: IngredientAnalysis, evidence: TextEvidence
) -> None:
    """Keep a food in a step, a tag or a note only if it is the sole cause, since most of them repeat the list."""
    secondary_causes = {*analysis.method.causes.values(), *(finding.cause for finding in evidence.findings)}
    secondary_causes -= {
        finding.cause
        for finding in evidence.findings
        if finding.kind not in ("food", "label") or finding.field in (TITLE_FIELD, INGREDIENTS_FIELD)
    }
    for causes in (*assessment.allergens.values(), *assessment.ruled_out.values()):
        causes[:] = [cause for cause in causes if cause not in secondary_causes] or causes


def _apply_review(assessment: DietaryAssessment, review: Mapping[str, Any], certain_contents: CertainContents) -> None:
    """Remove the allergens and ruled-out diets that the review overrides, and rule out the diets that it omits."""
    confirmed_allergens = expand_implied_allergens(
        name for name in ALLERGENS if name in certain_contents.restrictions or name in review["allergens"]
    )
    for allergen in assessment.allergens.keys() - confirmed_allergens:
        assessment.overridden_causes[allergen] = assessment.allergens.pop(allergen)[0]
    reviewed_categories = ["allergens"]
    if review.get("diets") is not None:
        reviewed_categories.append("diets")
        approved_diets = expand_implied_diets(review["diets"])
        for diet in DIETS:
            if diet not in approved_diets:
                assessment.ruled_out.setdefault(diet, [REVIEW_FIELD])
            elif diet in assessment.ruled_out and diet not in certain_contents.restrictions:
                assessment.overridden_causes[diet] = assessment.ruled_out.pop(diet)[0]
    assessment.complete_categories = list(dict.fromkeys([*assessment.complete_categories, *reviewed_categories]))


def _add_stated_allergens(
    taxonomy: Taxonomy,
    assessment: DietaryAssessment,
    field_name: str,
    allergens: frozenset[AllergenName],
    certain_contents: CertainContents,
) -> None:
    """Add the `allergens` that the field `field_name` states. Their foods count for avoid lists."""
    for allergen in allergens:
        if allergen not in assessment.allergens:
            composition = build_stated_composition(taxonomy, (allergen,), "")
            assessment.possible_foods |= composition.possible_foods
            certain_contents.add_contents(field_name, (), composition.foods)
        assessment.allergens.setdefault(allergen, []).append(field_name)
    certain_contents.add_contents(field_name, allergens, ())


def _apply_vouched_foods(
    taxonomy: Taxonomy, assessment: DietaryAssessment, fields: Mapping[str, Any], certain_contents: CertainContents
) -> None:
    """Mark each food in the review's `free_from`, and its descendants, as known to be absent."""
    foods = taxonomy.foods
    for name, food in find_vouched_foods(taxonomy, fields[REVIEW_FIELD]).items():
        if food is None:
            assessment.warnings.append(AnalysisWarning("unknown_food", REVIEW_FIELD, name))
            continue
        family = [member for member, ancestors in foods.ancestors.items() if food in ancestors]
        contradicting_allergens = assessment.allergens.keys() & foods.by_name[food].allergens
        cause = certain_contents.foods.get(food) or next(
            (assessment.allergens[allergen][0] for allergen in sorted(contradicting_allergens)), None
        )
        if cause:
            assessment.possible_foods |= {food}
            assessment.warnings.append(AnalysisWarning("review_overruled", *split_cause(fields, cause), food))
        else:
            assessment.possible_foods = assessment.possible_foods.difference(family)
            assessment.complete_categories += [REVIEWED_FOOD_PREFIX + member for member in sorted(family)]


def _add_implied_diets(assessment: DietaryAssessment, has_meat: bool) -> None:
    """Rule out the diets that the allergens violate, and put both in the order of ALLERGENS and DIETS."""
    allergens = {name: assessment.allergens[name] for name in ALLERGENS if name in assessment.allergens}
    for allergen, causes in allergens.items():
        for diet in find_ruled_out_diets([allergen]):
            assessment.ruled_out.setdefault(diet, causes)
    ruled_out = apply_kosher_rule(allergens, has_meat=has_meat) | assessment.ruled_out
    assessment.allergens = allergens
    assessment.ruled_out = {diet: ruled_out[diet] for diet in DIETS if diet in ruled_out}


def add_overruling_warnings(
    assessment: DietaryAssessment, fields: Mapping[str, Any], certain_causes: Mapping[str, str]
) -> None:
    """Warn once of each allergen that the review omits, and of each ruled-out diet that it approves.

    A warning quotes the restriction's entry in `certain_causes`, or else its first cause.
    """
    review = fields[REVIEW_FIELD]
    uncontested_names = {*review["allergens"], *DIETS} - expand_implied_diets(review.get("diets") or ())
    if not uncontested_names.isdisjoint(["gluten", "wheat"]):
        uncontested_names |= {"gluten", "wheat"}
    uncontested_names |= {warning.restriction for warning in assessment.warnings}
    for restriction, causes in (*assessment.allergens.items(), *assessment.ruled_out.items()):
        assessment.overridden_causes.pop(restriction, None)
        if restriction not in uncontested_names:
            cause = certain_causes.get(restriction, causes[0])
            assessment.warnings.append(AnalysisWarning("review_overruled", *split_cause(fields, cause), restriction))
