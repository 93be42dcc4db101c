"""A square canvas with its origin at the center, which collects shapes and serializes them as SVG."""

import math
import random
import re
from collections.abc import Iterator
from string import Template
from typing import NamedTuple

from plateclick_recipes.drawings.assets import SHAPES
from plateclick_recipes.drawings.palette import build_palette
from plateclick_recipes.drawings.spec import DrawingSpec

type Point = tuple[float, float]

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
SHADOW_COLOR = "#2a1008"
BLOB_VERTEX_COUNT = 11
_COLOR_PATTERN = re.compile(r"#[0-9a-f]{3,6}|\$\w+")


class Ellipse(NamedTuple):
    radius: float
    x: float = 0
    y: float = 0
    radius_y: float = 0
    """Zero for a circle."""

    def get_point(self, angle: float, radius_fraction: float = 1) -> Point:
        """Return the point at `angle` radians, and at `radius_fraction` of the way from the center to the edge."""
        radius_x = self.radius * radius_fraction
        radius_y = (self.radius_y or self.radius) * radius_fraction
        return self.x + radius_x * math.cos(angle), self.y + radius_y * math.sin(angle)


class Canvas:
    """`random` is seeded with the drawing's name, so a change in the order of its calls changes every drawing."""

    def __init__(self, spec: DrawingSpec) -> None:
        self.spec = spec
        self.random = random.Random(spec.name)
        self._palette = build_palette(spec)
        self._definition_ids: dict[tuple[str, bool], str] = {}
        self._definitions: list[str] = []
        self._elements: list[str] = []

    def draw_shape(
        self, shape: str, x: float = 0, y: float = 0, scale: float = 1, rotation: float = 0, shadow_offset: float = 0
    ) -> None:
        """Draw `shape`, rotated by `rotation` degrees, over a drop shadow unless `shadow_offset` is 0."""
        transform = (f"rotate({rotation:.0f})" if rotation else "") + (f"scale({scale:.2g})" if scale != 1 else "")
        if shadow_offset:
            shadow_position = f"{x + shadow_offset * 0.7:.0f} {y + shadow_offset:.0f}"
            self._add_reference(shape, f"translate({shadow_position}){transform}", is_shadow=True)
        self._add_reference(shape, f"translate({x:.0f} {y:.0f}){transform}", is_shadow=False)

    def draw_blob(self, color: str, ellipse: Ellipse, opacity: float = 1) -> None:
        """Fill a smooth, randomly distorted `ellipse`. `color` is a palette name or a hex color."""
        vertices = [
            ellipse.get_point(math.tau * index / BLOB_VERTEX_COUNT, self.random.uniform(0.93, 1.1))
            for index in range(BLOB_VERTEX_COUNT)
        ]
        curves = [
            f"{x:.0f} {y:.0f} {(x + next_x) / 2:.0f} {(y + next_y) / 2:.0f}"
            for (x, y), (next_x, next_y) in zip(vertices, vertices[1:] + vertices[:1], strict=True)
        ]
        path = f"M{curves[-1].split(maxsplit=2)[2]}Q{' '.join(curves)}"
        self._elements.append(f'<path d="{path}" fill="{self._palette.get(color, color)}" opacity="{opacity}"/>')

    def draw_dots(self, color: str, count: int, ellipse: Ellipse, width: float = 4, length: float = 0) -> None:
        """Scatter `count` dots over `ellipse`. With a `length`, they are strokes in random directions."""
        path = ""
        for x, y in self.sample_points(count, ellipse, jitter=0.7):
            dx, dy = Ellipse(length).get_point(self.random.uniform(0, math.tau))
            path += f"M{x:.0f} {y:.0f}l{round(dx)} {round(dy)}".replace(" -", "-")
        self._elements.append(f'<path d="{path}" stroke="{self._palette.get(color, color)}" stroke-width="{width}"/>')

    def sample_points(self, count: int, ellipse: Ellipse, jitter: float = 0.2) -> Iterator[Point]:
        """Yield evenly spaced points on a golden-angle spiral, center first, with up to `jitter` radians of noise."""
        start_angle = self.random.uniform(0, math.tau)
        for index in range(count):
            angle = start_angle + index * GOLDEN_ANGLE + self.random.uniform(-jitter, jitter) / math.sqrt(index + 1)
            yield ellipse.get_point(angle, math.sqrt((index + 0.3) / count))

    def to_svg(self) -> str:
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 480 480" fill="none" stroke-linecap="round"'
            f' stroke-linejoin="round"><defs>{"".join(self._definitions)}</defs>'
            f'<g transform="translate(240 240)scale(1.07)">{"".join(self._elements)}</g></svg>'
        )

    def _add_reference(self, shape: str, transform: str, *, is_shadow: bool) -> None:
        """Add a <use> element, and the definition on first use. A shadow is the shape's first element, recolored."""
        if (definition_id := self._definition_ids.get((shape, is_shadow))) is None:
            definition_id = self._definition_ids[shape, is_shadow] = f"s{len(self._definitions)}"
            markup = SHAPES[shape]
            if is_shadow:
                markup = _COLOR_PATTERN.sub(SHADOW_COLOR, markup.partition("/>")[0]) + ' opacity=".2"/>'
            self._definitions.append(f'<g id="{definition_id}">{Template(markup).substitute(self._palette)}</g>')
        self._elements.append(f'<use href="#{definition_id}" transform="{transform}"/>')
