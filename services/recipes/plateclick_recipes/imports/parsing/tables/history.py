"""Parses the rows of an event history: which user viewed, cooked, ordered or rated which recipe, and when."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, time, timedelta
from math import ceil
from pathlib import PurePosixPath
from typing import Any

from pydantic import TypeAdapter, ValidationError

from plateclick_client.schemas.errors import format_field_errors, to_field_errors
from plateclick_client.schemas.events import EVENT_TYPES, EventInput
from plateclick_recipes.imports.parsing.aliases import lookup_alias
from plateclick_recipes.imports.parsing.columns import TableColumn
from plateclick_recipes.imports.parsing.entries import ParsedEvents, RejectedEntry
from plateclick_recipes.imports.parsing.errors import FileParseError
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.recipe_ids import compute_digest
from plateclick_recipes.imports.parsing.values.cells import (
    NULL_PLACEHOLDERS,
    Cells,
    NumberedRow,
    parse_id,
    stringify_number,
)
from plateclick_recipes.imports.parsing.values.dates import DateOrder, find_valid_date_orders, parse_datetime

DEFAULT_BEST_RATING = 5
MIN_LIKED_FRACTION = 0.7
MIN_NEUTRAL_FRACTION = 0.5
"""A rating below this fraction of the best rating is a dislike."""
MINUTES_PER_DAY = 24 * 60
MAX_OUT_OF_SCALE_FRACTION = 0.05
"""Up to this fraction of the ratings may exceed DEFAULT_BEST_RATING. They are rejected as typing errors."""
SHORT_SCALE_BEST_RATING = 3
MIN_SHORT_SCALE_RATING_COUNT = 20
"""With this many ratings, none above SHORT_SCALE_BEST_RATING, the scale probably ends there."""
_EVENT_LIST_ADAPTER = TypeAdapter(list[EventInput])
_UTC_LABEL = re.compile(r"\b(?:utc|gmt)\b(?![+-])", re.I)
_RATING_SCALE_LABEL = re.compile(r"(?:/|\b[01] ?(?:-|–|to)|out of) ?([1-9]\d{0,2})\b", re.I)
_CANCELED_STATUS = re.compile(r"refund(?!able)|cancel(?!l?able)|void|fail|storn(?!ierbar)", re.I)
_NEGATED_STATUS = re.compile(
    r"(?<![a-z])(?:(?:not|non?|never|nicht|kein)[\s_-]*|un)(?=refund|cancel|void|fail|storn)\w+", re.I
)
_DATE_PREFIX = re.compile(r"^\d+([-/.])\d+\1\d+[ T](?=\d)")


def infer_event_type(path: str) -> str | None:
    """Return the event type in a file's or a sheet's name, such as cooked.csv or "Orders"."""
    for part in reversed(PurePosixPath(path.casefold()).parts[-2:]):
        words = set(re.split(r"[\W_]+", part))
        candidate_words = (word for word in words if word in EVENT_TYPES or word.endswith("s"))
        if event_types := {event_type for word in candidate_words for event_type in lookup_alias("events", word)}:
            return event_types.pop() if len(event_types) == 1 and not words & {"not", "never", "no"} else None
    return None


class EventRowParser:
    def __init__(self, columns: Sequence[TableColumn], rows: Iterable[NumberedRow], input_file: InputFile) -> None:
        """Scan all of `rows` for the date order and the rating scale, so that an ambiguous file stores no event."""
        options = input_file.options
        name_by_field = {column.field: column.name for column in columns}
        scale_match = _RATING_SCALE_LABEL.search(name_by_field.get("rating", ""))
        stated_best_rating = options.best_rating or (scale_match and int(scale_match[1]))
        is_utc = _UTC_LABEL.search(f"{name_by_field.get('at')} {name_by_field.get('time')}")
        self._columns = columns
        self._diagnostics = input_file.diagnostics
        self._default_event_type = options.event_type or infer_event_type(input_file.name)
        self._default_timezone = UTC if is_utc else None
        self._best_rating = stated_best_rating or DEFAULT_BEST_RATING
        self._undated_counts = Counter[str]()
        if not self._default_event_type and not {"type", "rating"} & name_by_field.keys():
            raise FileParseError(f"No column has the event type. Set `event_type` to one of {', '.join(EVENT_TYPES)}.")
        date_examples, rating_counts = self._scan_rows(rows)
        self._date_order = options.dates or _infer_date_order(date_examples)
        if not stated_best_rating and _is_nonstandard_scale(rating_counts):
            raise FileParseError(
                f"The ratings do not appear to be out of {DEFAULT_BEST_RATING}. Set `best_rating` to the maximum."
            )

    def parse_row(self, cells: Cells) -> ParsedEvents:
        values = self._map_cells_to_fields(cells)
        for column, cell in zip(self._columns, cells, strict=False):
            if column.field is None and cell not in (None, ""):
                self._diagnostics.record_unused_column(column.name)
        if _is_canceled(values):
            self._diagnostics.add_note("Refunded and cancelled rows were ignored.")
            return ParsedEvents([])
        fields: dict[str, Any] = {name: parse_id(values[name]) for name in ("user_id", "recipe_id") if name in values}
        if isinstance(id_or_title := fields.get("recipe_id"), str):
            fields["recipe_id"] = id_or_title.replace("/", " ")[:128]  # A title must pass validation as an id.
        fields["at"] = self._parse_timestamp(values)
        events = [{**fields, "type": event_type} for event_type in self._parse_event_types(values)]
        if fields["at"] is None:
            for event in events:
                event["id"] = self._generate_undated_id(event)
        if "event_id" in values:
            events[0]["id"] = stringify_number(values["event_id"])
        return ParsedEvents(_validate_events(events))

    def _scan_rows(self, rows: Iterable[NumberedRow]) -> tuple[dict[frozenset[DateOrder], str], Counter[int]]:
        """Return an example date for each set of valid orders, and a histogram of the ratings, rounded up."""
        date_examples: dict[frozenset[DateOrder], str] = {}
        rating_counts = Counter[int]()
        for line, cells in rows:
            if isinstance(cells, RejectedEntry):
                continue
            values = self._map_cells_to_fields(cells)
            date_value = values.get("at", values.get("time"))
            if valid_orders := find_valid_date_orders(date_value):
                date_examples.setdefault(frozenset(valid_orders), f"{date_value!r} on line {line}")
            if (rating := _parse_rating(values.get("rating"))) is not None:
                rating_counts[min(ceil(rating), DEFAULT_BEST_RATING + 1)] += 1
        return date_examples, rating_counts

    def _map_cells_to_fields(self, cells: Cells) -> dict[str | None, Any]:
        """Return the non-null cells by field. A user id such as "NA" is not a null placeholder."""
        values = (cell.strip() if isinstance(cell, str) else cell for cell in cells)
        return {
            column.field: value
            for column, value in zip(self._columns, values, strict=False)
            if value not in (None, "") and (column.field == "user_id" or str(value).lower() not in NULL_PLACEHOLDERS)
        }

    def _generate_undated_id(self, event: dict[str, Any]) -> str:
        """Hash `event`, and number equal events, so that importing the rows in another order gives the same ids."""
        digest = compute_digest(ascii(event))
        self._undated_counts[digest] += 1
        return f"undated-{digest}-{self._undated_counts[digest]}"

    def _parse_timestamp(self, values: dict[str | None, Any]) -> datetime | None:
        date_value = values.get("at")
        time_value = values.get("time")
        if date_value is None and time_value is None:
            if any(column.field in ("at", "time") for column in self._columns):
                raise ValueError("the date is missing")
            self._diagnostics.add_note("No column has dates, so the events are recorded at the current time.")
            return None
        if date_value and isinstance(time_value, float):  # A fraction of a day, or 19.30 stored as a number.
            time_value = (
                timedelta(minutes=round(time_value * MINUTES_PER_DAY)) if time_value < 1 else f"{time_value:.2f}"
            )
        timestamp = parse_datetime(stringify_number(time_value if date_value is None else date_value), self._date_order)
        if date_value and time_value and timestamp.time() == time():
            time_text = _DATE_PREFIX.sub("", str(time_value))  # The time column may repeat the date.
            timestamp = parse_datetime(f"{timestamp.date()} {time_text}", None)
        return timestamp.replace(tzinfo=timestamp.tzinfo or self._default_timezone)

    def _parse_event_types(self, values: dict[str | None, Any]) -> list[str]:
        type_label = values.get("type", self._default_event_type)
        event_types = []
        if type_label is not None:
            if not (matches := lookup_alias("events", str(type_label))):
                raise ValueError(
                    f"{str(type_label)[:40]!r} is not one of {', '.join(EVENT_TYPES)} or rated; "
                    "if the column is not the event type, map it to ignore"
                )
            event_types = [event_type for event_type in matches if event_type != "rated"]
        if "rating" in values:
            event_types += self._to_rating_event_types(values["rating"])
        elif not event_types:
            raise ValueError("the row has neither an event type nor a rating")
        return list(dict.fromkeys(event_types)) or ["viewed"]

    def _to_rating_event_types(self, value: object) -> list[str]:
        rating = _parse_rating(value, self._best_rating)
        if rating is None or not -1 <= rating <= self._best_rating:
            raise ValueError(f"{str(value)[:40]!r} is not a rating out of {self._best_rating}")
        if rating / self._best_rating >= MIN_LIKED_FRACTION:
            return ["liked"]
        is_unrated = rating == 0 and self._best_rating > 1  # Food.com writes 0 for a review without a rating.
        return ["disliked"] if rating / self._best_rating < MIN_NEUTRAL_FRACTION and not is_unrated else []


def _validate_events(events: list[dict[str, Any]]) -> list[EventInput]:
    """Raise ValueError with the first event's errors. The other events of a row have the same fields."""
    try:
        return _EVENT_LIST_ADAPTER.validate_python(events)
    except ValidationError as error:
        details = ({**detail, "loc": detail["loc"][1:]} for detail in error.errors() if detail["loc"][0] == 0)
        raise ValueError(format_field_errors(to_field_errors(details))) from error


