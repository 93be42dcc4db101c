"""The `plateclick import` command."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from pydantic import ValidationError

from plateclick.commands.options import DataDirectoryOption, load_settings
from plateclick.connection import connect_client
from plateclick_client.schemas.allergen_codes import CODE_SCHEMES
from plateclick_client.schemas.errors import format_field_errors, to_field_errors
from plateclick_client.schemas.events import EventType
from plateclick_common.errors import CommandError
lazy from plateclick.upload.uploader import run_imports
lazy from plateclick_client.schemas.imports import ImportOptions

LOCATIONS_HELP = (
    "CSV, xlsx, JSON, JSON Lines, a recipe web page, a recipe app's export, or a directory or zip of recipes or photos."
)
ALLERGEN_CODES_HELP = (
    f"The meaning of codes such as (1,7): one of {', '.join(CODE_SCHEMES)}, or a legend such as '1=gluten, 7=milk'."
)


def _create_parsing_option(flag: str, help_text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(flag, help=help_text, rich_help_panel="Options for ambiguous files")
    return option


def import_files(
    locations: Annotated[list[str], typer.Argument(metavar="PATH_OR_URL...", help=LOCATIONS_HELP)],
    menu: Annotated[str | None, typer.Option("--menu", help="Add every imported recipe to this menu.")] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove the recipes that are not in the file from that menu.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the outcome without changing anything.")] = False,
    report_path: Annotated[
        Path | None, typer.Option("--report", dir_okay=False, help="Write every row's outcome to this file.")
    ] = None,
    column_mappings: Annotated[
        list[str] | None, _create_parsing_option("--map", "FIELD=COLUMN, such as 'title=Dish name'. Repeatable.")
    ] = None,
    allergen_codes: Annotated[str | None, _create_parsing_option("--allergen-codes", ALLERGEN_CODES_HELP)] = None,
    encoding: Annotated[
        str | None, _create_parsing_option("--encoding", "The character encoding, such as windows-1252.")
    ] = None,
    decimal_separator: Annotated[
        Literal["point", "comma"] | None,
        _create_parsing_option("--decimal", "The decimal separator, for numbers such as 1,234."),
    ] = None,
    date_order: Annotated[
        Literal["day-first", "month-first"] | None,
        _create_parsing_option("--dates", "The date order, for dates such as 01/02/2024."),
    ] = None,
    event_type: Annotated[
        EventType | None, _create_parsing_option("--event-type", "The event type, for a history file that has none.")
    ] = None,
    best_rating: Annotated[
        int | None, _create_parsing_option("--best-rating", "The maximum rating in a history file. Default: 5.")
    ] = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Upload recipes, photos or events to the running server, and wait until the recipes are ready for quizzes.

    A recipe replaces the one with its id. If a row or photo fails, the others are imported and the exit status is 1.
    """
    settings = load_settings(data_directory)
    if report_path and report_path.resolve() in {Path(location).resolve() for location in locations}:
        raise CommandError(f"--report would overwrite the input file {report_path}. Specify another file.")
    if prune and (not menu or len(locations) > 1):
        raise CommandError("--prune requires --menu, and exactly one file or directory that contains the entire menu.")
    try:
        options = ImportOptions(
            menu=menu,
            prune=prune,
            dry_run=dry_run,
            map=column_mappings or [],
            allergen_codes=allergen_codes,
            encoding=encoding,
            decimal=decimal_separator,
            dates=date_order,
            event_type=event_type,
            best_rating=best_rating,
        )
    except ValidationError as error:
        raise CommandError(format_field_errors(to_field_errors(error.errors()))) from error
    with connect_client(settings) as client:
        reports = run_imports(client, locations, options, report_path)
    if any(report.has_failures for report in reports):
        raise typer.Exit(1)
