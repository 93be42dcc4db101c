"""Checks the restrictions of each ingredient line in labeled_lines/*.txt."""

import re
from pathlib import Path

import pytest

from plateclick_client.schemas.diet import ALLERGENS, DIETS
from plateclick_recipes.analysis.ingredient_analysis import analyze_ingredients


def load_cases():
    paths = sorted(Path(__file__).with_name("labeled_lines").glob("*.txt"))
    for row in (row for path in paths for row in path.read_text(encoding="utf-8").splitlines()):
        if heading := re.fullmatch(r"\[(.*)\|(.*)\]", row):
            violated, satisfied = (set(names.split()) for names in heading.groups())
            assert violated | satisfied <= {*ALLERGENS, *DIETS, "unknown"}
        elif row and not row.startswith("#"):
            yield from (pytest.param(line, violated, satisfied, id=line) for line in row.split("; "))


@pytest.mark.parametrize(("line", "violated", "satisfied"), list(load_cases()))
def test_line_violates_the_labeled_restrictions(taxonomy, line, violated, satisfied):
    analysis = analyze_ingredients(taxonomy, "House dish", [line, "1 cup water"])
    restrictions = {*analysis.allergens, *analysis.ruled_out}
    assert analysis.unknown_lines == ((line,) if "unknown" in violated else ())
    assert violated - {"unknown"} <= restrictions
    assert not satisfied & restrictions
