"""Tests the names and the SVG documents of placeholder drawings."""

import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plateclick_recipes.drawings import build_drawing_name, render_drawing
from plateclick_recipes.drawings.assets import ANIMAL_TOPPINGS, COLORS, FORMS, GARNISHES, PIECES
from plateclick_recipes.drawings.spec import DrawingSpec

FOOD_WORDS = [*FORMS, *COLORS, *PIECES, *GARNISHES, "with", "or", "stock", "vegan", "(", ",", "\n", "|"]
TEXT = st.text() | st.lists(st.sampled_from(FOOD_WORDS), max_size=8).map(" ".join)


def build_spec(title: str, *ingredients: str, course: str | None = None) -> DrawingSpec:
    return DrawingSpec.from_name(build_drawing_name(title, ingredients, course))


def assert_valid_svg(svg: str) -> None:
    root = ElementTree.fromstring(svg)
    elements = list(root.iter())
    ids = {f"#{element.get('id')}" for element in elements}
    tags = {element.tag.removeprefix("{http://www.w3.org/2000/svg}") for element in elements}
    assert root.get("viewBox") == "0 0 480 480"
    assert tags <= {"svg", "defs", "g", "use", "path", "circle", "ellipse", "rect"}
    assert {element.get("href") for element in elements} <= {*ids, None}
    assert not "".join(root.itertext())
    assert len(svg) < 16_000


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXT, st.lists(TEXT, max_size=8), st.none() | TEXT)
def test_any_recipe_gets_a_name_that_renders(title: str, ingredients: list[str], course: str | None) -> None:
    name = build_drawing_name(title, ingredients, course)
    assert re.fullmatch(r"[a-z0-9_-]{1,100}", name)
    assert_valid_svg(render_drawing(name))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_renders_with_no_toppings_and_with_the_maximum(form: str) -> None:
    assert_valid_svg(render_drawing(f"{form}-{FORMS[form]['color']}-0"))
    assert_valid_svg(render_drawing(f"{form}-red-egg-mince-prawn-lime-herb-cheese-999"))


def test_every_topping_and_color_renders() -> None:
    for topping in (*PIECES, *GARNISHES):
        assert_valid_svg(render_drawing(f"plate-amber-{topping}-1"))
    for color in COLORS:
        assert_valid_svg(render_drawing(f"soup-{color}-1"))


@pytest.mark.parametrize(
    "name",
    [
        "",
        "soup",
        "soup-red",
        "soup-red-1000",
        "soup-red-01",
        "soup-red-١",
        "soup-red-1\n",
        "Soup-red-1",
        "sides-red-1",
        "soup-mauve-1",
        "soup-red-gravel-1",
        "soup-red-egg-egg-1",
        "soup-red-herb-egg-1",
        "soup-red-egg-beef-pork-tofu-corn-1",
        "soup-red-herb-nuts-olive-1",
        "../soup-red-1",
        pytest.param("soup-red" + "-egg" * 10_000 + "-1", id="oversized"),
    ],
)
def test_malformed_name_is_rejected(name: str) -> None:
    with pytest.raises(ValueError, match="is not a drawing name"):
        render_drawing(name)


@pytest.mark.parametrize(
    ("title", "course", "form"),
    [
        ("Miso Ramen", None, "ramen"),
        ("Chicken Noodle Soup", None, "ramen"),
        ("Pasta Salad", None, "salad"),
        ("Chocolate Brownies", None, "squares"),
        ("Steak with Rice", None, "steak"),
        ("Crab Cakes", None, "bites"),
        ("Shepherd’s Pie", None, "bake"),
        ("CRÈME BRÛLÉE", None, "flan"),
        ("Tres Leches (Sponge Cake)", "dessert", "cake"),
        ("Seaside Sunset", "Drinks", "drink"),
        ("Cauliflower Steak", None, "plate"),
        ("麻婆豆腐", None, "plate"),
    ],
)
def test_title_and_course_select_the_form(title: str, course: str | None, form: str) -> None:
    assert build_spec(title, course=course).form == form


@pytest.mark.parametrize(
    "recipe",
    [
        ("Risotto", "1 l chicken stock", "2 tbsp fish sauce", "duck fat"),
        ("Leek Soup", "500 ml chicken or vegetable stock"),
        ("Black Bean Chipotle Burger", "4 burger buns"),
        ("Veggie Burger",),
        ("Vegan Sausage Casserole", "6 sausages"),
        ("Stir-Fry", "200 g oyster mushrooms", "egg noodles", "plant-based mince"),
        ("Fish-Fragrant Aubergine",),
        ("Cauliflower Wings",),
        ("Tomato Salad", "4 beef tomatoes", "2 egg yolks"),
        ("Gnocchi", "2 eggs"),
    ],
)
def test_flavorings_and_imitations_yield_no_animal_pieces(recipe: tuple[str, ...]) -> None:
    assert ANIMAL_TOPPINGS.isdisjoint(build_spec(*recipe).pieces)


@pytest.mark.parametrize(("line", "piece"), [("2 tuna steaks", "salmon"), ("200 g crab meat", "prawn")])
def test_cut_of_seafood_is_not_beef(line: str, piece: str) -> None:
    assert build_spec("Supper", line).pieces == (piece,)


def test_title_toppings_precede_ingredient_toppings() -> None:
    ramen = build_spec("Pork Ramen", "100 g sweetcorn", "2 eggs, boiled", "3 spring onions")
    assert (ramen.pieces, ramen.garnishes) == (("pork", "egg", "corn"), ("scallion",))


def test_different_titles_with_one_form_render_differently() -> None:
    assert render_drawing(build_drawing_name("Monday Soup", [], None)) != render_drawing(
        build_drawing_name("Tuesday Soup", [], None)
    )


def test_drawing_is_independent_of_the_hash_seed() -> None:
    recipe = ("Prawn Laksa", ["tofu", "1 lime", "coriander"], "main")
    program = (
        "from plateclick_recipes.drawings import build_drawing_name, render_drawing\n"
        f"print(render_drawing(build_drawing_name(*{recipe})), end='')"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess_svg = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert subprocess_svg == render_drawing(build_drawing_name(*recipe))
