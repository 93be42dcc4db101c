"""Terminal output. Text is never interpreted as markup, and its control characters are escaped."""

from collections.abc import Iterable

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text


def escape_control_characters(text: str) -> str:
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def print_message(text: str, style: str | None = None, error: bool = False) -> None:
    """Print one line in the Rich `style`, to standard output or, with `error`, to standard error."""
    console = Console(stderr=error, markup=False, highlight=False, emoji=False, soft_wrap=True)
    console.print(escape_control_characters(text), style=style)


def print_table(headers: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(*headers, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(escape_control_characters(str(cell))) for cell in row))
    Console().print(table)


def create_progress_bars() -> Progress:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(*columns, console=Console(stderr=True), speed_estimate_period=120)
