"""Renders a scene by executing its steps from scenes/*.toml."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import cycle, islice

from plateclick_recipes.drawings.assets import ANIMAL_TOPPINGS, CITRUS_TOPPINGS, SCENES
from plateclick_recipes.drawings.canvas import Canvas, Ellipse, Point
from plateclick_recipes.drawings.spec import DrawingSpec


@dataclass(frozen=True, slots=True)
class SceneStep:
    op: str
    """A key of `_OPERATIONS`."""
    items: str = ""
    """Shapes, colors or a scene. "a b" alternates, "a|b" picks one at random, and "@pieces / a" falls back to a."""
    count: int = 1
    x: float = 0
    y: float = 0
    radius: float = 0
    radius_y: float = 0
    """The ellipse's vertical radius, or the vertical distance from the middle of a row to its end."""
    size: float = 1
    """A shape's scale factor, or a dot's width."""
    rotation: float = 0
    """In degrees."""
    jitter: float = 0
    """The maximum random change to `rotation`."""
    shadow_offset: float = 4
    length: float = 0
    """The length of a dot's stroke."""
    opacity: float = 1
    cutlery: str = ""
    when: str = ""
    """If set, the step runs only for a spec with one of these colors or toppings."""
    unless: str = ""
    """The step is skipped for a spec with one of these colors or toppings."""

    @property
    def ellipse(self) -> Ellipse:
        return Ellipse(self.radius, self.x, self.y, self.radius_y)


def render_scene(canvas: Canvas, scene: str) -> None:
    spec = canvas.spec
    features = {spec.color, *spec.pieces, *spec.garnishes}
    for step in _STEPS_BY_SCENE[scene]:
        if features.isdisjoint(step.unless.split()) and not (step.when and features.isdisjoint(step.when.split())):
            _OPERATIONS[step.op](canvas, step)


def _build_topping_variables(spec: DrawingSpec) -> dict[str, list[str]]:
    """Return the toppings for each variable that `SceneStep.items` may contain."""
    non_citrus = [piece for piece in spec.pieces if piece not in CITRUS_TOPPINGS]
    return {
        "@pieces": list(spec.pieces),
        "@first": (non_citrus or list(spec.pieces))[:1],
        "@weighted": non_citrus[:2] + non_citrus[:1] + non_citrus[2:],  # the first piece occurs twice
        "@citrus": [piece for piece in spec.pieces if piece in CITRUS_TOPPINGS],
        "@eggless": [piece for piece in spec.pieces if piece != "egg"],
        "@vegetables": [piece for piece in non_citrus if piece not in ANIMAL_TOPPINGS],
        "@garnishes": list(spec.garnishes),
    }


def _resolve_shapes(canvas: Canvas, expression: str, count: int) -> list[str]:
    """Evaluate an `expression` in the syntax of `SceneStep.items` to `count` shape names, or to [] if it has none."""
    variables = _build_topping_variables(canvas.spec)
    for option in canvas.random.choice(expression.split("|")).split("/"):
        if shapes := [shape for name in option.split() for shape in variables.get(name, [name])]:
            return list(islice(cycle(shapes), count))
    return []


def _draw_shape(canvas: Canvas, step: SceneStep, shape: str, point: Point, base_rotation: float = 0) -> None:
    rotation = base_rotation + step.rotation + canvas.random.uniform(-1, 1) * step.jitter
    canvas.draw_shape(shape, *point, step.size, rotation, step.shadow_offset)


def _draw_row(canvas: Canvas, step: SceneStep) -> None:
    for index, shape in enumerate(_resolve_shapes(canvas, step.items, step.count)):
        offset = 2 * index / (step.count - 1) - 1 if step.count > 1 else 0
        _draw_shape(canvas, step, shape, (step.x + step.radius * offset, step.y + step.radius_y * offset))


def _scatter_shapes(canvas: Canvas, step: SceneStep) -> None:
    """Distribute shapes evenly over the ellipse, with the central ones on top."""
    shapes = _resolve_shapes(canvas, step.items, step.count)
    placements = list(zip(shapes, canvas.sample_points(step.count, step.ellipse), strict=False))
    for shape, point in reversed(placements):
        _draw_shape(canvas, replace(step, size=step.size * canvas.random.uniform(0.9, 1.1), jitter=180), shape, point)


def _draw_ring(canvas: Canvas, step: SceneStep) -> None:
    start_angle = canvas.random.uniform(0, math.tau)
    for index, shape in enumerate(_resolve_shapes(canvas, step.items, step.count)):
        angle = start_angle + math.tau * index / step.count
        _draw_shape(canvas, step, shape, step.ellipse.get_point(angle), math.degrees(angle) + 90)


