"""Fixtures for the tests of recipe analysis."""

import pytest

from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.ingredients import Taxonomy
from tests.recipes.analysis.support import PLAIN_RECIPE


@pytest.fixture(scope="session")
def taxonomy():
    return Taxonomy.load()


@pytest.fixture(scope="session")
def analyzer(taxonomy):
    return RecipeAnalyzer(taxonomy)


@pytest.fixture(scope="session")
def analyze_dish(analyzer):
    """Return a function that analyzes PLAIN_RECIPE with other values for some of its fields."""
    return lambda **fields: analyzer.analyze_recipe(PLAIN_RECIPE | fields)
