"""Text normalization and tokenization, shared by the taxonomy and the parser."""

import html
import re
import unicodedata

_COMBINING_ACCENT = re.compile("[\u0300-\u036f]")
_DELETED_CHARACTER = re.compile("['`´‘’ʼ\u200b\u00ad™]")
_DOMAIN_NAME = re.compile(r"(?<![\w-])[\w-]+\.com\b")
_HTML_ENTITY = re.compile(r"&#?\w{1,8};")
_LOWERCASE_ASCII_WORDS = re.compile("[a-z]+(?: [a-z]+)*")
_TRANSLITERATIONS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i", "⁄": "/", "、": ","})

# Thai, Lao, kana and Chinese have no spaces, so each character is a token, and longest-match lookup finds the phrases.
_UNSPACED_SCRIPTS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
# Every other character is part of a word, so that an emoji or an unsupported script yields an unknown token.
_NON_LETTERS = r"\s\d\x00-\x60\x7b-\xbf×÷\u2000-\u206f\u2190-\u22ff\u2500-\u25ff☐✓✔★☆♥♡\u3000-\u303f\ufeff"
_WORD = rf"[^{_NON_LETTERS}{_UNSPACED_SCRIPTS}]+|[{_UNSPACED_SCRIPTS}]"
_NUMBER = r"\d+(?:[./,]\d+)*"
# Separators between concatenated lines are tokens, so "coconut | milk" is not coconut milk.
# The slash of "100g/4oz", the period of "tbsp." and the hyphen of "all-purpose" are not.
_SENTENCE_PERIOD = r"\.(?<=[a-z]{3}\.)(?<!tsp\.|bsp\.|mrs\.)(?=[ a-z])"
_PUNCTUATION = rf"[,;:()\[\]&+—\n|•·!?]|/(?!\s*\d)|{_SENTENCE_PERIOD}|[-–](?<= .)(?= )"
_TOKEN = re.compile(f"{_WORD}|{_NUMBER}|{_PUNCTUATION}")


def normalize_text(text: str) -> str:
    """Return `text` case-folded and without accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _COMBINING_ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()))


def tokenize(text: str) -> list[str]:
    """Split `text` into normalized words, numbers and punctuation. Hyphens split words, and apostrophes are deleted."""
    if ".com" in text:
        text = _DOMAIN_NAME.sub(" ", text)
    if "&" in text:
        text = _HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if text.isascii():  # this and the ASCII case of normalize_text save 4% of the time to analyze English recipes
        return _TOKEN.findall(text.lower().replace("'", "").replace("`", ""))
    return _TOKEN.findall(normalize_text(_DELETED_CHARACTER.sub("", text)).translate(_TRANSLITERATIONS))


def to_lookup_key(text: str) -> str:
    """Return the form in which the lexicon stores `text`: its tokens, joined by spaces."""
    # Most names need no tokenizing. Skipping it halves this function's time over the built-in taxonomy.
    return text if _LOWERCASE_ASCII_WORDS.fullmatch(text) else " ".join(tokenize(text))


def pluralize(phrase: str) -> tuple[str, ...]:
    """Return the candidate English plurals of `phrase`. A candidate that is not a real word is never looked up."""
    if phrase.endswith(("s", "x", "ch", "sh", "o", "i")):
        return phrase + "es", phrase + "s"
    if phrase.endswith("y"):
        return phrase[:-1] + "ies", phrase + "s"
    if phrase.endswith("f"):
        return phrase[:-1] + "ves", phrase + "s"
    return (phrase + "s",)
