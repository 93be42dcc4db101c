"""Explains an analysis in a response: where each restriction was found, and why each other mention does not count."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from plateclick_client.schemas.diet import ALLERGENS, DIETS, DismissalReason, FindingKind
from plateclick_recipes.analysis.analyzer import RecipeAnalysis
from plateclick_recipes.analysis.evidence import (
    DECLARED_ALLERGENS_FIELD,
    NOTES_FIELD,
    REVIEW_FIELD,
    Dismissal,
    build_excerpt,
    split_cause,
)
from plateclick_recipes.analysis.statements import note_names
from plateclick_recipes.analysis.statements.vocabulary import PHRASE_MEANINGS, Cue, split_words
from plateclick_recipes.analysis.text_analysis import LABEL_FIELDS, PARSED_FIELDS, PROSE_FIELDS, list_analyzed_texts
from plateclick_recipes.analysis.text_parser import find_url_hosts, parse_text
from plateclick_recipes.ingredients import Taxonomy

_URL_FIELD = "source_url"


class FindingSummary(NamedTuple):
    """The fields of the API's RecipeFinding."""

    field: str
    words: str
    kind: FindingKind
    allergens: list[str]
    ruled_out: list[str]


def list_findings(fields: Mapping[str, Any], analysis: RecipeAnalysis) -> list[FindingSummary]:
    """Return the causes of the recipe's allergens and ruled-out diets, each with what it causes."""
    kinds: dict[str, FindingKind] = dict.fromkeys((DECLARED_ALLERGENS_FIELD, REVIEW_FIELD), "declaration")
    for finding in analysis.evidence.findings:
        if kinds.get(finding.cause, "food") == "food":
            kinds[finding.cause] = finding.kind
    summaries: dict[str, FindingSummary] = {}
    for restriction, causes in (*analysis.assessment.allergens.items(), *analysis.assessment.ruled_out.items()):
        for cause in causes:
            if cause not in summaries:
                summaries[cause] = FindingSummary(*split_cause(fields, cause), kinds.get(cause, "food"), [], [])
            (summaries[cause].allergens if restriction in ALLERGENS else summaries[cause].ruled_out).append(restriction)
    return list(summaries.values())


def list_dismissals(taxonomy: Taxonomy, fields: Mapping[str, Any], analysis: RecipeAnalysis) -> list[Dismissal]:
    """Return the first dismissal for each field, food and reason.

    Every name of an allergen that the recipe does not have is among them, whichever parser has read its text.
    """
    dismissals = [*analysis.ingredient_analysis.method.dismissals, *analysis.evidence.dismissals]
    dismissals += _iter_overridden_restrictions(fields, analysis)
    explained_allergens = {
        (dismissal.field, allergen)
        for dismissal in dismissals
        for allergen in (taxonomy.get_restrictions(dismissal.food) if dismissal.food in taxonomy.foods.by_name else ())
    } | {(dismissal.field, dismissal.food) for dismissal in dismissals}
    for field in (*PARSED_FIELDS, *PROSE_FIELDS, *LABEL_FIELDS, _URL_FIELD):
        for text in list_analyzed_texts(fields, field):
            for dismissal, allergens in _iter_named_restrictions(taxonomy, field, text):
                if dismissal.reason == "claim" or any(
                    allergen not in analysis.assessment.allergens and (field, allergen) not in explained_allergens
                    for allergen in allergens
                ):
                    dismissals.append(dismissal)
    unique_dismissals: dict[tuple[str, ...], Dismissal] = {}
    for dismissal in dismissals:
        unique_dismissals.setdefault((dismissal.field, dismissal.food, dismissal.reason), dismissal)
    return list(unique_dismissals.values())


def _iter_overridden_restrictions(fields: Mapping[str, Any], analysis: RecipeAnalysis) -> Iterator[Dismissal]:
    assessment = analysis.assessment
    for restriction in (*ALLERGENS, *DIETS):
        if cause := assessment.overridden_causes.get(restriction):
            yield Dismissal(*split_cause(fields, cause), restriction, "review")


def _iter_named_restrictions(taxonomy: Taxonomy, field: str, text: str) -> Iterator[tuple[Dismissal, tuple[str, ...]]]:
    """Yield a dismissal for each claim and each allergen's name in `text`, with the allergens that it names."""
    default_reason = LABEL_FIELDS.get(field) or ("url" if field == _URL_FIELD else None)
    if field == NOTES_FIELD:
        default_reason = note_names.find_dismissal_reason(*note_names.split_note(text))
    for host in find_url_hosts(text):
        yield from _iter_allergen_words(field, host, host, "url")
    for sentence in parse_text(taxonomy, text, includes_foods=False):
        claimed_subjects = {subject for kind, subject in sentence.parsed.statements if kind == "claim"}
        for phrase in sentence.parsed.phrases:
            if phrase in claimed_subjects:
                name = phrase.food or phrase.restrictions[0]
                yield Dismissal(field, build_excerpt(sentence.words, phrase.text), name, "claim"), phrase.restrictions
            if (phrase.cue is Cue.ALLERGEN and phrase not in claimed_subjects) or " " in phrase.text:
                yield from _iter_allergen_words(field, sentence.words, phrase.text, default_reason or "other_meaning")


def _iter_allergen_words(
    field: str, sentence: str, text: str, reason: DismissalReason
) -> Iterator[tuple[Dismissal, tuple[str, ...]]]:
    """Yield a dismissal if `text`, which is part of `sentence`, names allergens: "coconut milk" names milk."""
    for name in [text] if text in PHRASE_MEANINGS else split_words(text):
        if (meaning := PHRASE_MEANINGS.get(name)) and meaning.cue is Cue.ALLERGEN:
            for allergen in meaning.restrictions:
                yield Dismissal(field, build_excerpt(sentence, name), allergen, reason), (allergen,)
