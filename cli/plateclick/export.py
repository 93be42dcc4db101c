"""Exports a server's catalog to a JSON Lines file, or to a zip file that also has the photos."""

from http import HTTPStatus
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic_core import to_json

from plateclick.terminal import create_progress_bars, print_message
from plateclick_client import ApiError, Client
from plateclick_client.schemas.recipes import ExportedRecipe
from plateclick_common.files import DEFAULT_MODE, open_atomically


def write_export(client: Client, output_path: Path) -> int:
    """Write the catalog in the format that the suffix of `output_path` selects, and return the number of recipes."""
    with open_atomically(output_path, DEFAULT_MODE) as file:
        return _write_archive(client, file) if output_path.suffix == ".zip" else _write_recipes(client, file, None)


def _write_archive(client: Client, file: IO[bytes]) -> int:
    # A zip file is written one member at a time, so the JSON lines are buffered while the photos are added.
    with ZipFile(file, "w") as archive, TemporaryFile() as jsonl_file:
        recipe_count = _write_recipes(client, jsonl_file, archive)
        jsonl_file.seek(0)
        archive.compression = ZIP_DEFLATED
        archive.compresslevel = 1
        with archive.open("recipes.jsonl", "w", force_zip64=True) as member:
            copyfileobj(jsonl_file, member)
    return recipe_count


def _write_recipes(client: Client, jsonl_file: IO[bytes], photo_archive: ZipFile | None) -> int:
    recipe_count = 0
    with create_progress_bars() as progress:
        total = client.get_catalog_status().recipes
        for recipe in progress.track(client.list_exported_recipes(), total, description="Export"):
            row = _to_row(recipe)
            if photo_archive and recipe.photo_hash and (member_name := _archive_photo(client, recipe, photo_archive)):
                row["photo_file"] = member_name
            jsonl_file.write(to_json(row) + b"\n")
            recipe_count += 1
    return recipe_count


def _to_row(recipe: ExportedRecipe) -> dict[str, Any]:
    """Omit default values, except in the fields for which an import would keep the stored recipe's value."""
    fields = recipe.model_dump(exclude={"photo_hash", "is_completeness_stated"}, exclude_defaults=True)
    if recipe.is_completeness_stated:
        fields["ingredients_complete"] = recipe.ingredients_complete
    return {
        "id": recipe.id,
        **{name: value for name, value in fields.items() if value is not None},
        "ingredients": recipe.ingredients,  # Without the key, an import would use the description instead.
        "declared_allergens": recipe.declared_allergens,
        "notes": recipe.notes,
        "sub_recipes": recipe.sub_recipes,
    }


def _archive_photo(client: Client, recipe: ExportedRecipe, archive: ZipFile) -> str | None:
    """Return the photo's name in `archive`, or None if it is missing from the server."""
    member_name = f"photos/{recipe.photo_hash}.jpg"
    try:
        if member_name not in archive.NameToInfo:
            archive.writestr(member_name, client.get_photo(recipe.id))
    except ApiError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        print_message(f"{recipe.id}: its photo is missing from the server, and was omitted.", "yellow", error=True)
        return None
    return member_name
