"""Adds the restrictions of a recipe's sub-recipes to its own analysis."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from plateclick_client.schemas.diet import ALLERGENS, DIETS
from plateclick_recipes.analysis.analyzer import RecipeAnalysis, RecipeAnalyzer
from plateclick_recipes.analysis.assessment import add_overruling_warnings
from plateclick_recipes.analysis.evidence import REVIEW_FIELD
from plateclick_recipes.analysis.kosher import KOSHER, MEAT, apply_kosher_rule
from plateclick_recipes.analysis.references import find_references
from plateclick_recipes.analysis.statements.prefilter import may_have_statement
from plateclick_recipes.ingredients import Taxonomy, tokenize
from plateclick_recipes.ingredients.parser.line_parser import parse_line

type Fields = Mapping[str, Any]
type FieldsByName = Mapping[str, Sequence[Fields]]
"""The fields of the recipes in the catalog that match each referenced name."""


def analyze_with_sub_recipes(analyzer: RecipeAnalyzer, fields: Fields, fields_by_name: FieldsByName) -> RecipeAnalysis:
    """Analyze `fields`. A sub-recipe that is missing or incomplete makes the ingredient list incomplete.

    A review of the recipe then completes it as usual, but never overrides what a sub-recipe contains.
    """
    references = find_references(analyzer.taxonomy, fields)
    if not references:
        return analyzer.analyze_recipe(fields)
    own_fields = _remove_resolved_names(analyzer.taxonomy, fields, fields_by_name)
    analysis = analyzer.analyze_recipe(own_fields)
    allergens = {allergen: list(causes) for allergen, causes in analysis.assessment.allergens.items()}
    ruled_out = {diet: list(causes) for diet, causes in analysis.assessment.ruled_out.items()}
    possible_foods = analysis.assessment.possible_foods
    complete_categories = set(analysis.assessment.complete_categories)
    unresolved_causes = []

    for name, cause in references.items():
        for sub_analysis in _analyze_reachable_recipes(analyzer, name, fields_by_name):
            if sub_analysis is None:
                unresolved_causes.append(cause)
                complete_categories.clear()
                continue
            for allergen in sub_analysis.assessment.allergens:
                allergens.setdefault(allergen, []).append(cause)
            for diet in sub_analysis.assessment.ruled_out:
                ruled_out.setdefault(diet, []).append(cause)
            possible_foods |= sub_analysis.assessment.possible_foods
            complete_categories &= set(sub_analysis.assessment.complete_categories)
    if complete_categories != set(analysis.assessment.complete_categories):
        reviewed_analysis = analyzer.analyze_recipe({**own_fields, "ingredients_complete": False})
        complete_categories.update(reviewed_analysis.assessment.complete_categories)
    if KOSHER not in ((fields.get(REVIEW_FIELD) or {}).get("diets") or ()):
        ruled_out = apply_kosher_rule(allergens, has_meat=MEAT in possible_foods) | ruled_out

    unknown_lines = tuple(dict.fromkeys([*analysis.ingredient_analysis.unknown_lines, *unresolved_causes]))
    assessment = replace(
        analysis.assessment,
        allergens={name: list(dict.fromkeys(allergens[name])) for name in ALLERGENS if name in allergens},
        ruled_out={name: list(dict.fromkeys(ruled_out[name])) for name in DIETS if name in ruled_out},
        possible_foods=possible_foods,
        complete_categories=sorted(complete_categories),
    )
    if fields.get(REVIEW_FIELD):
        add_overruling_warnings(assessment, fields, {})
    ingredient_analysis = replace(analysis.ingredient_analysis, unknown_lines=unknown_lines)
    return replace(analysis, ingredient_analysis=ingredient_analysis, assessment=assessment)


def _analyze_reachable_recipes(
    analyzer: RecipeAnalyzer, name: str, fields_by_name: FieldsByName
) -> Iterator[RecipeAnalysis | None]:
    """Yield the analysis of each recipe that `name` leads to, without its sub-recipes, or None for a missing one."""
    names = [name]
    for current_name in names:
        if not fields_by_name.get(current_name):
            yield None
        for fields in fields_by_name.get(current_name, ()):
            yield analyzer.analyze_recipe(_remove_resolved_names(analyzer.taxonomy, fields, fields_by_name))
            names += [nested for nested in find_references(analyzer.taxonomy, fields) if nested not in names]


def _remove_resolved_names(taxonomy: Taxonomy, fields: Fields, fields_by_name: FieldsByName) -> Fields:
    """Return `fields` without the unknown words that name a sub-recipe, as in "2 tbsp Nonna's sugo".

    A line that may have a warning or a denial stays as it is.
    """
    name_words = {
        word
        for name in find_references(taxonomy, fields)
        for sub_fields in fields_by_name.get(name, ())
        for word in tokenize(f"{name} {sub_fields['title']} recipe md")
    }
    lines = []
    for line in fields.get("ingredients", ()):
        parsed_line = parse_line(taxonomy, line)
        unknown_words = {word for phrase in parsed_line.unknown_words for word in phrase.split()}
        if not unknown_words or not unknown_words <= name_words or may_have_statement(taxonomy, line, is_title=False):
            lines.append(line)
        else:
            lines += [mention.phrase for mention in parsed_line.mentions if mention.phrase not in unknown_words]
    return {**fields, "ingredients": lines}
