"""The meanings of a recipe's allergen codes, from its `allergen_codes` and from the legends in its notes."""

from collections.abc import Iterable
from functools import lru_cache

from plateclick_client.schemas.allergen_codes import NO_CODES_SCHEME, parse_code_legend
from plateclick_recipes.analysis.statements.codes import get_parent_code
from plateclick_recipes.analysis.statements.legends import LegendEntry, parse_meaning
from plateclick_recipes.analysis.statements.scanner import Phrase
from plateclick_recipes.ingredients import Taxonomy

SETTING_CACHE_SIZE = 64


class CodeLegend:
    """A code that has several definitions has all of their meanings, so another legend never removes an allergen."""

    def __init__(self, taxonomy: Taxonomy, setting: str | None) -> None:
        self._ignores_undefined_codes = (setting or "").lower() == NO_CODES_SCHEME
        self.subjects_by_code: dict[str, tuple[Phrase, ...]] = {}
        if setting:
            self.add_entries(_parse_setting(taxonomy, setting))

    def add_entries(self, entries: Iterable[LegendEntry]) -> None:
        for code, subjects in entries:
            self.subjects_by_code[code] = self.subjects_by_code.get(code, ()) + subjects

    def find_subjects(self, code: str) -> tuple[Phrase, ...] | None:
        """Return what `code` and its parent code stand for, or None if neither is defined."""
        codes = [name for name in dict.fromkeys([code, get_parent_code(code)]) if name in self.subjects_by_code]
        if not codes and not self._ignores_undefined_codes:
            return None
        return tuple(subject for name in codes for subject in self.subjects_by_code[name])


@lru_cache(SETTING_CACHE_SIZE)
def _parse_setting(taxonomy: Taxonomy, setting: str) -> list[LegendEntry]:
    """Return the entries whose meanings are understood."""
    meanings = ((code, parse_meaning(taxonomy, meaning)) for code, meaning in parse_code_legend(setting))
    return [LegendEntry(code.lower(), subjects) for code, subjects in meanings if subjects is not None]
