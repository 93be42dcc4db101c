"""Converts Markdown that states an allergen or a diet by its layout, such as a table or a check box, into notes."""

import re
from collections.abc import Iterator

from plateclick_recipes.imports.parsing.allergens.restriction_columns import CLAIM_FIELDS
from plateclick_recipes.imports.parsing.columns import RESTRICTION_FIELDS, map_column
from plateclick_recipes.imports.parsing.tables.headers import MAX_COLUMN_NAME_LENGTH

_DENIED_CLAIM = re.compile(r"^\[ \] (.{1,40})$|~~([^~\n]{1,40})~~", re.M)
_TABLE_SEPARATOR = re.compile(r"[\s|:-]+")


def iter_restriction_notes(text: str) -> Iterator[tuple[str, str]]:
    """Yield ("Vegan", "no") for "[ ] Vegan", "~~Vegan~~", and a table with that column or row."""
    for unchecked_claim, deleted_claim in _DENIED_CLAIM.findall(text):
        if map_column(claim := unchecked_claim or deleted_claim, ()).field in CLAIM_FIELDS:
            yield claim, "no"
    lines = text.splitlines()
    if len(lines) < 3 or "|" not in lines[1] or not _TABLE_SEPARATOR.fullmatch(lines[1]):
        return
    header, _, *rows = ([cell.strip() for cell in line.strip().strip("|").split("|")] for line in lines)
    for cells in [header, *rows]:
        pairs = [] if cells is header else list(zip(header, cells, strict=False))
        if len(cells) == 2 and not _is_restriction_name(cells[1]):
            pairs.append((cells[0], cells[1]))
        yield from ((name, value) for name, value in pairs if value and _is_restriction_name(name))


def _is_restriction_name(name: str) -> bool:
    return map_column(name[:MAX_COLUMN_NAME_LENGTH], ()).field in RESTRICTION_FIELDS
