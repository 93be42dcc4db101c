"""Fixtures for the tests of the taxonomy and the parser."""

import pytest

from plateclick_recipes.ingredients import Taxonomy


@pytest.fixture(scope="session")
def taxonomy():
    return Taxonomy.load()
