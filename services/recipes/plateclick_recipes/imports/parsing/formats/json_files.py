"""Decodes JSON and JSON Lines files, and passes their values to the recipe parser or the history parser."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO, Any

import ijson

from plateclick_recipes.imports.parsing.entries import ParsedEntry, RejectedEntry
from plateclick_recipes.imports.parsing.errors import FileParseError, UnsupportedContentError
from plateclick_recipes.imports.parsing.formats import json_menus, mealie
from plateclick_recipes.imports.parsing.formats.json_recipes import JsonRecipeParser
from plateclick_recipes.imports.parsing.input_file import MAX_DOCUMENT_LENGTH, MAX_LINE_LENGTH, InputFile
from plateclick_recipes.imports.parsing.tables.headers import is_history_header
from plateclick_recipes.imports.parsing.tables.table_parser import InputTable, parse_table
from plateclick_recipes.imports.parsing.values.cells import NumberedRow

type NumberedValues = Iterator[tuple[int, object]]
"""Pairs of line number or list position, and decoded value or RejectedEntry."""

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
SAMPLE_VALUE_COUNT = 20
_WRAPPED_LIST_START = re.compile(rf'"({"|".join(json_menus.WRAPPER_KEYS)})"\s*:\s*\[')


def is_json_lines(input_file: InputFile) -> bool:
    """Distinguish JSON Lines from one JSON document, by the first lines and the file's suffix."""
    lines = list(islice((line for line in input_file.iter_lines() if line.strip()), SAMPLE_VALUE_COUNT))
    has_suffix = input_file.suffix in JSON_LINES_SUFFIXES
    if lines[0].lstrip().startswith("["):
        return has_suffix and any(map(_is_json_object, lines[1:-2])) and "]" in lines[0]
    if len(lines) == 1:
        return has_suffix and not _WRAPPED_LIST_START.search(lines[0][:1000])
    object_count = sum(_is_json_object(line) for line in lines if line[0] == "{")
    return _is_json_object(lines[0]) or object_count > (0 if has_suffix else len(lines) / 2)


def parse_json(input_file: InputFile) -> Iterator[ParsedEntry]:
    return _parse_values(input_file, "json", partial(_iter_document_values, input_file))


def parse_json_lines(input_file: InputFile) -> Iterator[ParsedEntry]:
    return _parse_values(input_file, "jsonl", partial(_iter_line_values, input_file))


def _parse_values(
    input_file: InputFile, format_name: str, iter_values: Callable[[], NumberedValues]
) -> Iterator[ParsedEntry]:
    sample = islice(iter_values(), SAMPLE_VALUE_COUNT)
    first_object = next((value for _, value in sample if isinstance(value, dict)), {})
    if is_history_header(tuple(first_object), input_file.options):
        yield from parse_table(_build_event_table(iter_values), input_file)
        return
    recipe_parser = JsonRecipeParser(input_file, format_name)
    for line, value in iter_values():
        if isinstance(value, RejectedEntry):
            yield RejectedEntry(value.reason, line=line)
        else:
            yield from recipe_parser.parse_value(line, value)


