"""The parameters that determine a drawing, and their serialization as a name."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from plateclick_recipes.drawings.assets import COLORS, FORMS, GARNISHES, PIECES

MAX_PIECES = 4
MAX_GARNISHES = 2
SEED_COUNT = 1000

_NAME_PATTERN = re.compile(rf"([a-z]+)-([a-z]+)((?:-[a-z]+){{0,{MAX_PIECES + MAX_GARNISHES}}})-(0|[1-9][0-9]{{0,2}})")


@dataclass(frozen=True, slots=True)
class DrawingSpec:
    form: str
    """The type of dish, such as "soup", which selects the scene."""
    color: str
    pieces: tuple[str, ...]
    """The large toppings."""
    garnishes: tuple[str, ...]
    """The small toppings."""
    seed: int

    @property
    def name(self) -> str:
        return "-".join((self.form, self.color, *self.pieces, *self.garnishes, str(self.seed)))

    @classmethod
    def from_toppings(cls, form: str, color: str, toppings: Collection[str], seed: int) -> Self:
        """Keep the first MAX_PIECES distinct pieces and MAX_GARNISHES distinct garnishes of `toppings`."""
        distinct_toppings = dict.fromkeys(toppings)
        pieces = tuple(topping for topping in distinct_toppings if topping in PIECES)
        garnishes = tuple(topping for topping in distinct_toppings if topping in GARNISHES)
        return cls(form, color, pieces[:MAX_PIECES], garnishes[:MAX_GARNISHES], seed)

    @classmethod
    def from_name(cls, name: str) -> Self:
        if match := _NAME_PATTERN.fullmatch(name):
            form, color, toppings, seed = match.groups()
            spec = cls.from_toppings(form, color, toppings.split("-"), int(seed))
            # A name with unknown, repeated, excess or misordered toppings does not round-trip.
            if form in FORMS and color in COLORS and spec.name == name:
                return spec
        raise ValueError(f"name={name!r:.100} is not a drawing name; expected form-color[-topping...]-seed")
