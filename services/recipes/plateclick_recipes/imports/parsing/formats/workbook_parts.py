"""Reads what openpyxl's streaming mode omits: comments, links, drawings, conditional formats and printed text."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from zipfile import ZipFile

from openpyxl.packaging.relationship import get_dependents
from openpyxl.utils import range_boundaries
from openpyxl.xml.functions import fromstring

from plateclick_recipes.imports.parsing.coded_names import ALLERGEN_CODE
from plateclick_recipes.imports.parsing.tables.annotations import CellAnnotation, TableAnnotations, UnreadRange
from plateclick_recipes.imports.parsing.values.cells import CHECK_MARKS

CHUNK_BYTES = 2**20
MAX_PART_BYTES = 16 * 2**20
_RELATIONSHIP_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_ROOT_START_TAG = re.compile(rb"<(?:\w+:)?worksheet\b[^>]*>")
_CELLS_END_TAG = re.compile(rb"</(?:\w{1,20}:)?sheetData\s?>")
_MAX_END_TAG_BYTES = 40
_FORM_CONTROL = re.compile(rb"""ObjectType=["'](?!Note)""")
_STRING_PART = re.compile(r"xl/(?:sharedStrings|worksheets/\w+)\.xml")
_CODE_LIST = re.compile(rf"\(?{ALLERGEN_CODE}(?:[,./ ]{{1,2}}{ALLERGEN_CODE})*\)?")
_MARK_SYMBOLS = {*CHECK_MARKS, *"●•■"}
_PRINT_CODE = re.compile(r'&"[^"]*"|&K\w{6}|&\d+|&[A-Z]')
"""Sets the font or the position of a printed header, or inserts a field such as the page number."""


def read_annotations(archive: ZipFile, sheet_path: str) -> TableAnnotations:
    """Read the annotations of the worksheet at `sheet_path`, whatever the number of its cells."""
    annotations = TableAnnotations()
    rels_path = posixpath.join(posixpath.dirname(sheet_path), "_rels", f"{posixpath.basename(sheet_path)}.rels")
    relationships = list(get_dependents(archive, rels_path)) if rels_path in archive.NameToInfo else []
    link_targets = {}
    for relationship in relationships:
        part_type = relationship.Type.rpartition("/")[2]
        if part_type == "hyperlink":
            link_targets[relationship.Id] = relationship.Target
        elif relationship.Target not in archive.NameToInfo:
            continue
        elif part_type == "comments":
            for comment in fromstring(_read_part(archive, relationship.Target)).iterfind(".//{*}comment"):
                _annotate_cell(annotations, comment.attrib["ref"], "comment", _get_text(comment))
        elif part_type == "drawing":
            _add_drawings(annotations, fromstring(_read_part(archive, relationship.Target)))
        elif part_type == "vmlDrawing" and _FORM_CONTROL.search(_read_part(archive, relationship.Target)):
            annotations.unread_ranges.append(UnreadRange("check boxes or other controls"))
    if _has_mark_formats(archive):
        annotations.unread_ranges.append(UnreadRange("number formats that show symbols"))
    if (settings := _read_sheet_settings(archive, sheet_path)) is not None:
        annotations.unread_ranges += _iter_conditional_ranges(settings)
        for element in settings.iterfind("{*}headerFooter/*"):
            annotations.texts += filter(None, [" ".join(_PRINT_CODE.sub(" ", element.text or "").split())])
        for link in settings.iterfind("{*}hyperlinks/*"):
            if target := link_targets.get(link.get(_RELATIONSHIP_ID)):
                _annotate_cell(annotations, link.get("ref"), "link", target)
    return annotations


def read_superscripts(archive: ZipFile) -> dict[str, str]:
    """Return the codes that are formatted as superscripts, by the text of the whole cell: {"Risotto7,9": "7,9"}."""
    superscripts_by_text = {}
    for member in archive.infolist():
        if not _STRING_PART.fullmatch(member.filename) or member.file_size > MAX_PART_BYTES:
            continue
        if b"superscript" not in (content := archive.read(member)):
            continue
        for string in fromstring(content).iterfind(".//{*}r/.."):
            runs = (run for run in string if run.find(".//{*}vertAlign[@val='superscript']") is not None)
            if codes := ", ".join(text.strip("()") for text in map(_get_text, runs) if _CODE_LIST.fullmatch(text)):
                superscripts_by_text[_get_text(string)] = codes
    return superscripts_by_text


def _has_mark_formats(archive: ZipFile) -> bool:
    """Return whether a number format shows a symbol for 0, which would otherwise be read as no."""
    if "xl/styles.xml" not in archive.NameToInfo or b"numFmt " not in (styles := _read_part(archive, "xl/styles.xml")):
        return False
    for element in fromstring(styles).iterfind(".//{*}numFmt"):
        sections = element.get("formatCode", "").split(";")
        if not _MARK_SYMBOLS.isdisjoint(sections[2] if len(sections) > 2 else sections[0]):
            return True
    return False


def _read_part(archive: ZipFile, path: str) -> bytes:
    if archive.getinfo(path).file_size > MAX_PART_BYTES:
        raise ValueError(f"{path} exceeds the limit of {MAX_PART_BYTES // 2**20} MiB")
    return archive.read(path)


def _read_sheet_settings(archive: ZipFile, sheet_path: str) -> Any:
    """Return the sheet's root element with only the elements that follow its cells, or None if it has no cells."""
    with archive.open(sheet_path) as file:
        buffer = b""
        root_tag = None
        for chunk in iter(partial(file.read, CHUNK_BYTES), b""):
            root_tag = root_tag or _ROOT_START_TAG.search(chunk)
            buffer = buffer[-_MAX_END_TAG_BYTES:] + chunk
            if root_tag and b"sheetData" in buffer and (end_tag := _CELLS_END_TAG.search(buffer)):
                return fromstring(root_tag[0] + buffer[end_tag.end() :] + file.read(MAX_PART_BYTES))
    return None


def _iter_conditional_ranges(settings: Any) -> Iterator[UnreadRange]:
    for element in settings.iterfind(".//{*}conditionalFormatting"):
        for reference in (element.get("sqref") or element.findtext("{*}sqref") or "").split():
            first_column, _, last_column, last_line = range_boundaries(reference)
            unbounded = float("inf")
            yield UnreadRange(
                "conditional formats", (first_column or 1) - 1, (last_column or unbounded) - 1, last_line or unbounded
            )


def _add_drawings(annotations: TableAnnotations, root: Any) -> None:
    """Add each drawing's text and position. A picture or a shape in a cell may be a mark."""
    cause = "pictures or shapes"
    for anchor in root:
        annotations.texts += filter(None, map(_get_text, anchor.iterfind(".//{*}p")))
        first_column = anchor.findtext(".//{*}from/{*}col")
        if first_column is None:
            annotations.unread_ranges.append(UnreadRange(cause))
        else:
            last_column = anchor.findtext(".//{*}to/{*}col") or first_column
            last_row = anchor.findtext(".//{*}to/{*}row") or anchor.findtext(".//{*}from/{*}row")
            annotations.unread_ranges.append(UnreadRange(cause, int(first_column), int(last_column), int(last_row) + 1))


def _annotate_cell(annotations: TableAnnotations, reference: str, kind: Any, text: str) -> None:
    column_number, line, _, _ = range_boundaries(reference)
    annotations.cells_by_line[line or 1].append(CellAnnotation((column_number or 1) - 1, kind, text))


def _get_text(element: Any) -> str:
    return "".join(run.text or "" for run in element.iterfind(".//{*}t")).strip()
