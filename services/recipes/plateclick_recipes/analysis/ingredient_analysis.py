"""Finds the foods, allergens and ruled-out diets in a recipe's title, ingredient lines and method."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from plateclick_client.schemas.diet import ALLERGENS, DIETS, AllergenName, DietName
from plateclick_recipes.analysis.ingredient_index import IngredientIndex
from plateclick_recipes.analysis.kosher import MEAT, apply_kosher_rule
from plateclick_recipes.analysis.method_analysis import Antecedents, MethodAnalysis, analyze_method
from plateclick_recipes.analysis.summary_lists import find_omitted_foods, is_partial_summary, is_summary_list
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.parser.line_parser import ParsedLine
from plateclick_recipes.ingredients.parser.list_parser import parse_lines
from plateclick_recipes.ingredients.parser.mentions import FoodMention
from plateclick_recipes.ingredients.parser.title_parser import parse_title
from plateclick_recipes.ingredients.taxonomy.food_graph import Composition

type _OrderedSet = dict[str, None]

_EMPTY_METHOD = MethodAnalysis({}, ())


@dataclass(frozen=True)
class IngredientAnalysis:
    ingredients: tuple[str, ...]
    """The primary foods of the ingredient lines, in order."""
    allergens: Mapping[AllergenName, tuple[str, ...]]
    """Each allergen, with its causes: the lines, the title or the sentences of the method that contain it."""
    ruled_out: Mapping[DietName, tuple[str, ...]]
    """Each diet that the recipe violates, with its causes."""
    possible_foods: frozenset[str]
    """Every food and family that is or may be in the recipe. A user's avoided foods are matched against this set."""
    unknown_lines: tuple[str, ...]
    is_complete: bool
    """Whether the absence of an allergen, a diet or a food from the fields above can be trusted."""
    method: MethodAnalysis
    has_listed_gluten: bool
    """Whether the title or a line, as opposed to the method, is a cause of gluten. False for a partial summary."""


def analyze_ingredients(
    taxonomy: Taxonomy,
    title: str,
    lines: Sequence[str],
    steps: Sequence[str] = (),
    *,
    is_list_complete: bool | None = None,
) -> IngredientAnalysis:
    """Analyze `title`, the ingredient `lines` and the method's `steps`.

    `is_list_complete` is False if `lines` may omit ingredients, and None if the operator has not stated it.
    """
    foods = taxonomy.foods
    parsed_lines = parse_lines(taxonomy, lines)
    listed_mentions = [
        mention
        for _, parsed_line in parsed_lines
        if parsed_line.line_type == "ingredient"
        for mention in parsed_line.mentions
    ]
    title_mentions = parse_title(taxonomy, title)
    index = IngredientIndex(taxonomy, [] if is_list_complete is False else listed_mentions)

    causes: list[tuple[str, Composition]] = []
    for line, parsed_line in parsed_lines:
        if parsed_line.line_type == "heading":
            causes += [(line, composition) for composition in index.find_unlisted_foods(parsed_line.mentions)]
        else:
            for mention in parsed_line.mentions:
                causes.append((line, foods.get_composition(mention.food, mention.qualifiers)))
    causes += [(title, composition) for composition in index.find_unlisted_foods(title_mentions)]
    is_partial = False
    if is_summary_list(lines):
        causes += [(title, food) for food in find_omitted_foods(taxonomy, title, title_mentions, listed_mentions)]
        is_partial = not is_list_complete and is_partial_summary(title, lines)
    has_listed_gluten = not is_partial and any("gluten" in composition.allergens for _, composition in causes)

    method = _EMPTY_METHOD
    if steps:
        antecedents = Antecedents.from_parsed_lines(taxonomy, title_mentions, parsed_lines)
        method = analyze_method(taxonomy, title, steps, antecedents)
        for mention, cause in method.causes.items():
            causes.append((cause, foods.get_composition(mention.food, mention.qualifiers)))

    allergens, ruled_out = _group_causes_by_restriction(causes)
    dish_families = [foods.ancestors[mention.food] for mention in title_mentions if foods.is_prepared(mention.food)]
    unknown_lines = _deduplicate(_iter_unknown_lines(parsed_lines))
    return IngredientAnalysis(
        ingredients=_deduplicate(
            _get_display_name(taxonomy, mention) for mention in listed_mentions if mention.is_primary
        ),
        allergens={allergen: tuple(allergens[allergen]) for allergen in ALLERGENS if allergen in allergens},
        ruled_out={diet: tuple(ruled_out[diet]) for diet in DIETS if diet in ruled_out},
        possible_foods=frozenset[str]().union(
            *[composition.possible_foods for _, composition in causes], *dish_families
        ),
        unknown_lines=unknown_lines,
        is_complete=is_list_complete is not False
        and bool(listed_mentions)
        and not (unknown_lines or is_partial)
        and method.is_complete,
        method=method,
        has_listed_gluten=has_listed_gluten,
    )


def _group_causes_by_restriction(
    causes: list[tuple[str, Composition]],
) -> tuple[dict[AllergenName, _OrderedSet], dict[DietName, _OrderedSet]]:
    """Return the texts in `causes` by allergen, and by ruled-out diet."""
    allergens: dict[AllergenName, _OrderedSet] = defaultdict(dict)
    ruled_out: dict[DietName, _OrderedSet] = defaultdict(dict)
    meat_causes = []
    for text, composition in causes:
        for allergen in composition.allergens:
            allergens[allergen][text] = None
        for diet in composition.ruled_out_diets:
            ruled_out[diet][text] = None
        if MEAT in composition.foods:
            meat_causes.append(text)
    for diet, milk_causes in apply_kosher_rule(allergens, has_meat=bool(meat_causes)).items():
        ruled_out[diet] |= dict.fromkeys(meat_causes + milk_causes)
    return allergens, ruled_out


def _iter_unknown_lines(parsed_lines: list[tuple[str, ParsedLine]]) -> Iterator[str]:
    """Yield the unrecognized lines. A continuation such as "thinly sliced" is accepted after a recognized food."""
    is_ingredient_recognized = False
    for line, parsed_line in parsed_lines:
        if parsed_line.line_type != "continuation":
            is_ingredient_recognized = parsed_line.line_type == "ingredient" and parsed_line.is_recognized
        if not (parsed_line.is_recognized or is_ingredient_recognized):
            yield line


def _get_display_name(taxonomy: Taxonomy, mention: FoodMention) -> str:
    """Return the food's name. An imitation keeps its qualifier, so that a vegan's profile never lists "chicken"."""
    foods = taxonomy.foods
    if not mention.qualifiers or mention.food in foods.get_composition(mention.food, mention.qualifiers).foods:
        return mention.food
    families = foods.ancestors[mention.food]
    qualifier_name = min(qualifier.name for qualifier in mention.qualifiers if qualifier.excluded_families & families)
    return f"{qualifier_name} {mention.food}"


def _deduplicate(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