def _draw_arc(canvas: Canvas, step: SceneStep) -> None:
    """Draw shapes along the top 148 degrees of the ellipse, rotated by `step.rotation`."""
    for index, shape in enumerate(_resolve_shapes(canvas, step.items, step.count)):
        degrees = -74 + 148 * index / (step.count - 1)
        _draw_shape(canvas, step, shape, step.ellipse.get_point(math.radians(degrees + step.rotation - 90)), degrees)


def _draw_garnished_ring(canvas: Canvas, step: SceneStep) -> None:
    """Draw a ring of nearly upright shapes, each with its own garnishes."""
    for index in range(step.count):
        x, y = step.ellipse.get_point(canvas.spec.seed + math.tau * index / step.count)
        _draw_shape(canvas, replace(step, jitter=22, shadow_offset=7), step.items, (x, y))
        _draw_garnishes(canvas, SceneStep("garnishes", count=4, x=x, y=y, radius=36, size=0.85))


def _draw_sectors(canvas: Canvas, step: SceneStep) -> None:
    """Draw each distinct topping in its own sector of the ellipse."""
    toppings = list(dict.fromkeys(_resolve_shapes(canvas, step.items, 2 * step.count)))[: step.count]
    for index, topping in enumerate(toppings):
        x, y = step.ellipse.get_point(canvas.spec.seed + math.tau * index / len(toppings))
        count = 1 if topping in CITRUS_TOPPINGS else 2 if topping == "egg" else 3
        _draw_row(canvas, replace(step, items=topping, count=count, x=x, y=y, radius=-y / 3, radius_y=x / 3, jitter=25))


def _draw_pieces(canvas: Canvas, step: SceneStep) -> None:
    """Scatter the spec's pieces, or `step.items` if it has none. Citrus is drawn once, at the edge."""
    _scatter_shapes(canvas, replace(step, items=f"@weighted / {step.items}"))
    for citrus in _resolve_shapes(canvas, "@citrus", 1):
        _draw_shape(canvas, step, citrus, step.ellipse.get_point(0.8), -40)


def _draw_garnishes(canvas: Canvas, step: SceneStep) -> None:
    """Scatter the spec's garnishes, or `step.items` if it has none."""
    count = step.count if len(canvas.spec.garnishes) > 1 else math.ceil(step.count * 2 / 3)
    items = f"@garnishes / {step.items}"
    _scatter_shapes(canvas, replace(step, items=items, count=count, size=step.size * 0.88, shadow_offset=2))


def _draw_grains(canvas: Canvas, step: SceneStep) -> None:
    base_color, grain_color, highlight_color = step.items.split()
    count = round(step.radius * (step.radius_y or step.radius) / 90)
    canvas.draw_blob(base_color, step.ellipse)
    canvas.draw_dots(grain_color, count, step.ellipse._replace(radius=step.radius - 6), width=8, length=10)
    canvas.draw_dots(highlight_color, count // 2, step.ellipse._replace(radius=step.radius - 8), width=6, length=9)


def _draw_tableware(canvas: Canvas, step: SceneStep) -> None:
    """Draw the top view of a table: a cloth, loose garnishes, `step.cutlery`, and the plate or bowl in `step.items`."""
    x_sign = canvas.random.choice((-1, 1))
    canvas.draw_shape("overhead")
    _draw_row(canvas, SceneStep("row", "striped_cloth|checked_cloth", x=-x_sign * 140, y=150, rotation=45, jitter=30))
    _scatter_shapes(
        canvas, SceneStep("scatter", "@garnishes", count=2, x=-x_sign * 178, y=-176, radius=26, shadow_offset=3)
    )
    _draw_row(canvas, SceneStep("row", step.cutlery, x=x_sign * 170, y=156, size=0.8, rotation=x_sign * 44))
    _draw_row(canvas, SceneStep("row", step.items, shadow_offset=13))


_OPERATIONS: dict[str, Callable[[Canvas, SceneStep], None]] = {
    "shape": _draw_row,
    "row": _draw_row,
    "scatter": _scatter_shapes,
    "ring": _draw_ring,
    "arc": _draw_arc,
    "garnished_ring": _draw_garnished_ring,
    "sectors": _draw_sectors,
    "pieces": _draw_pieces,
    "garnishes": _draw_garnishes,
    "grains": _draw_grains,
    "tableware": _draw_tableware,
    "blob": lambda canvas, step: canvas.draw_blob(step.items, step.ellipse, step.opacity),
    "dots": lambda canvas, step: canvas.draw_dots(step.items, step.count, step.ellipse, step.size, step.length),
    "scene": lambda canvas, step: render_scene(canvas, step.items),
}
_STEPS_BY_SCENE = {scene: [SceneStep(**step) for step in steps] for scene, steps in SCENES.items()}
