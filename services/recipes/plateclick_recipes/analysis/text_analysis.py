"""Reads the statements and codes in every text of a recipe, and the foods in its description, tags and notes."""

import re
from bisect import bisect_right
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, cast

from plateclick_client.schemas.diet import DismissalReason, FindingKind
from plateclick_recipes.analysis.code_legend import CodeLegend
from plateclick_recipes.analysis.evidence import (
    INGREDIENTS_FIELD,
    METHOD_FIELD,
    NOTES_FIELD,
    TITLE_FIELD,
    AnalysisWarning,
    Dismissal,
    Finding,
    TextEvidence,
    build_excerpt,
)
from plateclick_recipes.analysis.kosher import MEAT
from plateclick_recipes.analysis.method_analysis import MAX_ANALYZED_CHARACTERS, Antecedents
from plateclick_recipes.analysis.stated_foods import get_subject_composition, merge_compositions
from plateclick_recipes.analysis.statements import note_names
from plateclick_recipes.analysis.statements.allergen_lists import parse_allergen_list
from plateclick_recipes.analysis.statements.codes import CodeContext, find_code_groups, parse_bare_codes
from plateclick_recipes.analysis.statements.legends import parse_legend
from plateclick_recipes.analysis.statements.options import separate_additions
from plateclick_recipes.analysis.statements.prefilter import may_have_codes, may_have_statement
from plateclick_recipes.analysis.statements.scanner import Phrase
from plateclick_recipes.analysis.statements.vocabulary import WORD_LISTS
from plateclick_recipes.analysis.summary_lists import is_summary_list
from plateclick_recipes.analysis.text_parser import TextSentence, find_tag_foods, parse_text
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.parser.line_parser import ParsedLine, parse_line
from plateclick_recipes.ingredients.parser.list_parser import parse_lines
from plateclick_recipes.ingredients.parser.mentions import NO_QUALIFIERS, FoodMention
from plateclick_recipes.ingredients.parser.prose_parser import ProseMention
from plateclick_recipes.ingredients.parser.title_parser import parse_title
from plateclick_recipes.ingredients.text import to_lookup_key

PARSED_FIELDS = {TITLE_FIELD: CodeContext.NAME, INGREDIENTS_FIELD: CodeContext.LINE, METHOD_FIELD: CodeContext.STEP}
"""The fields whose foods `analyze_ingredients` finds."""
PROSE_FIELDS = ("description", "tags", NOTES_FIELD)
LABEL_FIELDS: dict[str, DismissalReason] = {
    "course": "category",
    "cuisine": "category",
    "menus": "category",
    "credit": "attribution",
}
"""The fields in which only statements count, with the reason why a food does not."""
_FOODS_BY_DENIED_DIET = {"vegan": ("dairy", "egg"), "vegetarian": (MEAT,)}
"""What a dish may have if it is stated not to suit a diet, although nothing in its list is against that diet."""
_ALLERGEN_DEFINITION = re.compile(r"\bThe 14 (?:\w{1,12} )?allergens are:(?:[^.,;\n]{1,60}[,;]){12,14}+[^.,;\n]{1,40}")
"""The legal list of allergens, which a menu quotes without saying that a dish has them."""
_RENNET_CHEESE = "animal rennet cheese"


def get_texts(fields: Mapping[str, Any], field: str) -> Sequence[str]:
    value = fields.get(field) or ()
    return (value,) if isinstance(value, str) else value


def list_analyzed_texts(fields: Mapping[str, Any], field: str) -> Sequence[str]:
    """Return the leading texts of `field` that fit in MAX_ANALYZED_CHARACTERS."""
    texts = get_texts(fields, field)
    if sum(map(len, texts)) <= MAX_ANALYZED_CHARACTERS:
        return texts
    return texts[: bisect_right(list(accumulate(map(len, texts))), MAX_ANALYZED_CHARACTERS)]


