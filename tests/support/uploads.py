"""Builds import files in memory, and runs them through the parser or the API."""

import csv
import io
import json
from functools import cache
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl

from plateclick_client.schemas.imports import ImportOptions
from plateclick_client.schemas.recipes import IdentifiedRecipe
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.catalog.records import RecipeUpsert
from plateclick_recipes.imports.parsing.detection import parse_file
from plateclick_recipes.imports.parsing.input_file import InputFile
from tests.support.server import wait_until

MATRIX_HEADERS = [
    *("Celery", "Cereals containing gluten", "Crustaceans", "Eggs", "Fish", "Lupin", "Milk", "Molluscs", "Mustard"),
    *("Nuts", "Peanuts", "Sesame seeds", "Soya", "Sulphur dioxide (sulphites)"),
]
IMPORT_TIMEOUT_SECONDS = 120


def build_matrix_cells(*marked_headers, mark="✓"):
    return [mark if header in marked_headers else "" for header in MATRIX_HEADERS]


def to_bytes(content):
    text = json.dumps(content) if isinstance(content, dict | list) else content
    return text.encode() if isinstance(text, str) else text


def build_csv(rows, **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows(rows)
    return stream.getvalue()


def build_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def build_zip(files):
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, to_bytes(content))
    return file.getvalue()


def build_input_file(content, name="upload", **options):
    return InputFile.from_upload(io.BytesIO(to_bytes(content)), ImportOptions(name=name, **options))


def parse_content(content, name="upload", **options):
    return list(parse_file(build_input_file(content, name, **options)))


@cache
def load_analyzer():
    return AnalyzerProvider(None).get_analyzer()


def analyze_entry(entry):
    """Validate a parsed recipe as an import does, and return its analysis."""
    recipe = IdentifiedRecipe.model_validate(entry.fields.to_dict())
    [upsert] = RecipeUpsert.build_upserts("tenant", [(recipe.id, recipe)], load_analyzer())
    return upsert.record.analyze(load_analyzer())


def find_allergens(entry):
    return set(analyze_entry(entry).assessment.allergens)


def build_edited_workbook(rows, edit):
    workbook = openpyxl.load_workbook(io.BytesIO(build_workbook(Menu=rows)))
    edit(workbook.active)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def wait_for_import(api, job):
    def find_finished_import():
        current_job = api.request_json("GET", f"/v1/imports/{job['id']}")
        return current_job if current_job["finished_at"] else None

    return wait_until(find_finished_import, IMPORT_TIMEOUT_SECONDS)


def run_import(api, content, **options):
    """Return the finished import with its report under "rows". "counts" omits zeros and `with_unknown_lines`."""
    response = api.post("/v1/imports", content=to_bytes(content), params=options)
    assert response.status_code == 202, response.text
    job = wait_for_import(api, response.json())
    counts = {name: count for name, count in job["counts"].items() if count and name != "with_unknown_lines"}
    return job | {"rows": api.list_all_items(f"/v1/imports/{job['id']}/rows", limit=200), "counts": counts}
