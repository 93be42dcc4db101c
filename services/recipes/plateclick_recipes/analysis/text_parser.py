"""Splits a text into sentences, and parses each for statements and foods. The result depends on no other text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from plateclick_client.schemas.diet import DismissalReason
from plateclick_recipes.analysis.statements.codes import CodeContext, find_code_groups, parse_bare_codes
from plateclick_recipes.analysis.statements.sentences import ParsedSentence, parse_sentence
from plateclick_recipes.analysis.statements.vocabulary import WARNING_CUES, WORD_LISTS, Cue
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.parser.prose_context import Usage
from plateclick_recipes.ingredients.parser.prose_parser import ProseMention, parse_prose

TEXT_CACHE_SIZE = 2**11
MAX_CACHED_TEXT_LENGTH = 300
MAX_SCOPE_PHRASES = 3
_REASONS_BY_CUE: dict[Cue | None, DismissalReason] = {
    Cue.SUGGESTION: "serving_suggestion",
    Cue.COMPARISON: "comparison",
    Cue.ATTRIBUTION: "attribution",
}
_SENTENCE_BOUNDARY = re.compile(r"(?<=[.!])(?<!\b\d\.)(?<!\b\d\d\.)\s++(?=[A-Z(*])|\n")
_BULLETED_LIST = re.compile(r"(?<=:)(?:\s++[-*•] [^\n]*+)++")
_WRAPPED_LINE_END = re.compile(r"(?<=[^\n]{40}[\w,])\r?\n(?=[a-z])")
_BULLET = re.compile(r"\n\s*+[-*•] ")
_HTML_LINE_BREAK = re.compile(r"<(?:br|/p|/li|/div|/h\d) ?/?>", re.I)
_HTML_MARKUP = re.compile(r"</?(?:p|b|i|u|em|strong|span|li|ul|ol|div|h\d)>|&nbsp;", re.I)
_BOLD_TEXT = re.compile(r"(?<![^\W_])\*\*([^*]{1,1000})\*\*")
_URL_HOST = re.compile(r"\b(?:https?://|www\.)[^\s/?#]++|(?<![\w.-])[\w.-]++(?:@[\w.-]++|(?<=\.com|\.org|\.net))", re.I)
_SERVING_PARTICIPLE = re.compile(rf"(?:\b(\w++) )?\b(?:{'|'.join(sorted(WORD_LISTS['serving_participles']))})\b")


class TextSentence(NamedTuple):
    words: str
    """The sentence as written."""
    parsed: ParsedSentence
    mentions: list[ProseMention]
    """The foods outside claims and warnings, if they were requested."""


def parse_text(taxonomy: Taxonomy, text: str, *, includes_foods: bool) -> list[TextSentence]:
    """Return the sentences of `text`. The result is cached, so callers must not modify it."""
    return (_parse_text_cached if len(text) <= MAX_CACHED_TEXT_LENGTH else _parse_text)(taxonomy, text, includes_foods)


@lru_cache(TEXT_CACHE_SIZE)
def find_tag_foods(taxonomy: Taxonomy, tag: str) -> frozenset[str] | None:
    """Return the foods that `tag` names, or None if it can also have codes or a statement other than a claim."""
    if parse_bare_codes(tag) or any(find_code_groups(tag, CodeContext.NAME)):
        return None
    foods: set[str] = set()
    for sentence in parse_text(taxonomy, tag, includes_foods=True):
        if sentence.parsed.warning_indexes or any(candidate.mention.qualifiers for candidate in sentence.mentions):
            return None
        foods.update(candidate.mention.food for candidate in sentence.mentions)
        for kind, subject in sentence.parsed.statements:
            if kind in ("label", "mention") and subject.food and len(subject.restrictions) == 1:
                foods.add(subject.food)
            elif kind != "claim":
                return None
    return frozenset(foods)


def find_url_hosts(text: str) -> list[str]:
    """Return the host names and e-mail addresses in `text`, which `parse_text` skips."""
    return _URL_HOST.findall(text) if "." in text else []


def _parse_text(taxonomy: Taxonomy, text: str, includes_foods: bool) -> list[TextSentence]:
    sentences = []
    for words in _split_sentences(text):
        parsed = parse_sentence(taxonomy, _URL_HOST.sub(" ", words) if "." in words else words)
        sentences.append(TextSentence(words, parsed, list(_iter_mentions(taxonomy, parsed)) if includes_foods else []))
    return sentences


_parse_text_cached = lru_cache(TEXT_CACHE_SIZE)(_parse_text)
"""Recipes share their tags, categories and notices."""


def _split_sentences(text: str) -> Iterator[str]:
    """Yield the sentences of `text`. A wrapped line continues, and a bulleted list stays with its heading."""
    text = _HTML_MARKUP.sub(" ", _HTML_LINE_BREAK.sub("\n", text))
    text = _BOLD_TEXT.sub(r" \1 ", text)
    if "\n" in text:
        text = _WRAPPED_LINE_END.sub(" ", text)
        text = _BULLETED_LIST.sub(lambda match: " " + _BULLET.sub("; ", match[0].strip())[2:], text)
    return filter(None, map(str.strip, _SENTENCE_BOUNDARY.split(text)))


def _iter_mentions(taxonomy: Taxonomy, sentence: ParsedSentence) -> Iterator[ProseMention]:
    """Yield the foods of `sentence` as in a method, except that "served with bread" and a bare "butter" add them."""
    text = _SERVING_PARTICIPLE.sub(
        lambda match: match[0] if match[1] in WORD_LISTS["recommendations"] else match[1] or "", sentence.unclaimed_text
    )
    # "Shared fryer" is no chicken, and the "soy" of "contains soy" is not short for soy sauce, whose phrase is "".
    stated_phrases = [subject for kind, subject in sentence.statements if kind in ("warning", "label")]
    stated_phrases += [phrase for phrase in sentence.phrases if phrase.cue in WARNING_CUES | {Cue.NEUTRAL}]
    stated_words = {word for phrase in stated_phrases for word in ("", phrase.text, *phrase.text.split())}
    candidates = {
        (candidate.mention, candidate.usage, candidate.dismissal_reason): candidate
        for candidate in parse_prose(taxonomy, text, frozenset())
    }
    reasons = _find_dismissal_reasons(sentence)
    for candidate in candidates.values():
        # A claim such as "nut-free" is on record as a statement.
        if candidate.mention.phrase not in stated_words and candidate.dismissal_reason != "negation":
            is_bare = candidate.usage is Usage.PLAIN and f"the {candidate.mention.phrase}" not in text
            yield candidate._replace(
                usage=Usage.INTRODUCED if is_bare else candidate.usage,
                dismissal_reason=candidate.dismissal_reason or reasons.get(candidate.mention.phrase),
            )


def _find_dismissal_reasons(sentence: ParsedSentence) -> dict[str, DismissalReason | None]:
    """Map each food's phrase to a reason if it occurs only in suggestions ("great on toast") and comparisons.

    Their scope has one noun phrase and its alternatives: in "instead of rice we use noodles", the noodles count.
    """
    reasons: dict[str, DismissalReason | None] = {}
    reason = None
    remaining_length = 0
    for index, phrase in enumerate(sentence.phrases):
        remaining_length -= 1
        if phrase.cue in _REASONS_BY_CUE:
            reason, remaining_length = _REASONS_BY_CUE[phrase.cue], MAX_SCOPE_PHRASES
        elif phrase.cue is Cue.ALTERNATIVE and reason:
            remaining_length = MAX_SCOPE_PHRASES
        elif (
            remaining_length < 0
            or phrase.is_punctuation
            or phrase.text == "with"
            or phrase.cue not in (None, Cue.FILLER, Cue.ALLERGEN)
            or (sentence.phrases[index - 1].food and not phrase.food)
        ):
            reason = None
        if phrase.food:
            reasons[phrase.text] = reasons.get(phrase.text, reason) and reason
    return reasons
