"""Classifies the allergens, diets and foods of one sentence as warned about, denied, labeled or claimed."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from plateclick_recipes.analysis.statements.claims import Claim, ClaimFinder
from plateclick_recipes.analysis.statements.scanner import Phrase, scan_phrases
from plateclick_recipes.analysis.statements.vocabulary import (
    WARNING_CUES,
    WORD_LISTS,
    Cue,
    normalize_sentence,
    separate_joined_words,
)
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.text import to_lookup_key

type StatementKind = Literal["warning", "denial", "label", "claim", "mention"]

_SHARED_FRYER_SUBJECT = Phrase("", 0, 0, Cue.ALLERGEN, tuple(sorted(WORD_LISTS["shared_fryer_allergens"])))
_UNCHECKED_MARK = re.compile(r"\[ ?\](?!\()|~~")
"""An empty checkbox or a strikethrough, which means the same as a cross."""
_WITHDRAWING_CUES = (Cue.CROSS_CONTACT, Cue.SHARED_FRYER)


class Statement(NamedTuple):
    kind: StatementKind
    """A label is an allergen that is an item of a list. A mention is an allergen's name in any other position."""
    subject: Phrase


class ParsedSentence(NamedTuple):
    statements: list[Statement]
    phrases: list[Phrase]
    warning_indexes: list[int]
    """The indexes in `phrases` of the warning cues that are not negated."""
    text: str
    """The normalized sentence."""
    unclaimed_text: str
    """`text`, with a comma in place of each claim that is not a qualifier of a food."""


def parse_sentence(taxonomy: Taxonomy, sentence: str, *, is_allergen_list: bool = False) -> ParsedSentence:
    """Return the statements in `sentence`. `is_allergen_list` is set if it stands under a name such as "Allergens"."""
    text = _UNCHECKED_MARK.sub("✗", separate_joined_words(normalize_sentence(sentence)))
    phrases = scan_phrases(taxonomy, text, is_allergen_list=is_allergen_list)
    finder = ClaimFinder(text, phrases)
    warning_indexes = [
        index
        for index, phrase in enumerate(phrases)
        if phrase.cue in WARNING_CUES and index not in finder.negated_indexes
    ]
    statements = list(_iter_unclaimed_statements(finder, phrases, warning_indexes, is_allergen_list))
    cues = {phrases[index].cue for index in warning_indexes}
    if not _has_subject_after_cue(finder, phrases):
        if not cues.isdisjoint(_WITHDRAWING_CUES) or _has_open_disclaimer(finder, phrases):
            for claim in finder.claims:
                claim.is_denied |= phrases[claim.subject_indexes[0]].cue is not Cue.CLAIM
        if Cue.SHARED_FRYER in cues:
            statements.append(Statement("warning", _SHARED_FRYER_SUBJECT))
    for claim in finder.claims:
        kind: StatementKind = "denial" if claim.is_denied else "claim"
        statements += [Statement(kind, phrases[index]) for index in claim.subject_indexes]
    return ParsedSentence(statements, phrases, warning_indexes, text, _remove_claims(taxonomy, text, finder))


def _iter_unclaimed_statements(
    finder: ClaimFinder, phrases: list[Phrase], cue_indexes: list[int], is_warned: bool
) -> Iterator[Statement]:
    """Yield the statements about the subjects outside claims, and deny the claims in the scope of a disclaimer."""
    warning_indexes = finder.disclaimer_indexes.union(cue_indexes)
    is_disclaimed = False
    is_suggestion = False
    for index, phrase in enumerate(phrases):
        if index in warning_indexes:
            is_warned, is_suggestion = True, False
            is_disclaimed |= index in finder.disclaimer_indexes
        elif phrase.cue is Cue.SUGGESTION:
            is_warned, is_suggestion, is_disclaimed = False, True, False
        elif phrase.cue in (Cue.CONTRAST, Cue.SUITABILITY) or phrase.text == ";":
            is_disclaimed = is_disclaimed and finder.get_phrase(index - 1).cue is Cue.FILLER
        if claim := finder.find_claim(index):
            claim.is_denied |= is_disclaimed
        elif phrase.cue is Cue.DENIAL:
            yield Statement("denial", phrase)
        elif phrase.is_subject and _is_qualified(finder, index):
            continue
        elif phrase.cue is Cue.ALLERGEN:
            if (is_warned or warning_indexes) and not is_suggestion:
                yield Statement("warning", phrase)
            else:
                yield Statement("label" if _is_list_item(finder, index) and not is_suggestion else "mention", phrase)
        elif phrase.food and is_warned and not finder.get_phrase(index - 1).food:  # "walnut flour" is not wheat
            yield Statement("warning", phrase)


def _is_qualified(finder: ClaimFinder, index: int) -> bool:
    """Match the oats of "gluten-free oats", whose allergens depend on the taxonomy's qualifier."""
    claim = finder.find_claim(index - 1)
    if claim is None or claim.is_denied or not finder.get_phrase(index).food:
        return False
    return finder.get_phrase(index - 1).cue in (Cue.ABSENCE_SUFFIX, Cue.CLAIM)


def _is_list_item(finder: ClaimFinder, index: int) -> bool:
    """Match the fish of "fish, celery" and "fish & celery", but not that of "Fish & Chip Bar"."""
    for step in (-1, 1):
        phrase = finder.get_phrase(index + step)
        if phrase.text == "&":
            phrase = finder.get_phrase(index + 2 * step)
        if not (phrase.is_punctuation or phrase.cue is Cue.ALLERGEN or phrase.text in ("/", "+")):
            return False
    return True


def _has_subject_after_cue(finder: ClaimFinder, phrases: list[Phrase]) -> bool:
    """Return whether a cross-contact cue or a disclaimer says what it is about, unlike "may contain traces"."""
    has_cue = False
    for index, phrase in enumerate(phrases):
        has_cue = has_cue or phrase.cue in _WITHDRAWING_CUES or index in finder.disclaimer_indexes
        claim = finder.find_claim(index)
        if has_cue and (claim.is_denied if claim else phrase.cue is Cue.ALLERGEN):
            return True
    return False


def _has_open_disclaimer(finder: ClaimFinder, phrases: list[Phrase]) -> bool:
    """Match "we cannot guarantee it" and "unsuitable for allergy sufferers", but not "unsuitable for freezing"."""
    if not finder.disclaimer_indexes:
        return False
    index = min(finder.disclaimer_indexes)
    return phrases[index].cue is Cue.ASSURANCE or any(phrase.cue is Cue.ALLERGY for phrase in phrases[index:])


def _remove_claims(taxonomy: Taxonomy, text: str, finder: ClaimFinder) -> str:
    pieces = []
    offset = 0
    for claim in sorted(finder.claims, key=lambda claim: claim.start):
        pieces.append(text[offset : finder.get_phrase(claim.start).start])
        pieces.append(_build_replacement(taxonomy, text, finder, claim))
        offset = max(offset, finder.get_phrase(claim.end - 1).end)
    return "".join([*pieces, text[offset:]])


def _build_replacement(taxonomy: Taxonomy, text: str, finder: ClaimFinder, claim: Claim) -> str:
    """Return the part of `claim` that the taxonomy knows as a qualifier, or else a comma."""
    end = finder.get_phrase(claim.end - 1).end
    for index in () if claim.is_denied else (claim.start, claim.subject_indexes[-1]):
        claim_text = text[finder.get_phrase(index).start : end]
        if (term := taxonomy.lexicon.terms.get(to_lookup_key(claim_text))) and term.qualifier:
            return claim_text
    return ","