class TextAnalyzer:
    """Collects the `evidence` in one recipe's `fields`. Apart from legends, no note, tag or step affects another."""

    def __init__(self, taxonomy: Taxonomy, fields: Mapping[str, Any]) -> None:
        self._taxonomy = taxonomy
        self._fields = fields
        self._legend = CodeLegend(taxonomy, fields.get("allergen_codes"))
        self._listed_families = frozenset[str]()
        self.evidence = TextEvidence()
        self._notes = [self._extract_legend(note) for note in self._limit_texts(NOTES_FIELD)]

    def read_parsed_fields(self) -> None:
        for field, context in PARSED_FIELDS.items():
            if texts := self._limit_texts(field):
                self._read_parsed_texts(field, texts, context)

    def read_other_fields(self, listed_families: frozenset[str]) -> None:
        """Read PROSE_FIELDS and LABEL_FIELDS. `listed_families` are the primary ingredients and their ancestors."""
        self._listed_families = listed_families
        for text in self._limit_texts("description"):
            self._read_label("description", text)
        for tag in self._limit_texts("tags"):
            # Most tags name nothing, or only listed foods.
            foods = None if self._defined_codes else find_tag_foods(self._taxonomy, tag)
            if foods is None or not foods <= listed_families:
                self._read_label("tags", tag)
        for note in self._notes:
            self._read_note(note)
        for field, reason in LABEL_FIELDS.items():
            for text in self._limit_texts(field):
                self._read_prose(field, text, CodeContext.LINE, reason)

    def _limit_texts(self, field: str) -> Sequence[str]:
        """Return `list_analyzed_texts` of `field`, and add a warning if that omits any."""
        if field not in self._fields:
            return ()
        texts = list_analyzed_texts(self._fields, field)
        if len(texts) < len(get_texts(self._fields, field)):
            self._add_blocking_warning(AnalysisWarning("text_too_long", field, ""))
        return texts

    def _extract_legend(self, note: str) -> str:
        """Add the legend in `note`, if any, to the recipe's, and return the rest of `note`."""
        legend = parse_legend(self._taxonomy, note)
        if legend is None:
            return note
        self._legend.add_entries(legend.entries)
        if legend.other_text is None or (legend.is_ambiguous and not self._has_codes_in_name):
            return note
        names = {subject.food or subject.restrictions[0] for entry in legend.entries for subject in entry.subjects}
        self.evidence.dismissals += [
            Dismissal(NOTES_FIELD, build_excerpt(note, name), name, "legend") for name in sorted(names)
        ]
        return legend.other_text

    def _read_parsed_texts(self, field: str, texts: Sequence[str], context: CodeContext) -> None:
        """Read the codes, warnings and denials in one of PARSED_FIELDS, and remove the codes and a title's claims."""
        cleaned_texts = {} if field == METHOD_FIELD else self.evidence.cleaned_texts
        is_title = field == TITLE_FIELD
        joined_texts = "\n".join(texts)
        if may_have_codes(joined_texts, is_title=is_title):
            for text in (text for text in texts if may_have_codes(text, is_title=is_title)):
                for group in find_code_groups(text, context, self._defined_codes):
                    self._add_codes(field, text, group.codes)
                    cleaned_texts[text] = cleaned_texts.get(text, text).replace(group.text, " ")
        if may_have_statement(self._taxonomy, joined_texts, is_title=is_title):
            for text in (text for text in texts if may_have_statement(self._taxonomy, text, is_title=is_title)):
                for sentence in parse_text(self._taxonomy, text, includes_foods=False):
                    self._read_statements(
                        field, sentence, ("warning", "denial"), None if field == METHOD_FIELD else text
                    )
                if is_title:
                    sentences = parse_text(self._taxonomy, cleaned_texts.get(text, text), includes_foods=False)
                    unclaimed_text = "\n".join(sentence.parsed.unclaimed_text for sentence in sentences)
                    cleaned_texts[text] = separate_additions(unclaimed_text)

    def _read_label(self, field: str, text: str) -> None:
        self._read_prose(field, text, CodeContext.NAME)
        self._add_codes(field, text, parse_bare_codes(text, self._defined_codes))

    def _read_note(self, note: str) -> None:
        note = _ALLERGEN_DEFINITION.sub("", note)
        name_words, value = note_names.split_note(note)
        is_label = note_names.is_label_list(name_words)
        context = CodeContext.NAME if is_label else CodeContext.LINE
        self._read_prose(NOTES_FIELD, note, context, note_names.find_dismissal_reason(name_words, value))
        if note_names.is_ingredient_line(name_words) and parse_line(self._taxonomy, value).unknown_words:
            self.evidence.unknown_lines.append(f"{NOTES_FIELD}: {build_excerpt(value, '')}")
        if is_label or not name_words:
            self._add_codes(NOTES_FIELD, note, parse_bare_codes(value, self._defined_codes))
        elif note_names.is_marked(value):  # a column of a matrix whose headers are codes: "G: x"
            self._add_codes(NOTES_FIELD, note, parse_bare_codes(" ".join(name_words), self._defined_codes))

    def _read_prose(self, field: str, text: str, context: CodeContext, reason: DismissalReason | None = None) -> None:
        """Read all of `text`. If `reason` is provided, only its warnings, denials and codes count."""
        kinds = ("warning", "denial", "label") if reason in (None, "category") else ("warning", "denial")
        for sentence in parse_text(self._taxonomy, text, includes_foods=True):
            self._read_statements(field, sentence, kinds, counts_mentions=reason is None)
            for candidate in sentence.mentions:
                self._read_mention(field, sentence.words, candidate, reason)
        if reason in (None, "category"):
            for group in find_code_groups(text, context, self._defined_codes):
                self._add_codes(field, text, group.codes)

    def _read_statements(
        self,
        field: str,
        sentence: TextSentence,
        kinds: Sequence[str],
        whole_text: str | None = None,
        counts_mentions: bool = True,
    ) -> None:
        """Add the statements of `kinds`. Their findings quote `whole_text` if it is provided."""
        is_prose = field not in PARSED_FIELDS
        for kind, subject in sentence.parsed.statements:
            words = whole_text or build_excerpt(sentence.words, subject.text)
            if kind == "label" and field == "tags" and self._is_family_of_listed_food(subject):
                self.evidence.dismissals.append(Dismissal(field, words, subject.food, "reference"))
            elif kind in kinds and (subject.restrictions or is_prose or kind == "denial"):
                self._add_subject(field, words, cast(FindingKind, kind), subject)
            elif kind in ("label", "mention") and counts_mentions and not subject.food:  # as in "mit Erdnüssen"
                self._add_subject(field, words, "food", subject)
        if sentence.parsed.warning_indexes:
            allergen_list = parse_allergen_list(sentence.parsed, self._defined_codes)
            self._add_codes(field, whole_text or sentence.words, allergen_list.codes)
            if is_prose:
                for phrase in allergen_list.foods:
                    if not self._taxonomy.foods.get_composition(phrase.food).allergens:
                        self.evidence.warnings.append(AnalysisWarning("unknown_allergen", field, phrase.text))
                for name in allergen_list.unknown_names:
                    self._add_blocking_warning(AnalysisWarning("unknown_allergen", field, build_excerpt(name, "")))

    def _is_family_of_listed_food(self, subject: Phrase) -> bool:
        """Match the tag "seafood" of a salmon dish. On a label, "nuts" are tree nuts, so peanuts do not explain it."""
        family = "tree nut" if "tree_nut" in subject.restrictions else subject.food
        return len(subject.restrictions) > 1 and bool(subject.food) and family in self._listed_families

    def _read_mention(self, field: str, words: str, candidate: ProseMention, reason: DismissalReason | None) -> None:
        mention = candidate.mention
        if mention.food in self._antecedents.redundant_foods:
            return
        words = build_excerpt(words, mention.phrase)
        if field != NOTES_FIELD and self._is_name_of_dish(mention):
            reason = reason or "reference"
        if reason := reason or candidate.dismissal_reason or self._antecedents.find_dismissal_reason(candidate, set()):
            self.evidence.dismissals.append(Dismissal(field, words, mention.food, reason))
        else:
            composition = self._taxonomy.foods.get_composition(mention.food, mention.qualifiers)
            self.evidence.findings.append(Finding(field, words, "food", composition, mention))

    def _is_name_of_dish(self, mention: FoodMention) -> bool:
        """Match the tag "pie" of a shepherd's pie, or "vegetables" with a list that has amounts, which add nothing."""
        if mention.phrase in WORD_LISTS["collective_nouns"]:
            return not is_summary_list(self._fields.get(INGREDIENTS_FIELD, ()))
        is_prepared = self._taxonomy.foods.is_prepared(mention.food) and bool(mention.phrase)
        return is_prepared and f" {mention.phrase} " in f" {to_lookup_key(self._fields[TITLE_FIELD])} "

    def _add_subject(self, field: str, words: str, kind: FindingKind, subject: Phrase) -> None:
        mention = None if subject.restrictions else FoodMention(subject.food, subject.text, NO_QUALIFIERS, False)
        composition = get_subject_composition(self._taxonomy, subject)
        self.evidence.findings.append(Finding(field, words, kind, composition, mention))
        for diet in subject.restrictions:
            if diet in _FOODS_BY_DENIED_DIET and diet not in self._diets_ruled_out_by_list:
                composition = merge_compositions(map(self._taxonomy.foods.get_composition, _FOODS_BY_DENIED_DIET[diet]))
                self.evidence.findings.append(Finding(field, words, kind, composition, is_certain=False))

    def _add_codes(self, field: str, text: str, codes: Sequence[str]) -> None:
        unread_codes = []
        for code in codes:
            subjects = self._legend.find_subjects(code)
            if subjects is None:
                unread_codes.append(code)
            for subject in subjects or ():
                words = text if field in (TITLE_FIELD, INGREDIENTS_FIELD) else build_excerpt(text, code)
                self._add_subject(field, words, "code", subject)
        if unread_codes:
            self._add_blocking_warning(AnalysisWarning("unread_codes", field, ",".join(unread_codes).upper()))

    def _add_blocking_warning(self, warning: AnalysisWarning) -> None:
        self.evidence.warnings.append(warning)
        self.evidence.is_complete = False

    @property
    def _defined_codes(self) -> Container[str]:
        return self._legend.subjects_by_code

    @cached_property
    def _has_codes_in_name(self) -> bool:
        """Whether the title or the description has codes, which shows that the recipe comes with a legend."""
        texts = (*get_texts(self._fields, TITLE_FIELD), *get_texts(self._fields, "description"))
        return any(any(find_code_groups(text, CodeContext.NAME)) for text in texts)

    @cached_property
    def _antecedents(self) -> Antecedents:
        title_mentions = parse_title(self._taxonomy, self._fields[TITLE_FIELD])
        return Antecedents.from_parsed_lines(self._taxonomy, title_mentions, self._parsed_lines)

    @cached_property
    def _parsed_lines(self) -> list[tuple[str, ParsedLine]]:
        return parse_lines(self._taxonomy, self._fields.get(INGREDIENTS_FIELD, ()))

    @cached_property
    def _diets_ruled_out_by_list(self) -> set[str]:
        compositions = [
            self._taxonomy.foods.get_composition(mention.food, mention.qualifiers)
            for _, parsed_line in self._parsed_lines
            for mention in parsed_line.mentions
        ]
        diets: set[str] = {diet for composition in compositions for diet in composition.ruled_out_diets}
        has_rennet = any(_RENNET_CHEESE in composition.foods for composition in compositions)
        return diets | {"vegetarian"} if has_rennet else diets