def _is_canceled(values: dict[str | None, Any]) -> bool:
    quantity = _parse_rating(values.get("quantity", 1))  # A quantity has the notation of a numeric rating.
    has_canceled_status = any(
        _CANCELED_STATUS.search(_NEGATED_STATUS.sub("", str(values[field])))
        for field in ("status", "type")
        if field in values
    )
    return has_canceled_status or (quantity is not None and quantity <= 0)


def _parse_rating(value: object, best_rating: int = DEFAULT_BEST_RATING) -> float | None:
    """Parse 4, "4 stars", "4/5" or "★★★★☆". Return None for any other value."""
    if match := re.fullmatch(r"([★⭐]*)☆*", str(value).replace("\ufe0f", "")):
        return len(match[1])
    pattern = rf"([-+]?\d{{1,4}}(?:[.,]\d+)?(?:e[-+]?\d\d?)?)(?: stars?|(?: ?/ ?| out of ){best_rating})?"
    match = re.fullmatch(pattern, str(value), re.I)
    return float(match[1].replace(",", ".")) if match else None


def _is_nonstandard_scale(rating_counts: Counter[int]) -> bool:
    """Return whether the ratings in `rating_counts` suggest a maximum other than DEFAULT_BEST_RATING."""
    max_rating = max(rating_counts, default=DEFAULT_BEST_RATING)
    rating_count = rating_counts.total()
    is_longer_scale = rating_counts[DEFAULT_BEST_RATING + 1] > MAX_OUT_OF_SCALE_FRACTION * rating_count
    is_binary_scale = max_rating == 1
    is_short_scale = 1 < max_rating <= SHORT_SCALE_BEST_RATING and rating_count >= MIN_SHORT_SCALE_RATING_COUNT
    return is_longer_scale or is_binary_scale or is_short_scale


def _infer_date_order(date_examples: dict[frozenset[DateOrder], str]) -> DateOrder | None:
    """Return the order of the unambiguous dates. Raise FileParseError if they conflict, or if all are ambiguous."""
    example_by_order = {order: text for orders, text in date_examples.items() if len(orders) == 1 for order in orders}
    remedy = "Set `dates` to day-first or month-first."
    if len(example_by_order) > 1:
        raise FileParseError(f"The file has dates in both orders: {' and '.join(example_by_order.values())}. {remedy}")
    if date_examples and not example_by_order:
        example = next(iter(date_examples.values()))
        raise FileParseError(f"The date {example} could be day-first or month-first. {remedy}")
    return next(iter(example_by_order), None)
