"""Derives a drawing's colors from its spec."""

from plateclick_recipes.drawings.assets import ANIMAL_TOPPINGS, BACKGROUNDS, COLORS, PATTY_COLORS
from plateclick_recipes.drawings.spec import DrawingSpec


def build_palette(spec: DrawingSpec) -> dict[str, str]:
    """Return the hex colors by name. Shapes refer to them as template variables, such as $main and $glaze."""
    main_color = COLORS[spec.color]["hex"]
    has_salmon = "salmon" in spec.pieces
    is_chocolate = spec.color == "cocoa"
    default_patty_color = PATTY_COLORS["vegetable" if ANIMAL_TOPPINGS.isdisjoint(spec.pieces) else "crumbed"]
    patty_color = next((PATTY_COLORS[piece] for piece in spec.pieces if piece in PATTY_COLORS), default_patty_color)
    backgrounds = [background for background in BACKGROUNDS if spec.color not in background["low_contrast"].split()]
    return backgrounds[spec.seed % len(backgrounds)] | {
        "main": main_color,
        "light": _blend_colors(main_color, "#ffe9b8", 0.22),
        "pale": _blend_colors(main_color, "#fff8e6", 0.6),
        "dark": _blend_colors(main_color, "#5a1e08", 0.26),
        "deep": _blend_colors(main_color, "#2a0e06", 0.5),
        "noodle": _blend_colors("#fcdf8e", main_color, 0.3),
        "noodle_edge": _blend_colors("#cc9038", main_color, 0.35),
        "grain": _blend_colors(main_color, "#ffd97a", 0.3) if spec.color != "cream" else "#fff5dc",
        "grain_edge": _blend_colors(main_color, "#a8601c", 0.3),
        "grain_light": _blend_colors(main_color, "#ffedb0", 0.65),
        "patty": patty_color,
        "patty_edge": _blend_colors(patty_color, "#2a0e06", 0.35),
        "roast": _blend_colors("#e0973a", main_color, 0.25),
        "roast_edge": _blend_colors("#8f4418", main_color, 0.22),
        "filling": "#f5864f" if has_salmon else "#f3cf4a",
        "flesh": "#f5864f" if has_salmon else "#f6dfae",
        "flesh_edge": "#c9562c" if has_salmon else "#d29f55",
        "sponge": "#472416" if is_chocolate else "#efc173",
        "cream": "#96603d" if is_chocolate else _blend_colors(main_color, "#fffaf0", 0.75),
    }


def _blend_colors(start_color: str, end_color: str, fraction: float) -> str:
    """Interpolate linearly between two "#rrggbb" colors. A `fraction` of 0 gives `start_color`."""
    channels = zip(bytes.fromhex(start_color[1:]), bytes.fromhex(end_color[1:]), strict=True)
    return "#" + bytes(round(start + (end - start) * fraction) for start, end in channels).hex()
