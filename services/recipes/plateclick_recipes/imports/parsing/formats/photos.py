"""Parses a photo whose file name is a recipe's id or title."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from plateclick_client.schemas.recipes import MAX_PHOTO_BYTES
from plateclick_recipes.imports.parsing.entries import ParsedEntry, ParsedRecipe, RawRecipeFields
from plateclick_recipes.imports.parsing.input_file import InputFile

PHOTO_READ_BYTES = MAX_PHOTO_BYTES + 1
"""One byte over the limit, so that photo normalization rejects an oversized file."""


def parse_photo(input_file: InputFile) -> Iterator[ParsedEntry]:
    """Yield a patch for the stored recipe with that id or title. If there is none, the patch creates a recipe."""
    input_file.diagnostics.record_format("photos")
    path = PurePosixPath(input_file.name)
    stem = path.stem.strip()
    title = " ".join(re.split(r"[\s_]+" if " " in stem else r"[_-]+", stem))
    fields = RawRecipeFields(title=title[:1].upper() + title[1:])
    yield ParsedRecipe(fields, photo_path=path.name, photo=input_file.read_head(PHOTO_READ_BYTES), is_patch=True)
