"""Parses an ingredient list, in which a line's meaning can depend on the lines after it."""

from collections.abc import Sequence

from plateclick_recipes.ingredients.parser.line_parser import ParsedLine, parse_line
from plateclick_recipes.ingredients.taxonomy.taxonomy import Taxonomy
from plateclick_recipes.ingredients.text import to_lookup_key

MIN_SECTION_LINES = 2
_BASE_FAMILIES = frozenset({"oil", "vinegar", "sauce", "stock", "dairy", "sweetener", "citrus", "tomato", "wine"})
"""A sauce, dressing, filling or topping that is made from its section has one of these among its first lines."""


def parse_lines(taxonomy: Taxonomy, lines: Sequence[str]) -> list[tuple[str, ParsedLine]]:
    """Return each of `lines` with its parse. A bare "Dressing" above its measured ingredients becomes a heading."""
    parsed_lines = [(line, parse_line(taxonomy, line)) for line in lines]
    has_purpose_foods = False
    for index, (line, parsed_line) in enumerate(parsed_lines):
        if parsed_line.purpose_foods:
            has_purpose_foods = True
        elif (
            not parsed_line.is_recognized
            and _is_capitalized_generic_food(line, parsed_line)
            and _starts_section(taxonomy, parsed_lines[index + 1 : index + 1 + MIN_SECTION_LINES])
        ):
            parsed_lines[index] = line, ParsedLine("heading", parsed_line.mentions, [], is_recognized=True)
    if has_purpose_foods:
        _remove_made_foods(taxonomy, parsed_lines)
    return parsed_lines


def _remove_made_foods(taxonomy: Taxonomy, parsed_lines: list[tuple[str, ParsedLine]]) -> None:
    """Remove the pastry of "oil, for the pastry" from `parsed_lines` if they have the flour to make it."""
    families = taxonomy.foods.expand_ancestors(
        {
            mention.food
            for _, parsed_line in parsed_lines
            for mention in parsed_line.mentions
            if mention.food not in parsed_line.purpose_foods
        }
    )
    made_foods = {food for food, sources in taxonomy.prose.results.items() if not families.isdisjoint(sources)}
    for index, (line, parsed_line) in enumerate(parsed_lines):
        if removed_foods := made_foods.intersection(parsed_line.purpose_foods):
            mentions = [mention for mention in parsed_line.mentions if mention.food not in removed_foods]
            parsed_lines[index] = line, parsed_line._replace(mentions=mentions)


def _is_capitalized_generic_food(line: str, parsed_line: ParsedLine) -> bool:
    return not line.islower() and [mention.phrase for mention in parsed_line.mentions] == [to_lookup_key(line)]


def _starts_section(taxonomy: Taxonomy, following_lines: list[tuple[str, ParsedLine]]) -> bool:
    foods = (mention.food for _, parsed_line in following_lines for mention in parsed_line.mentions)
    return (
        len(following_lines) == MIN_SECTION_LINES
        and all(line.lstrip()[:1].isnumeric() for line, _ in following_lines)
        and not _BASE_FAMILIES.isdisjoint(taxonomy.foods.expand_ancestors(foods))
    )
