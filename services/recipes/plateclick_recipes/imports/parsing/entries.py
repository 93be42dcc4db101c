"""The records that every parser yields."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter
from typing import Any, TypedDict

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from plateclick_client.schemas.events import EventInput

MAX_LOOKAHEAD_ENTRIES = 100
INGREDIENTS_NOTE_NAME = "Ingredients"
LINK_NOTE_NAME = "Link"
SECTION_NOTE_NAME = "Section"
NOTICE_NOTE_NAME = "Notice"
REMARK_NOTE_NAME = "Remark"
SHEET_NOTE_NAME = "Sheet"
SOURCE_TITLE_NOTE_NAME = "Source title"

type Omittable[Value] = Value | UnsetType


class RawReview(TypedDict):
    allergens: list[str]
    diets: list[str] | None
    standard: str


class RawRecipeFields(Struct, kw_only=True):
    """The fields of a `RecipeInput` before validation.

    UNSET means that the file omits the field, which differs from None: an omitted field may keep its stored value.
    A malformed file can put a value of another type in a field. Validation then rejects the recipe.
    """

    id: Omittable[str | None] = UNSET
    title: Omittable[str | None] = UNSET
    description: Omittable[str | None] = UNSET
    ingredients: Omittable[list[str]] = UNSET
    ingredients_complete: Omittable[bool] = UNSET
    instructions: Omittable[list[str]] = UNSET
    notes: Omittable[list[str]] = UNSET
    sub_recipes: Omittable[list[str]] = UNSET
    price: Omittable[float | None] = UNSET
    image: Omittable[str] = UNSET
    course: Omittable[str | None] = UNSET
    cuisine: Omittable[str | None] = UNSET
    tags: Omittable[list[str]] = UNSET
    menus: Omittable[list[str]] = UNSET
    total_minutes: Omittable[float] = UNSET
    servings: Omittable[float | None] = UNSET
    nutrition: Omittable[dict[str, float]] = UNSET
    source_url: Omittable[str | None] = UNSET
    credit: Omittable[str | None] = UNSET
    metadata: Omittable[dict[str, Any]] = UNSET
    declared_allergens: Omittable[list[str]] = UNSET
    allergen_codes: Omittable[str] = UNSET
    review: Omittable[RawReview | None] = UNSET

    def to_dict(self) -> dict[str, Any]:
        """Return the fields that are not UNSET."""
        return {name: value for name, value in asdict(self).items() if value is not UNSET}


@dataclass(kw_only=True, slots=True)
class ParsedEntry:
    file: str | None = None
    """The member's path in an archive, or the sheet's name in a workbook."""
    line: int = 1
    warnings: list[str] = field(default_factory=list)


@dataclass(slots=True)
class ParsedRecipe(ParsedEntry):
    fields: RawRecipeFields
    source: list[tuple[str, object]] = field(default_factory=list)
    """The source record's keys and values, at any depth. Each text in it that `fields` lacks becomes a note."""
    named_notes: list[tuple[str, str]] = field(default_factory=list)
    """The (name, text) of each text that is a note even if `fields` has the same words. The name may be empty."""
    note_names: frozenset[str] = frozenset()
    """The names under which the source has or could have notes. Stored notes with these names are replaced."""
    replaces_notes: bool = False
    """True if the file has the `notes` field itself, as an export does."""
    has_parsed_ingredients: bool = False
    """True if an incomplete list would have been marked, so a stored `ingredients_complete` of false is outdated."""
    photo_path: str | None = None
    photo: bytes | None = None
    is_patch: bool = False
    """True for a photo or an allergen matrix row, which extends the stored recipe with the same title."""
    replaces_declared_allergens: bool = False
    """True if the file has an explicit allergen list. Matrix marks only extend the stored list."""
    lacks_ingredient_column: bool = False
    """True for a table such as a price list, whose rows must not remove a stored recipe's ingredients."""
    same_title_ids: Sequence[str] = ()
    """Other stored recipes that this row describes, which get its allergens and notes."""

    @property
    def recipe_id(self) -> str:
        """The provided or generated id. `parse_file` gives every recipe one."""
        return str(self.fields.id)


@dataclass(slots=True)
class ParsedEvents(ParsedEntry):
    events: list[EventInput]


@dataclass(slots=True)
class RejectedEntry(ParsedEntry):
    reason: str
    recipe_id: str | None = None


@dataclass(slots=True)
class SkippedEntry(ParsedEntry):
    reason: str


def parse_or_reject[*Arguments](
    line: int, parse: Callable[[*Arguments], ParsedEntry], *arguments: *Arguments
) -> ParsedEntry:
    """Return `parse(*arguments)`, or a RejectedEntry if it fails, so that one invalid row never stops the import."""
    try:
        entry = parse(*arguments)
    except ValueError as error:
        entry = RejectedEntry(str(error))
    except (TypeError, AttributeError, LookupError, ArithmeticError, RecursionError) as error:
        entry = RejectedEntry(f"does not have the structure that its format requires ({error})")
    entry.line = line
    return entry


def get_dependency_rank(entry: ParsedEntry) -> int:
    """Return 0 for a recipe, 1 for a row of a table such as a price list, 2 for a patch and 3 for events.

    An entry may refer, by id or title, to a recipe that an entry of a lower rank defines.
    """
    if isinstance(entry, ParsedRecipe):
        return 2 if entry.is_patch else int(entry.lacks_ingredient_column)
    return 3 if isinstance(entry, ParsedEvents) else 0


def chain_in_dependency_order(parsers: Iterable[Callable[[], Iterator[ParsedEntry]]]) -> Iterator[ParsedEntry]:
    """Yield the entries of an archive's members or a workbook's sheets, in the order of `get_dependency_rank`.

    Each of `parsers` is classified by its first recipe or event, and is called again if it has to be deferred.
    """
    deferred_parsers = []
    for parse in parsers:
        entries = parse()
        lookahead = []
        for entry in islice(entries, MAX_LOOKAHEAD_ENTRIES):
            lookahead.append(entry)
            if isinstance(entry, ParsedRecipe | ParsedEvents):
                break
        if lookahead and (rank := get_dependency_rank(lookahead[-1])):
            deferred_parsers.append((rank, parse))
        else:
            yield from chain(lookahead, entries)
    for _, parse in sorted(deferred_parsers, key=itemgetter(0)):
        yield from parse()
