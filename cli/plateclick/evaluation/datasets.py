"""Readers for a dataset's `ratings.csv` and `cooked.csv`."""

import csv
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path

from plateclick_common.errors import CommandError

ID_COLUMNS = ("person", "item")


def read_ratings(path: Path, neutral_rating: float | None = None) -> list[dict[str, float]]:
    """Return each user's ratings by recipe id, minus `neutral_rating`, which defaults to the middle of their range.

    If a user rated a recipe twice, the later row applies.
    """
    rows = list(_read_rows(path, "rating", _parse_rating, is_required=True))
    min_rating = min(rating for *_, rating in rows)
    max_rating = max(rating for *_, rating in rows)
    if min_rating == max_rating:
        raise CommandError(f"{path}: every rating is {min_rating:g}, so there is no order to predict.")
    if neutral_rating is None:
        neutral_rating = min_rating / 2 + max_rating / 2
    elif not min_rating <= neutral_rating < max_rating:
        raise CommandError(
            f"--neutral must be at least {min_rating:g} and below {max_rating:g}, the range of {path}, "
            f"but is {neutral_rating:g}."
        )
    ratings_by_user: dict[str, dict[str, float]] = defaultdict(dict)
    for user_id, recipe_id, rating in rows:
        ratings_by_user[user_id][recipe_id] = rating - neutral_rating
    return list(ratings_by_user.values())


def read_histories(path: Path) -> list[list[str]]:
    """Return the recipe ids that each user cooked, ordered by the optional `date` column and then by line."""
    meals_by_user: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for user_id, recipe_id, timestamp in _read_rows(path, "date", _parse_timestamp, is_required=False):
        meals_by_user[user_id].append((timestamp, recipe_id))
    return [[recipe_id for _, recipe_id in sorted(meals, key=itemgetter(0))] for meals in meals_by_user.values()]


def _parse_rating(text: str | None) -> float:
    try:
        if math.isfinite(rating := float(text or "")):
            return rating
    except ValueError:
        pass
    raise ValueError("is not a number, such as 4 or 3.5")


def _parse_timestamp(text: str | None) -> float:
    if text is None:
        return 0
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("is not a date, such as 2025-06-20 or 2025-06-20T18:30:00+02:00") from None
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def _read_rows[Value](
    path: Path, value_column: str, parse_value: Callable[[str | None], Value], is_required: bool
) -> Iterator[tuple[str, str, Value]]:
    """Yield each row's user id, recipe id and parsed `value_column`, which the file must have if `is_required`."""
    required_columns = (*ID_COLUMNS, value_column) if is_required else ID_COLUMNS
    is_empty = True
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, strict=True)
        try:
            header = [name.strip().lower() for name in next(reader, [])]
            if missing_columns := [name for name in required_columns if name not in header]:
                raise CommandError(
                    f"{path} has no column {missing_columns[0]!r}. Its first line must be: {','.join(required_columns)}"
                )
            for cells in filter(any, reader):
                if len(cells) != len(header):
                    raise ValueError(f"expected {len(header)} cells, as in the first line, and found {len(cells)}")
                yield _parse_row(dict(zip(header, map(str.strip, cells), strict=True)), value_column, parse_value)
                is_empty = False
        except UnicodeDecodeError as error:
            raise CommandError(f"{path} is not UTF-8. Save it with that encoding.") from error
        except (csv.Error, ValueError) as error:
            raise CommandError(f"{path}, line {reader.line_num}: {error}.") from error
    if is_empty:
        raise CommandError(f"{path} has no rows.")


def _parse_row[Value](
    row: Mapping[str, str], value_column: str, parse_value: Callable[[str | None], Value]
) -> tuple[str, str, Value]:
    for column in ID_COLUMNS:
        if not row[column]:
            raise ValueError(f"the {column} is empty")
    try:
        return row["person"], row["item"], parse_value(row.get(value_column))
    except ValueError as error:
        raise ValueError(f"the {value_column} {row[value_column][:40]!r} {error}") from error