def _build_event_table(iter_values: Callable[[], NumberedValues]) -> InputTable:
    """Present JSON objects as a table whose header is the union of their keys."""
    keys = list({key: None for _, value in iter_values() if isinstance(value, dict) for key in value})

    def iter_rows() -> Iterator[NumberedRow]:
        yield 0, keys
        for line, value in iter_values():
            if isinstance(value, dict):
                yield line, list(map(value.get, keys))
            else:
                yield line, value if isinstance(value, RejectedEntry) else RejectedEntry("an event must be an object")

    return InputTable("json", iter_rows, default_decimal_mark=".")


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a dict from `pairs`. Raise ValueError if a key is repeated with different values."""
    values = dict(pairs)
    if len(values) < len(pairs):
        for key, value in pairs:
            if values[key] != value:
                raise ValueError(f"{key[:40]}: is a duplicate key")
    return values


_LINE_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_build_object)


def _decode_line(line: str) -> object:
    """Return the decoded value, or a RejectedEntry."""
    if len(line) > MAX_LINE_LENGTH:
        return RejectedEntry(f"the line exceeds the limit of {MAX_LINE_LENGTH // 2**20} MiB")
    try:
        return _LINE_DECODER.decode(line.strip("\ufeff\r\n"))
    except json.JSONDecodeError as error:
        return RejectedEntry(f"not valid JSON ({error.msg}: column {error.pos + 1})")
    except ValueError as error:
        return RejectedEntry(str(error))
    except RecursionError:
        return RejectedEntry("the JSON is nested too deeply")


def _is_json_object(line: str) -> bool:
    return isinstance(_decode_line(line), dict)


def _iter_line_values(input_file: InputFile) -> NumberedValues:
    """Decode each line, except blank lines, code fences and comments."""
    for line_number, line in enumerate(input_file.iter_lines(), 1):
        if line.strip("\ufeff\x1a \t\r\n") and not line.startswith(("```", "//")):
            yield line_number, _decode_line(line)


def _iter_document_values(input_file: InputFile) -> NumberedValues:
    """Decode the document's list items, numbered from 1. A large document is streamed."""
    if input_file.file.seek(0, io.SEEK_END) > MAX_DOCUMENT_LENGTH:
        return enumerate(_stream_list_items(input_file), 1)
    try:
        document = json.loads(input_file.read_text().rstrip("; \t\r\n"), strict=False)
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}, column {error.colno}"
        raise FileParseError(f"The file is not valid JSON ({error.msg}: {position}).") from error
    except (RecursionError, ValueError) as error:
        raise FileParseError("The JSON is nested too deeply, or has a number with too many digits.") from error
    if isinstance(document, dict):
        mealie.reject_backup_document(document)
        document = json_menus.unwrap_document(document)
    return enumerate(document, 1)


def _stream_list_items(input_file: InputFile) -> Iterator[object]:
    item_prefix = _detect_item_prefix(input_file)
    members = _read_wrapper_members(input_file) if item_prefix != "item" else []
    with input_file.open_text() as stream:
        try:
            for item in ijson.items(_Utf8Reader(stream), item_prefix, use_float=True):
                yield json_menus.WrappedObject(item, members) if members and isinstance(item, dict) else item
        except ijson.JSONError as error:
            raise FileParseError(f"The file is not valid JSON ({str(error).splitlines()[0]}).") from error


def _read_wrapper_members(input_file: InputFile) -> list[tuple[str, object]]:
    """Return the members of a large document that concern every recipe, without decoding its lists of records."""
    builder = ijson.ObjectBuilder()
    # A syntax error is reported by the pass that decodes the recipes.
    with input_file.open_text() as stream, suppress(ijson.JSONError):
        events = ijson.parse(_Utf8Reader(stream), use_float=True)
        for prefix, event, value in events:
            if event == "start_array" and prefix in json_menus.WRAPPER_KEYS:
                next((later for later in events if later[0] == prefix), None)
            else:
                builder.event(event, value)
    return json_menus.list_document_members(builder.value)


def _detect_item_prefix(input_file: InputFile) -> str:
    """Return the ijson prefix of the items of a top-level list, or of a list under one of WRAPPER_KEYS."""
    with input_file.open_text() as stream:
        sample = stream.read(2**16).lstrip()
    if sample.startswith("["):
        return "item"
    mealie.reject_backup_file(input_file.file)
    if match := _WRAPPED_LIST_START.search(sample):
        return f"{match[1]}.item"
    raise UnsupportedContentError(
        f"A JSON file over {MAX_DOCUMENT_LENGTH // 2**20} MiB must be a list of recipes, or JSON Lines."
    )


class _Utf8Reader:
    """Encodes a text stream as UTF-8, which is the only input that ijson accepts."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        return self._stream.read(size).encode()
