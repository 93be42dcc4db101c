"""Finds the claims in a sentence, such as "nut-free", "no eggs" and "vegan", and those of them that it denies.

A negation covers only the subjects that directly follow it, so a word that no rule matches never hides an allergen.
"""

from dataclasses import dataclass

from plateclick_recipes.analysis.statements.options import MAX_NOUN_PHRASES, is_conditional_claim
from plateclick_recipes.analysis.statements.scanner import Phrase
from plateclick_recipes.analysis.statements.vocabulary import NEGATION_CUES, WARNING_CUES, WORD_LISTS, Cue

MAX_FILLER_COUNT = 8
MAX_LIST_LENGTH = 20
_BOUNDARY = Phrase("", 0, 0)
_LIST_CUES = (Cue.CONJUNCTION, Cue.ALTERNATIVE)
_ANSWER_SEPARATORS = frozenset(":=?-")


@dataclass
class Claim:
    """States that the dish lacks the subjects at `subject_indexes`, or suits the diet there."""

    start: int
    end: int
    """`start` and `end` delimit the indexes of the claim's phrases."""
    subject_indexes: list[int]
    is_denied: bool = False


class ClaimFinder:
    """Each `index` is that of a phrase in `phrases`, which are scanned from the normalized `sentence`."""

    def __init__(self, sentence: str, phrases: list[Phrase]) -> None:
        self._sentence = sentence
        self._phrases = phrases
        self._claims_by_index: dict[int, Claim] = {}
        self.claims: list[Claim] = []
        self.negated_indexes: set[int] = set()
        """The warning cues that do not apply: "no traces of nuts"."""
        self.disclaimer_indexes = {index for index, phrase in enumerate(phrases) if phrase.cue is Cue.DISCLAIMER}
        for index, phrase in enumerate(phrases):
            if phrase.cue is Cue.CLAIM:
                self._add_claim(index, index + 1, [index])
            elif phrase.cue in (Cue.ABSENCE_SUFFIX, Cue.SAFETY_SUFFIX, Cue.SUITABILITY):
                self._read_suffix(index)
        # From right to left, so that the "not" of "not free from nuts" finds the claim that it denies.
        for index, phrase in reversed(list(enumerate(phrases))):
            if phrase.cue is Cue.SUITABILITY:
                self._read_suitability(index)
            elif phrase.cue in NEGATION_CUES:
                self._read_negation(index)
            elif phrase.cue is Cue.VARIANT_PREFIX:
                self._deny_claims(self._skip_fillers(index + 1))
            elif phrase.cue is Cue.HEDGE:
                self._read_hedge(index)
        for index, phrase in enumerate(phrases):
            if phrase.text in _ANSWER_SEPARATORS:
                self._read_answer(index)
            elif phrase.text in WORD_LISTS["crosses"]:
                self._read_cross(index)
            elif phrase.cue is Cue.VARIANT_SUFFIX or (
                phrase.cue is Cue.DISCLAIMER and self.get_phrase(index - 1).cue is Cue.CLAIM
            ):
                self._deny_preceding_claim(index)
        for claim in self.claims:
            claim.is_denied = claim.is_denied or is_conditional_claim(sentence, phrases, claim.start, claim.end)

    def get_phrase(self, index: int) -> Phrase:
        return self._phrases[index] if 0 <= index < len(self._phrases) else _BOUNDARY

    def find_claim(self, index: int) -> Claim | None:
        return self._claims_by_index.get(index)

    def _add_claim(self, start: int, end: int, subject_indexes: list[int]) -> None:
        claim = Claim(start, end, subject_indexes)
        self.claims.append(claim)
        self._claims_by_index |= dict.fromkeys(range(start, end), claim)

    def _is_unclaimed_subject(self, index: int) -> bool:
        return self.get_phrase(index).is_subject and index not in self._claims_by_index

    def _is_clause_end(self, index: int) -> bool:
        phrase = self.get_phrase(index)
        return phrase.is_punctuation or phrase.cue is Cue.CONTRAST

    def _has_hyphen(self, index: int) -> bool:
        return self._sentence.startswith("-", self.get_phrase(index).end)

    def _skip_fillers(self, index: int, step: int = 1) -> int:
        for _ in range(MAX_FILLER_COUNT):
            if self.get_phrase(index).cue is not Cue.FILLER:
                break
            index += step
        return index

    def _skip_list_separator(self, index: int, step: int = 1) -> tuple[int, set[Cue | None]]:
        """Return the index after a separator such as ", and", and its cues. That of a comma is None."""
        cues: set[Cue | None] = set()
        while len(cues) < 3 and ((phrase := self.get_phrase(index)).text == "," or phrase.cue in _LIST_CUES):
            if phrase.cue in cues:
                break
            cues.add(phrase.cue)
            index += step
        return index, cues

    def _read_suffix(self, index: int) -> None:
        """Read "nut-free", "gluten- and dairy-free" or "nut allergy safe"."""
        suffix = self._phrases[index]
        last_index = index - 1
        if suffix.cue is not Cue.ABSENCE_SUFFIX:
            if self.get_phrase(last_index).cue is Cue.ALLERGY:
                self.negated_indexes.add(last_index)
                last_index -= 1
            elif not self._has_hyphen(last_index):
                return
        if not self._is_unclaimed_subject(last_index):
            return
        is_attached = self._has_hyphen(index - 1) or self._phrases[index - 1].end == suffix.start
        next_phrase = self.get_phrase(index + 1)
        if not is_attached:
            # "Add milk less often" and "contains sesame free samples" are no claims.
            is_before_other_word = next_phrase.cue is None and not (next_phrase.is_punctuation or next_phrase.food)
            if suffix.text == "less" or (is_before_other_word and self.get_phrase(last_index - 1).cue in WARNING_CUES):
                return
        subject_indexes = self._find_shared_suffix_subjects(last_index, is_before_food=next_phrase.is_subject)
        self._add_claim(subject_indexes[0], index + 1, subject_indexes)

    def _find_shared_suffix_subjects(self, last_index: int, is_before_food: bool) -> list[int]:
        """Return the subjects that share a suffix.

        "Fish and gluten-free chips" and "with egg and nut-free" do not share it.
        """
        indexes = [last_index]
        certain_count = 1
        while len(indexes) < MAX_LIST_LENGTH:
            index, cues = self._skip_list_separator(indexes[-1] - 1, step=-1)
            phrase = self.get_phrase(index)
            if not cues or not self._is_unclaimed_subject(index):
                break
            if self._has_hyphen(index):
                certain_count = len(indexes) + 1
            elif (
                (cues == {None} and len(indexes) == 1)
                or not (phrase.cue is Cue.ALLERGEN or phrase.text in WORD_LISTS["substances"])
                or (is_before_food and phrase.text not in WORD_LISTS["substances"])
            ):
                break
            indexes.append(index)
        leading_phrase = self.get_phrase(indexes[-1] - 1)
        is_predicate = leading_phrase.text in ("", "(", "-") or leading_phrase.text in WORD_LISTS["predicate_words"]
        is_shared = is_predicate or leading_phrase.cue is Cue.VERB_NEGATION
        return indexes[: len(indexes) if is_shared else certain_count][::-1]

    def _read_suitability(self, index: int) -> None:
        """Read "safe for people with a nut or egg allergy"."""
        subject_indexes = []
        allergy_indexes = []
        for next_index in range(index + 1, index + MAX_LIST_LENGTH):
            phrase = self.get_phrase(next_index)
            if self._is_unclaimed_subject(next_index):
                subject_indexes.append(next_index)
            elif phrase.cue is Cue.ALLERGY:
                allergy_indexes.append(next_index)
                if subject_indexes:
                    break
            elif phrase.cue not in (Cue.FILLER, *_LIST_CUES):
                break
        self.negated_indexes.update(allergy_indexes)
        if subject_indexes and allergy_indexes:
            self._add_claim(index, max(subject_indexes[-1], allergy_indexes[-1]) + 1, subject_indexes)

    def _read_negation(self, negation_index: int) -> None:
        cue = self._phrases[negation_index].cue
        index = self._skip_fillers(negation_index + 1)
        if self.get_phrase(index).cue in (Cue.SUITABILITY, Cue.ASSURANCE):
            self.disclaimer_indexes.add(index)
            return
        negated_cues = {Cue.ALLERGY, Cue.CROSS_CONTACT, Cue.SHARED_FRYER}
        if cue is Cue.VERB_NEGATION:
            negated_cues |= {Cue.WARNING, Cue.USAGE_VERB}
        has_verb = False
        for _ in range(MAX_FILLER_COUNT):
            phrase = self.get_phrase(index)
            # In "Spicy: no may contain nuts", the negation does not apply to the modal verb.
            if phrase.cue not in negated_cues or phrase.text.startswith(("may ", "might ", "could ", "can ")):
                break
            self.negated_indexes.add(index)
            has_verb = cue is Cue.VERB_NEGATION
            index = self._skip_fillers(index + 1)
        heads_list = cue is Cue.EXCLUSION or has_verb
        has_colon = heads_list and self.get_phrase(index).text == ":"
        index += has_colon
        if index in self._claims_by_index:
            if not has_colon:
                self._deny_claims(index)
        # "Not for nut allergies" is a warning, and so is "not with sesame".
        elif self._is_unclaimed_subject(index) and (has_verb or not self._has_preposition(negation_index, index)):
            subject_indexes = self._find_negated_subjects(index, heads_list, has_colon)
            self._add_claim(negation_index, subject_indexes[-1] + 1, subject_indexes)
        elif cue is Cue.VERB_NEGATION:
            self._deny_distant_claim(index)

    def _deny_distant_claim(self, start: int) -> None:
        """Deny a later claim in the clause: "not a good choice for vegans", but not "do not burn the vegan butter"."""
        for index in range(start, start + MAX_FILLER_COUNT):
            phrase = self.get_phrase(index)
            if claim := self.find_claim(index):
                is_predicate = self.get_phrase(index - 1).text.rpartition(" ")[2] in WORD_LISTS["claim_prefixes"]
                if is_predicate and not self.get_phrase(claim.end).is_subject:
                    self._deny_claims(index)
                return
            if (
                self._is_clause_end(index)
                or phrase.is_subject
                or phrase.cue not in (None, Cue.FILLER, Cue.SUITABILITY, Cue.SUGGESTION)
                or phrase.text in WORD_LISTS["rhetorical_words"]
            ):
                return

    def _has_preposition(self, start: int, end: int) -> bool:
        return any(phrase.text in ("for", "with", "to", "in", "fur", "para") for phrase in self._phrases[start:end])

    def _find_negated_subjects(self, first_index: int, heads_list: bool, has_colon: bool) -> list[int]:
        """Return the subjects of "no nuts, eggs or milk". In "no nuts, milk", the negation covers only the first."""
        indexes = [first_index]
        covered_count = 1
        while len(indexes) < MAX_LIST_LENGTH:
            index, cues = self._skip_list_separator(indexes[-1] + 1)
            if not cues or not self._is_unclaimed_subject(index) or self.get_phrase(index + 1).text == ":":
                break
            indexes.append(index)
            is_last_item = Cue.ALTERNATIVE in cues or (heads_list and Cue.CONJUNCTION in cues)
            is_complete_item = self._is_clause_end(index + 1) or self.get_phrase(index + 1).cue in _LIST_CUES
            if (is_last_item or has_colon) and is_complete_item:
                covered_count = len(indexes)
                if not has_colon and self.get_phrase(index + 1).cue is not Cue.ALTERNATIVE:
                    break
        return indexes[:covered_count]

    def _deny_claims(self, index: int) -> None:
        """Deny the claim at `index`, and those in a list with it: "not vegan, halal or gluten-free"."""
        claims: list[Claim] = []
        while (claim := self.find_claim(index)) and len(claims) < MAX_LIST_LENGTH:
            claims.append(claim)
            claims[0].is_denied = True
            index, cues = self._skip_list_separator(claim.end)
            if not cues:
                break
            if cues != {None} and (last_claim := self.find_claim(index)):
                for listed_claim in (*claims, last_claim):
                    listed_claim.is_denied = True

    def _read_hedge(self, hedge_index: int) -> None:
        index = self._skip_fillers(hedge_index + 1)
        if not any(phrase.text in ("a", "an", "the", "for") for phrase in self._phrases[hedge_index + 1 : index]):
            self._deny_claims(index)

    def _read_cross(self, index: int) -> None:
        """Deny the claim on each side of a cross, but not that of "2 × vegan sausages"."""
        if claim := self.find_claim(index - 1):
            claim.is_denied = True
        if (claim := self.find_claim(index + 1)) and not self._is_before_food(claim.end):
            claim.is_denied = True

    def _is_before_food(self, index: int) -> bool:
        """Return whether a food, such as "plain flour", starts at `index`."""
        for phrase in self._phrases[index : index + MAX_NOUN_PHRASES]:
            if phrase.is_subject or phrase.is_punctuation or phrase.cue is not None:
                return phrase.is_subject
        return False

    def _deny_preceding_claim(self, index: int) -> None:
        index -= 2 if self.get_phrase(index - 1).text in (":", "(", "-") else 1
        if claim := self.find_claim(self._skip_fillers(index, step=-1)):
            claim.is_denied = True

    def _read_answer(self, separator_index: int) -> None:
        """Read "Vegan: no" as a denial and "Contains nuts: no" as a claim."""
        start = separator_index + 1 + (self.get_phrase(separator_index + 1).text in WORD_LISTS["answer_adverbs"])
        answer = self.get_phrase(start)
        is_no = answer.text in WORD_LISTS["no"] and self._is_clause_end(start + 1)
        is_refusal = answer.cue is Cue.VERB_NEGATION and self._is_clause_end(self._skip_fillers(start + 1))
        disclaimer_index = start + (answer.cue in NEGATION_CUES)
        is_disclaimed = disclaimer_index in self.disclaimer_indexes and self._is_clause_end(disclaimer_index + 1)
        is_uncertain = answer.text in WORD_LISTS["uncertain_answers"] and self._phrases[separator_index].text != "?"
        if not (is_no or is_refusal or is_disclaimed or is_uncertain or answer.text in WORD_LISTS["crosses"]):
            return
        end = separator_index - (self.get_phrase(separator_index - 1).text == "?")
        name_indexes = []
        for index in range(end - 1, max(end - MAX_LIST_LENGTH, -1), -1):
            if self._phrases[index].text in (",", ";", ":") and index not in self._claims_by_index:
                break
            name_indexes.append(index)
        if claims := list(filter(None, map(self.find_claim, name_indexes))):
            for claim in claims:
                claim.is_denied = True
        elif is_no and self._phrases[separator_index].text != "-":
            self._read_absent_subjects(name_indexes, start + 1)

    def _read_absent_subjects(self, name_indexes: list[int], end: int) -> None:
        """Claim the last subjects of a name whose value is no. `name_indexes` are from right to left."""
        subject_indexes: list[int] = []
        for index in name_indexes:
            phrase = self._phrases[index]
            if phrase.is_subject and (not subject_indexes or self.get_phrase(index + 1).cue is Cue.ALTERNATIVE):
                subject_indexes.insert(0, index)
            elif phrase.cue in WARNING_CUES:
                self.negated_indexes.add(index)
            elif phrase.cue not in (Cue.FILLER, Cue.ALTERNATIVE, Cue.USAGE_VERB) and phrase.text != "warning":
                break
        if subject_indexes:
            self._add_claim(subject_indexes[0], end, subject_indexes)
