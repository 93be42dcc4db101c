"""Tests food lookup, the built-in data, and the validation of an operator's file."""

import pytest

from plateclick_recipes.analysis.ingredient_analysis import analyze_ingredients
from plateclick_recipes.ingredients import InvalidTaxonomyError, Taxonomy
from plateclick_recipes.ingredients.taxonomy.terms import TermKind
from plateclick_recipes.ingredients.text import to_lookup_key


@pytest.fixture
def load_extension(tmp_path):
    def load_from_text(text):
        path = tmp_path / "house.toml"
        path.write_text(text, encoding="utf-8")
        return Taxonomy.load(path)

    return load_from_text


@pytest.mark.parametrize(
    ("name", "food"),
    [
        ("Mushrooms", "mushroom"),
        (" EGGPLANT ", "aubergine"),
        ("gruyere", "gruyère"),
        ("cheddar cheese", "cheddar"),
        ("fresh basil", "basil"),
        ("tree_nut", "tree nut"),
        ("cloves", "clove"),
        ("salt and pepper", None),
        ("zorblax cheese", None),
        ("fresh", None),
        ("", None),
    ],
)
def test_find_food_returns_one_food_or_none(taxonomy, name, food):
    assert taxonomy.find_food(name) == food


def test_misspelled_name_gets_suggestions(taxonomy):
    assert taxonomy.suggest_foods("corriander")[0] == "coriander"
    assert "cheese" in taxonomy.suggest_foods("smelly cheese")
    assert taxonomy.suggest_foods("qqqq") == []


def test_is_staple_matches_only_staples(taxonomy):
    assert list(filter(taxonomy.is_staple, ["salt", "water", "saffron", "vegan cheese"])) == ["salt", "water"]


def test_every_canonical_name_parses_to_itself(taxonomy):
    for food in taxonomy.foods.by_name:
        assert taxonomy.find_food(food) == food
        assert analyze_ingredients(taxonomy, "", [f"100 g {food}"]).ingredients == (food,)


def test_no_stop_word_or_measure_shadows_a_restriction(taxonomy):
    terms = taxonomy.lexicon.terms
    for phrase in (phrase for phrase, term in terms.items() if term.kind in (TermKind.STOP_WORD, TermKind.MEASURE)):
        inner_foods = [
            terms[word].food
            for word in to_lookup_key(phrase).split()
            if word in terms and terms[word].kind is TermKind.FOOD
        ]
        assert not any(map(taxonomy.get_restrictions, inner_foods)), phrase


def test_operator_file_adds_foods_names_and_words(load_extension):
    taxonomy = load_extension("""
        [foods.sauce]
        "house sauce" = { names = "red stuff", has = "mayonnaise", allergens = "lupin" }
        [foods."plant milk"]
        "barista milk" = { has = "oats", despite = "milk, vegan" }
        [foods.bread]
        baguette = { allergens = "sesame" }
        [names]
        peanut = "Erdnüsse, 花生"
        flour = ["Mehl"]
        [words]
        measures = "Esslöffel, 克"
        harmless = "gehackte"
        alternatives = "oder"
        [qualifiers.gluten-free]
        names = "glutenfreies"
    """)
    expected = {
        "2 tbsp red stuff": "egg soy mustard lupin",
        "1 cup barista milk": "gluten",
        "1 baguette": "gluten wheat sesame",
        "2 Esslöffel gehackte Erdnüsse oder Mehl": "gluten wheat peanut",
        "100 g glutenfreies Mehl": "wheat",
        "花生50克": "peanut",
    }
    for line, allergens in expected.items():
        analysis = analyze_ingredients(taxonomy, "", [line])
        assert (" ".join(analysis.allergens), analysis.is_complete) == (allergens, True)


def test_version_depends_on_operator_file_content(taxonomy, load_extension):
    version, same_version, other_version = (
        load_extension(f'[names]\nrice = "{name}"').version for name in ("Reis", "Reis", "rijst")
    )
    assert version == same_version
    assert len({version, other_version, taxonomy.version}) == 3


def test_repeated_food_entry_removes_nothing(load_extension):
    assert "fish" in load_extension('[foods.sauce]\n"worcestershire sauce" = { has = "" }').get_restrictions(
        "worcestershire sauce"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[foods", "not a readable TOML"),
        ('[fods.sauce]\nglop = ""', "fods: unknown key"),
        ('[foods.sause]\nglop = ""', "glop: unknown parent 'sause'"),
        ('[foods.sauce]\nglop = { has = "zorblax" }', "glop: unknown component 'zorblax'"),
        ('[foods.sauce]\nglop = { alergens = "milk" }', "glop.alergens: unknown key"),
        ('[foods.sauce]\nglop = { allergens = "dairy" }', "glop.allergens: unknown allergen 'dairy'"),
        ('[foods.sauce]\nglop = { components = "milk" }', "glop.components: unknown key"),
        ('[words]\nnumber = "glop"', "words.number: unknown word list 'number'"),
        ('[foods.cheddar]\ndairy = ""', "cycle"),
        ('[foods.sauce]\nglop = "butter"', "glop: 'butter' already means the food 'butter'"),
        ('[names]\nrice = "peanuts"', "'peanuts' already means the food 'peanut'"),
        ('[names]\nrice = "123"', "at least one letter"),
        ('[names]\nzorblax = "glop"', "unknown food 'zorblax'"),
        ('[names]\nwater = "peanut water"', "would hide 'peanut'"),
        ('[words]\nharmless = "egg"', "'egg' already means"),
        ('[words]\nharmless = "eggs"', "'eggs' already means"),
        ('[words]\nharmless = "chopped walnuts"', "would hide 'walnut'"),
        ('[words]\nharmles = "glop"', "words.harmles"),
        ('[[parts]]\nof = "rice"\nwords = "peanut"', "'peanut' already means"),
        ('[[parts]]\nof = "rice"\nwords = "steak"', "would hide 'steak'"),
        ('[qualifiers.vegan]\nremoves = "peanut"', "only be given more names"),
        ('[qualifiers.vegan]\nnames = "peanuts"', "'peanuts' already means"),
        ('[qualifiers.vegan]\nnames = "with peanuts"', "would hide 'peanut'"),
        ('[[compounds]]\nfirst = "rice"\nthen = "peanut"', "could hide an allergen"),
        ('[foods.peanut]\nrice = { despite = "x" }', "unknown allergen or diet"),
    ],
)
def test_invalid_file_error_names_the_path_entry_and_reason(load_extension, text, message):
    with pytest.raises(InvalidTaxonomyError, match=r"house\.toml") as error:
        load_extension(text)
    assert message in str(error.value)


def test_missing_file_is_rejected(tmp_path):
    with pytest.raises(InvalidTaxonomyError, match=r"absent\.toml"):
        Taxonomy.load(tmp_path / "absent.toml")
