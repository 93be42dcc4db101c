"""Shared values and accessors for the tests of recipe analysis."""

PLAIN_RECIPE = {"title": "House dish", "ingredients": ["200 g rice", "400 ml coconut milk"]}
"""A complete recipe without restrictions. In its texts, "the milk" can refer to the coconut milk."""
LIST_FIELDS = ("ingredients", "instructions", "tags", "notes", "menus")


def get_restrictions(analysis):
    return {*analysis.assessment.allergens, *analysis.assessment.ruled_out}


def get_warnings(analysis):
    return [(warning.code, warning.field, warning.words) for warning in analysis.warnings]


def build_fields(field, text):
    """Return the field `field` of PLAIN_RECIPE with `text` added to it."""
    if field in LIST_FIELDS:
        return {field: [*PLAIN_RECIPE.get(field, []), text]}
    return {field: f"{PLAIN_RECIPE['title']} - {text}" if field == "title" else text}
