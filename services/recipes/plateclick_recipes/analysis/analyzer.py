"""The recipe analyzer, which derives every stored attribute from a recipe's fields under one taxonomy."""

import importlib.metadata
import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from plateclick_client.schemas import allergen_codes
from plateclick_common.messages.catalog import RecipeAttributes, encode_labels
from plateclick_recipes import drawings
from plateclick_recipes.analysis.assessment import DietaryAssessment, assess_restrictions
from plateclick_recipes.analysis.courses import infer_course, parse_course_label
from plateclick_recipes.analysis.evidence import METHOD_FIELD, AnalysisWarning, TextEvidence
from plateclick_recipes.analysis.ingredient_analysis import IngredientAnalysis, analyze_ingredients
from plateclick_recipes.analysis.nutrition import normalize_nutrition
from plateclick_recipes.analysis.text_analysis import TextAnalyzer
from plateclick_recipes.analysis.traits import find_traits
from plateclick_recipes.ingredients import Taxonomy, normalize_text
from plateclick_recipes.ingredients.parser.line_parser import parse_line
from plateclick_recipes.ingredients.versioning import compute_version, list_package_files

VERSIONED_FILES = (
    *list_package_files(Path(__file__).parent),
    *list_package_files(Path(drawings.__file__).parent),
    Path(inspect.getfile(RecipeAttributes)),
    Path(allergen_codes.__file__),
)
"""The files that affect stored attributes, besides the taxonomy's: the drawing's name and the label encoding too."""
MAX_EMBEDDED_INGREDIENTS = 10


@dataclass(frozen=True)
class RecipeAnalysis:
    ingredient_analysis: IngredientAnalysis
    evidence: TextEvidence
    assessment: DietaryAssessment
    families: frozenset[str]
    """The ingredients and their ancestors."""
    course: str | None
    traits: list[str]

    @property
    def warnings(self) -> tuple[AnalysisWarning, ...]:
        return tuple(self.assessment.warnings)


class RecipeAnalyzer:
    """`version` is stored with each recipe. A recipe that has another version is analyzed again."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        versions = importlib.metadata.version("plateclick"), taxonomy.version
        self.version = compute_version([*map(str.encode, versions), *map(Path.read_bytes, VERSIONED_FILES)])

    def analyze_recipe(self, fields: Mapping[str, Any]) -> RecipeAnalysis:
        taxonomy = self.taxonomy
        title = fields["title"]
        text_analyzer = TextAnalyzer(taxonomy, fields)
        evidence = text_analyzer.evidence
        text_analyzer.read_parsed_fields()
        analysis = _analyze_cleaned_ingredients(taxonomy, fields, evidence.cleaned_texts)
        families = taxonomy.foods.expand_ancestors(analysis.ingredients)
        text_analyzer.read_other_fields(families)
        if evidence.unknown_lines:
            unknown_lines = tuple(dict.fromkeys([*analysis.unknown_lines, *evidence.unknown_lines]))
            analysis = replace(analysis, unknown_lines=unknown_lines, is_complete=False)
        course = parse_course_label(fields.get("course") or "") or infer_course(taxonomy, title, analysis.ingredients)
        assessment = assess_restrictions(taxonomy, fields, analysis, evidence)
        return RecipeAnalysis(analysis, evidence, assessment, families, course, find_traits(title, families, course))

    def build_attributes(self, recipe_id: str, fields: Mapping[str, Any], analysis: RecipeAnalysis) -> RecipeAttributes:
        """Serialize `fields` and their `analysis` to the form that is stored and replicated to the learner."""
        title = fields["title"]
        course = fields.get("course")
        cuisine = fields.get("cuisine")
        ingredients = analysis.ingredient_analysis.ingredients
        assessment = analysis.assessment
        return RecipeAttributes(
            id=recipe_id,
            title=title,
            drawing=drawings.build_drawing_name(title, fields.get("ingredients", []), course),
            course=course or analysis.course,
            cuisine=cuisine,
            total_minutes=fields.get("total_minutes"),
            nutrition=normalize_nutrition(fields.get("nutrition", {})),
            menus=encode_labels(fields.get("menus", [])),
            tags=encode_labels(fields.get("tags", [])),
            courses=encode_labels(filter(None, (course, analysis.course))),
            cuisines=encode_labels([cuisine] if cuisine else []),
            traits=encode_labels(analysis.traits),
            foods=encode_labels(ingredients),
            staples=encode_labels(filter(self.taxonomy.is_staple, ingredients)),
            families=encode_labels(sorted(analysis.families)),
            contains=encode_labels(sorted(assessment.possible_foods)),
            violated_restrictions=encode_labels([*assessment.allergens, *assessment.ruled_out]),
            complete_categories=encode_labels(assessment.complete_categories),
        )

    def build_embedding_text(self, fields: Mapping[str, Any], analysis: RecipeAnalysis) -> str:
        """Return the text encoder's input. It is truncated at 64 tokens, so the most informative words come first."""
        foods = [food for food in analysis.ingredient_analysis.ingredients if not self.taxonomy.is_staple(food)]
        sentences = fields["title"], fields.get("cuisine"), ", ".join(foods[:MAX_EMBEDDED_INGREDIENTS])
        return ". ".join(filter(None, sentences))

    def find_unknown_words(self, analysis: RecipeAnalysis) -> dict[str, str]:
        """Map the unknown words of each unknown line, joined by spaces, to that line."""
        lines = analysis.ingredient_analysis.unknown_lines
        return {" ".join(parse_line(self.taxonomy, line).unknown_words): line for line in lines}


def _analyze_cleaned_ingredients(
    taxonomy: Taxonomy, fields: Mapping[str, Any], cleaned_texts: Mapping[str, str]
) -> IngredientAnalysis:
    """Analyze the title and the lines as `cleaned_texts` replaces them. The result quotes them as written."""
    texts = [fields["title"], *fields.get("ingredients", [])]
    title, *lines = [cleaned_texts.get(text, text) for text in texts] if cleaned_texts else texts
    is_list_complete = fields.get("ingredients_complete")
    analysis = analyze_ingredients(
        taxonomy, title, lines, fields.get(METHOD_FIELD, []), is_list_complete=is_list_complete
    )
    if not cleaned_texts:
        return analysis
    original_texts = {cleaned_text: text for text, cleaned_text in cleaned_texts.items()}

    def restore_texts(causes: Iterable[str]) -> tuple[str, ...]:
        return tuple(original_texts.get(cause, cause) for cause in causes)

    return replace(
        analysis,
        allergens={allergen: restore_texts(causes) for allergen, causes in analysis.allergens.items()},
        ruled_out={diet: restore_texts(causes) for diet, causes in analysis.ruled_out.items()},
        unknown_lines=restore_texts(analysis.unknown_lines),
    )


def build_search_text(fields: Mapping[str, Any], analysis: RecipeAnalysis) -> str:
    """Return the normalized text for keyword search, which includes the canonical names of the ingredients."""
    texts = [fields["title"], fields.get("cuisine") or "", *fields.get("tags", []), *fields.get("ingredients", [])]
    texts += filter(None, [fields.get("description")])
    return normalize_text("\n".join([*texts, *analysis.ingredient_analysis.ingredients]))
