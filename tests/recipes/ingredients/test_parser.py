"""Tests the parsing of ingredient lines, mostly through `analyze_ingredients`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plateclick_recipes.analysis.ingredient_analysis import analyze_ingredients
from plateclick_recipes.ingredients import normalize_text
from plateclick_recipes.ingredients.parser.context_words import HOMOGRAPHS
from plateclick_recipes.ingredients.parser.line_parser import parse_line
from plateclick_recipes.ingredients.parser.title_parser import parse_title

QUANTITIES = st.sampled_from(["", "2 ", "1/2 ", "1.5 ", "¾ ", "2-3 ", "1 x 400", "about two "])
UNITS = st.sampled_from(["", "cups ", "tbsp. ", "g ", "handfuls of ", "g/14oz "])
MODIFIERS = st.sampled_from(["", "finely chopped ", "FROZEN ", "good-quality "])
SUFFIXES = st.sampled_from(["", ", sliced", " (optional)", " for serving", ".", ", plus more to taste"])
SEPARATORS = st.sampled_from([" and ", " or ", ", ", " (", " with ", " / ", "; ", " plus "])
DENIAL_TEMPLATES = st.sampled_from(
    [
        "not {qualifier} {food}",
        "(non-{qualifier}) {food}",
        "not quite {qualifier} {food}",
        "not vegan, halal or {qualifier} {food}",
        "{qualifier}: no, {food}",
        "{food} (isn't {qualifier})",
        "{qualifier} {food} (not certified {qualifier})",
    ]
)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("low moisture mozzarella", "mozzarella"),
        ("less sodium beef broth", "beef stock"),
        ("chicken eggs", "egg"),
        ("soft-boiled egg", "egg"),
        ("1½ lb. boneless, skinless chicken thighs, cut into cubes", "chicken"),
        ("2 (400g) cans of garbanzo beans, drained", "chickpea"),
        ("3 large cloves of garlic", "garlic"),
        ("4 cloves", "clove"),
        ("2 red or green peppers", "sweet pepper"),
        ("juice and zest of 1 lemon", "lemon"),
        ("100ml CRÈME FRAÎCHE or sour cream", "crème fraîche"),
        ("Salt & pepper to taste", "salt, black pepper"),
        ("100 g cheddar cheese", "cheddar"),
        ("1 can tuna in olive oil", "tuna"),
        ("chicken or vegetable broth", "chicken stock"),
        ("2 eggplants", "aubergine"),
        ("2 teaspoonsugar", "sugar"),
        ("1 tsp piment&oacute;n", "paprika"),
        ("1 tsp garam masala (an Indian spice blend)", "garam masala"),
        ("cornflour, to thicken the sauce", "cornflour"),
        ("2 cups chickpea (gram) flour", "gram flour"),
        ("200 g vegan chicken", "vegan chicken"),
        ("200 g gluten-free penne", "penne"),
        ("For the tomato sauce:", ""),
        ("Special equipment: a wok", ""),
        ("", ""),
    ],
)
def test_line_yields_canonical_food_names(taxonomy, line, expected):
    analysis = analyze_ingredients(taxonomy, "", [line])
    assert (", ".join(analysis.ingredients), analysis.unknown_lines) == (expected, ())


@given(quantity=QUANTITIES, unit=UNITS, modifier=MODIFIERS, suffix=SUFFIXES, data=st.data())
def test_quantity_and_preparation_preserve_restrictions(taxonomy, quantity, unit, modifier, suffix, data):
    food = data.draw(st.sampled_from(list_specific_foods(taxonomy)))
    analysis = analyze_ingredients(taxonomy, "", [quantity + unit + modifier + food.upper() + suffix])
    assert analysis.is_complete
    assert {*analysis.allergens, *analysis.ruled_out} >= taxonomy.get_restrictions(food)


@given(
    separator=SEPARATORS, allergen=st.sampled_from(["peanuts", "eggs", "prawns", "walnuts", "tahini"]), data=st.data()
)
def test_second_food_never_removes_an_allergen(taxonomy, separator, allergen, data):
    food = data.draw(st.sampled_from(list_specific_foods(taxonomy)))
    expected_allergens = set(analyze_ingredients(taxonomy, "", [allergen]).allergens)
    for line in (food + separator + allergen, allergen + separator + food):
        assert expected_allergens <= set(analyze_ingredients(taxonomy, "", [line]).allergens)


@given(quantity=QUANTITIES, separator=SEPARATORS | st.just(" "), data=st.data())
def test_unknown_word_makes_the_line_unrecognized(taxonomy, quantity, separator, data):
    food = data.draw(st.sampled_from(list_specific_foods(taxonomy)))
    for line in (f"{quantity}{food}{separator}zorblax", f"{quantity}zorblax{separator}{food}"):
        assert not parse_line(taxonomy, line).is_recognized


@given(data=st.data())
def test_arbitrary_text_and_term_sequences_can_be_analyzed(taxonomy, data):
    phrase_by_kind = {term.kind: phrase for phrase, term in taxonomy.lexicon.terms.items()}
    ambiguous_words = ["vegan", "cheese", "steak", "soy", "walnut", "flour", ",", "(", ")", "or", "and", "2"]
    words = st.lists(st.sampled_from([*phrase_by_kind.values(), *ambiguous_words])).map(" ".join)
    lines = data.draw(st.lists(st.text() | words, max_size=5))
    analysis = analyze_ingredients(taxonomy, data.draw(st.text() | words), lines)
    assert len(set(analysis.ingredients)) == len(analysis.ingredients)
    assert set(analysis.unknown_lines) <= set(lines)


@pytest.mark.parametrize(
    "repeated_text", ["vegan ", "not vegan ", "pan ", "milk or ", "a", "fillet ", "(", "x.com", "&#" + "9" * 9]
)
def test_oversized_line_is_unrecognized(taxonomy, repeated_text):
    assert not analyze_ingredients(taxonomy, repeated_text * 20_000, [repeated_text * 20_000]).is_complete


def test_oversized_html_entity_is_treated_as_text(taxonomy):
    assert "peanut" in analyze_ingredients(taxonomy, "", [f"peanuts &#{'9' * 5000};"]).allergens


@pytest.mark.parametrize("separator", ["\n", " | ", " • ", " – ", ". ", " &amp; "])
def test_concatenated_lines_yield_both_foods(taxonomy, separator):
    assert analyze_ingredients(taxonomy, "", [f"1 cup rice{separator}milk"]).ingredients == ("rice", "milk")


@given(head_and_allergen=st.sampled_from([("milk", "milk"), ("flour", "wheat"), ("butter", "milk")]), data=st.data())
def test_default_variant_counts_as_an_alternative(taxonomy, head_and_allergen, data):
    head, allergen = head_and_allergen
    variant = data.draw(st.sampled_from(["almond", "walnut", "sunflower seed", "coconut", "vegan", "gluten-free"]))
    for line in (f"regular or {variant} {head}", f"{variant} {head} (or regular)", f"{head} or {variant} {head}"):
        assert allergen in analyze_ingredients(taxonomy, "", [line]).allergens


@given(denial=DENIAL_TEMPLATES, data=st.data())
def test_denied_qualifier_removes_nothing(taxonomy, denial, data):
    qualifier = data.draw(
        st.sampled_from([phrase for phrase, term in taxonomy.lexicon.terms.items() if term.qualifier])
    )
    food = data.draw(st.sampled_from(["cake", "sausage", "pesto", "soy sauce", "cheese"]))
    text = denial.format(qualifier=qualifier, food=food)
    parsed_line = parse_line(taxonomy, text)
    assert parsed_line.is_recognized
    for mentions in (parsed_line.mentions, parse_title(taxonomy, text)):
        assert [(mention.food, mention.qualifiers) for mention in mentions] == [(food, frozenset())]


@pytest.mark.parametrize("title", ["Vegan no-churn ice cream", "No-bake vegan cake", "Vegan cake (not gluten-free)"])
def test_unrelated_negation_keeps_a_title_qualifier(taxonomy, title):
    assert [qualifier.name for qualifier in parse_title(taxonomy, title)[0].qualifiers] == ["vegan"]


@pytest.mark.parametrize(
    ("title", "has_bread"),
    [("Pan con tomate", True), ("Pan de ajo", True), ("Pan-seared tofu", False), ("One-pan tofu", False)],
)
def test_title_homograph_counts_without_english_context(taxonomy, title, has_bread):
    assert any(mention.food == "bread" for mention in parse_title(taxonomy, title)) == has_bread


def test_every_homograph_adds_its_foreign_foods(taxonomy):
    for word, foods in HOMOGRAPHS.items():
        assert word in taxonomy.lexicon.terms
        assert set(foods) <= taxonomy.foods.by_name.keys()
        assert set(foods) <= {mention.food for mention in parse_line(taxonomy, f"200 g de {word}, sal").mentions}


@pytest.mark.parametrize(
    ("lines", "is_heading"),
    [
        (["Dressing", "2 tbsp olive oil", "1 tsp salt"], True),
        (["**FILLING**", "3 apples", "½ cup sugar"], True),
        (["dressing", "2 tbsp olive oil", "1 tsp salt"], False),
        (["Lemon dressing", "2 tbsp olive oil", "1 tsp salt"], False),
        (["Marinade", "1 cup rice", "1 onion"], False),
        (["Sauce", "olive oil", "salt"], False),
        (["Sauce", "2 tbsp olive oil"], False),
    ],
)
def test_generic_food_above_its_measured_ingredients_is_a_heading(taxonomy, lines, is_heading):
    analysis = analyze_ingredients(taxonomy, "", ["1 lettuce", *lines])
    assert analysis.unknown_lines == (() if is_heading else (lines[0],))


def test_label_additives_are_staples(taxonomy):
    lines = ["apples", "niacin", "emulsifier", "E202", "natural flavors", "citric acid", "enzymes", "lecithin"]
    foods = analyze_ingredients(taxonomy, "", lines).ingredients
    assert [food for food in foods if not taxonomy.is_staple(food)] == ["apple"]


def test_normalize_text_removes_case_and_accents():
    assert normalize_text("Crème BRÛLÉE") == "creme brulee"


def list_specific_foods(taxonomy):
    return [name for name, food in taxonomy.foods.by_name.items() if not food.is_generic]
