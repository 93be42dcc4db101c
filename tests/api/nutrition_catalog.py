"""The sample recipes with nutrition and cooking times, for the tests of goals, search, groups and plans."""

from tests.support.samples import MAINS, STYLES, build_recipes

CALORIES_BY_ID = {
    f"{main}-{style}": 200 + 50 * style_index + 10 * main_index
    for style_index, style in enumerate(STYLES)
    for main_index, main in enumerate(MAINS)
}


def build_nutrition_catalog():
    """Return the sample recipes with nutrition, followed by "beef-mystery", which has none."""
    recipes = [
        {
            **recipe,
            "total_minutes": CALORIES_BY_ID[recipe["id"]] // 10,
            "nutrition": {"calories_kcal": CALORIES_BY_ID[recipe["id"]], "protein_g": 20},
        }
        for recipe in build_recipes()
    ]
    return [
        *recipes,
        {"id": "beef-mystery", "title": "Beef mystery", "ingredients": ["beef", "leeks"], "course": "main"},
    ]
