"""SVG placeholder images for recipes that have no photo.

A recipe is reduced to a short name that fully determines its drawing, so drawings need no storage. The names are in
public URLs and stored attributes: do not rename a form, a color or a topping.
"""

from collections.abc import Sequence

from plateclick_recipes.drawings.canvas import Canvas
from plateclick_recipes.drawings.renderer import render_scene
from plateclick_recipes.drawings.spec import DrawingSpec
from plateclick_recipes.drawings.spec_builder import build_drawing_spec

__all__ = ["build_drawing_name", "render_drawing"]


def build_drawing_name(title: str, ingredients: Sequence[str], course: str | None) -> str:
    """Return a name such as "ramen-amber-pork-egg-scallion-417". It contains none of the recipe's own text."""
    return build_drawing_spec(title, ingredients, course).name


def render_drawing(name: str) -> str:
    """Return the SVG document for a `name` from `build_drawing_name`. Raise ValueError for any other string."""
    canvas = Canvas(DrawingSpec.from_name(name))
    render_scene(canvas, canvas.spec.form)
    return canvas.to_svg()
