"""Tests the analysis of a recipe's method. The cases are model-labelled."""

import random

import pytest

from plateclick_client.schemas.diet import ALLERGENS
from plateclick_recipes.analysis.evidence import MAX_EXCERPT_LENGTH
from plateclick_recipes.analysis.explanation import list_dismissals
from plateclick_recipes.analysis.method_analysis import MAX_ANALYZED_CHARACTERS
from plateclick_recipes.ingredients import InvalidTaxonomyError, Taxonomy
from tests.recipes.analysis.support import get_restrictions

COUNTED_CASES = [
    # A step, an ingredient line, and the restrictions that the step adds.
    ("Butter the tin.", "", "milk"),
    ("Butter dish and fill it.", "", "milk"),
    ("Lightly butter cake pan.", "peanut butter", "milk"),
    ("Pour into a well-buttered dish.", "vegan butter", "milk"),
    ("Grease and flour two pans.", "almond flour", "wheat"),
    ("Flour the board.", "", "wheat"),
    ("Dust with flour.", "gluten-free flour", "gluten"),
    ("Brush with milk.", "coconut milk", "milk"),
    ("Thin it with a splash of milk.", "coconut milk", "milk"),
    ("Add the regular milk.", "coconut milk", "milk"),
    ("Beat the butter and peanut butter.", "peanut butter", "milk"),
    ("Fry in a spoonful of ghee.", "", "milk"),
    ("If you like, add some walnuts.", "", "tree_nut"),
    ("Add a cheese like cheddar.", "", "milk"),
    ("Use regular or vegan butter.", "", "milk"),
    ("Pour in whole or oat milk.", "", "milk"),
    ("Add the sugar and cream.", "", "milk"),
    ("Whisk the sugar and cream together.", "", "milk"),
    ("Add the sugar and cream a little at a time.", "", "milk"),
    ("Cream the butter.", "", "milk"),
    ("Toss meat and let sit.", "walnuts", "vegetarian"),
    ("Rub it into the ribs.", "celery", "vegetarian"),
    ("Grill the steaks.", "mushrooms", "vegetarian"),
    ("Add the onion and mince.", "", "vegetarian"),
    ("Let the chicken color.", "", "vegetarian"),
    ("Fish steaks go on the grill.", "", "fish"),
    ("Spread with butter like you would toast.", "", "milk"),
    ("Lay the fish slices on top.", "", "fish"),
    ("Serve the chicken with rice.", "", "vegetarian"),
    ("Serve topped with feta.", "", "milk"),
    ("Serve slathered with butter.", "", "milk"),
    ("To serve, baste with butter.", "", "milk"),
    ("Serve with rice and sprinkle with sesame seeds.", "", "sesame"),
    ("Serve as soon as the cheese melts.", "", "milk"),
    ("Garnish with peanuts.", "", "peanut"),
    ("Spread on toast.", "", "wheat"),
    ("Top with avocado and toast.", "", "wheat"),
    ("Roll out the dough.", "", "wheat"),
    ("Pour into the pie crust.", "cornstarch", "wheat"),
    ("Crush the biscuits.", "2 eggs", "wheat"),
    ("Batter the slices and fry.", "rice", "wheat"),
    ("Dip into the tempura.", "rice", "wheat"),
    ("Dip the slices in the batter.", "2 potatoes", "wheat"),
    ("Knead the dough.", "rice", "wheat"),
    ("Wrap each in a slice of Parma.", "", "vegetarian halal"),
    ("Top with slices of Serrano.", "", "vegetarian halal"),
    ("Make a roux.", "", "wheat"),
    ("Coat in breadcrumbs.", "gluten-free flour", "gluten"),
    ("Unroll the store-bought pastry.", "rice flour", "wheat"),
    ("Stir in the peanut sauce.", "soy sauce", "peanut"),
    ("Add a splash of soy.", "", "soy wheat"),
    ("Serve with chopped peanuts on top.", "", "peanut"),
    ("Serve with feta and mint crumbled over.", "", "milk"),
    ("Serve with sesame seeds as a garnish.", "", "sesame"),
    ("Serve with custard poured all over.", "", "milk"),
    ("If it looks like butter is needed, add some.", "", "milk"),
    ("Grill until no longer pink.", "", "vegetarian"),
    ("Serve over the cooked noodles.", "", "wheat"),
    ("Serve with rice or thicken with flour.", "", "wheat"),
    ("Arrange the rice next to sliced beef.", "", "vegetarian"),
    ("Prepare a marinade for chicken.", "", "vegetarian"),
    ("Brown the mince and mash the potatoes.", "", "vegetarian"),
    ("Fill a golden crust with it.", "", "wheat"),
    ("Place the thighs skin-side up.", "", "vegetarian halal"),
    ("Roast bones until dark.", "", "vegetarian"),
    ("Put the roast in the oven.", "", "vegetarian"),
    ("Pat the fillets dry.", "", "fish"),
    ("Peel and devein.", "", "crustacean"),
    ("Scrub and debeard.", "", "mollusc"),
    ("Fold in the whites.", "", "egg"),
    ("Deglaze with a splash of white.", "", "halal sulphite"),
]
DISMISSED_CASES = [
    # A step, an ingredient line, and the food that is dismissed, with the reason.
    ("Serve with bread.", "", "bread", "serving_suggestion"),
    ("Serve hot, with rice or buttered toast.", "", "butter", "serving_suggestion"),
    ("It is delicious with fish.", "", "fish", "serving_suggestion"),
    ("Try it on toast.", "", "bread", "serving_suggestion"),
    ("Let batter stand.", "2 potatoes", "batter", "result"),
    ("Lift out with a fish slice.", "", "fish", "tool"),
    ("Insert a meat thermometer.", "", "meat", "tool"),
    ("Cover with plastic wrap.", "", "tortilla", "tool"),
    ("Tip into a gratin dish.", "", "gratin", "tool"),
    ("Shape into egg-sized balls.", "", "egg", "comparison"),
    ("Simmer to the texture of soft butter.", "", "butter", "comparison"),
    ("Rub until it resembles fine breadcrumbs.", "", "breadcrumbs", "comparison"),
    ("Cream the oil and sugar.", "", "cream", "verb"),
    ("Add the cumin and toast until fragrant.", "", "bread", "verb"),
    ("Peel the garlic and mince.", "", "minced meat", "verb"),
    ("Roll into balls.", "", "bread roll", "verb"),
    ("Knead the dough.", "rice flour", "dough", "result"),
    ("Dip in the batter.", "gram flour", "batter", "result"),
    ("Shape into patties. Fry the patties.", "", "burger", "result"),
    ("Blend until creamy.", "", "creamy", "result"),
    ("Pour in the milk.", "coconut milk", "milk", "reference"),
    ("Boil the noodles.", "rice noodles", "noodle", "reference"),
    ("Melt the butter.", "vegan butter", "butter", "reference"),
    ("Drain the spaghetti.", "gluten-free pasta", "spaghetti", "reference"),
    ("Grill the steaks.", "salmon", "steak", "reference"),
    ("Scoop out the seeds.", "1 butternut squash", "seed", "reference"),
    ("Scrape in seeds from the vanilla bean.", "", "seed", "reference"),
    ("Use vegan honey.", "", "honey", "negation"),
    ("This is egg-free.", "", "egg", "negation"),
    ("Serve as a side dish to steak.", "", "steak", "serving_suggestion"),
    ("Use as a marinade for chicken.", "", "chicken", "serving_suggestion"),
    ("A good accompaniment to roast lamb.", "", "lamb", "serving_suggestion"),
    ("With the motor running, drop in the garlic and mince.", "", "minced meat", "verb"),
    ("On a board mince and mash garlic.", "", "minced meat", "verb"),
    ("Roll it up. Secure the roll with string.", "", "bread roll", "result"),
    ("Add the goat and its broth.", "goat", "stock", "result"),
    ("Shape into cutlets. Fry the cutlets.", "", "meat", "result"),
    ("Fry the onion with the spice.", "ras el hanout", "spice", "reference"),
]
STEPS = [case[0] for case in COUNTED_CASES + DISMISSED_CASES] + ["Add the barley.", "Serve with", "vegan", ""]
LINES = sorted({case[1] for case in COUNTED_CASES + DISMISSED_CASES} - {""})
REVIEWS = [None, {"allergens": ["gluten"]}, {"allergens": [], "diets": ["vegan", "kosher"]}]


@pytest.fixture(scope="module")
def analyze(analyzer):
    def analyze_steps(steps, line="", **fields):
        return analyzer.analyze_recipe(
            {"title": "House dish", "ingredients": ["1 cup water", line], "instructions": steps, **fields}
        )

    return analyze_steps


@pytest.mark.parametrize(("step", "line", "expected_restrictions"), COUNTED_CASES)
def test_added_food_counts(analyze, step, line, expected_restrictions):
    assessment = analyze([step], line).assessment
    causes = assessment.allergens | assessment.ruled_out
    for restriction in expected_restrictions.split():
        assert causes.get(restriction) == [f"instructions: {step}"]


@pytest.mark.parametrize(("step", "line", "food", "reason"), DISMISSED_CASES)
def test_dismissed_mention_is_recorded_and_adds_no_restriction(analyze, step, line, food, reason):
    analysis = analyze([step], line)
    assert get_restrictions(analysis) == get_restrictions(analyze([], line))
    dismissals = analysis.ingredient_analysis.method.dismissals
    assert (food, reason) in [(dismissal.food, dismissal.reason) for dismissal in dismissals]


def test_method_changes_only_restrictions_and_possible_foods(analyzer):
    results = []
    for steps in ([], ["Fry the bacon with chilli and chocolate."]):
        fields = {"title": "House dish", "ingredients": ["2 leeks"], "instructions": steps}
        analysis = analyzer.analyze_recipe(fields)
        attributes = analyzer.build_attributes("dish", fields, analysis)
        assert ("bacon" in analysis.ingredient_analysis.possible_foods) == bool(steps)
        embedding_text = analyzer.build_embedding_text(fields, analysis)
        results.append((embedding_text, attributes.foods, attributes.traits, attributes.course, attributes.drawing))
    assert results[0] == results[1]


def test_review_overrides_only_the_typical_components_of_a_food_in_the_method(analyze):
    review = {"allergens": [], "diets": ["vegan"]}
    assessment = analyze(["Butter the tin.", "Stir in some pesto."], review=review).assessment
    assert list(assessment.allergens) == ["milk"]
    assert "vegan" not in assessment.diets


def test_step_is_a_cause_beside_a_line_only_if_there_is_a_review(analyze):
    steps = ["Butter the tin."]
    assert analyze(steps, "pesto").assessment.allergens["milk"] == ["pesto"]
    causes = analyze(steps, "pesto", review={"allergens": []}).assessment.allergens
    assert causes == {"milk": ["pesto", "instructions: Butter the tin."]}


@pytest.mark.parametrize(
    ("steps", "is_vegetarian"),
    [
        (["Simmer in water.", "Cook the rice in the broth."], True),
        (["Cook the rice in the broth.", "Simmer in water."], False),
        (["Simmer in water.", "Add the broth."], False),
        (["Simmer in water or broth."], False),
        (["Poach the leeks.", "Cook the rice in the broth."], True),
        (["Simmer in water.", "Warm the rice in the broth and stir."], True),
    ],
)
def test_broth_is_a_result_only_of_water_that_an_earlier_sentence_added(analyze, steps, is_vegetarian):
    assert ("vegetarian" in analyze(steps, ingredients=["leeks", "rice"]).assessment.diets) == is_vegetarian


@pytest.mark.parametrize(
    ("step", "line", "title"),
    [
        ("Sear the fillets.", "2 salmon fillets", "House dish"),
        ("Slice the whites thinly.", "2 spring onions", "House dish"),
        ("Shuck and boil.", "4 ears of corn", "House dish"),
        ("Bake the wings.", "1 cauliflower", "Cauliflower wings"),
        ("Fry the aubergine cutlets.", "", "House dish"),
        ("Add the roast peppers and the dry white beans.", "", "House dish"),
        ("Fry until it develops a nice crust.", "", "House dish"),
    ],
)
def test_word_that_the_recipe_explains_implies_no_food(analyze, step, line, title):
    assert get_restrictions(analyze([step], line, title=title)) == get_restrictions(analyze([], line, title=title))


def test_meat_in_the_method_with_listed_milk_is_not_kosher(analyze):
    assert "kosher" in analyze(["Add the chicken."], "butter").assessment.ruled_out


def test_long_sentence_is_shortened_around_the_food(analyze):
    [cause] = analyze(["stir " * 1_900 + "in peanuts " + "stir " * 1_900]).assessment.allergens["peanut"]
    assert "peanuts" in cause
    assert len(cause) <= len("instructions: ……") + MAX_EXCERPT_LENGTH


def test_method_over_the_character_limit_makes_the_analysis_incomplete(analyze):
    steps = ["Add peanuts.", "stir " * (MAX_ANALYZED_CHARACTERS // 5)]
    assessment = analyze(steps).assessment
    assert (list(assessment.allergens), assessment.complete_categories) == (["peanut"], [])


def test_appending_a_step_never_removes_a_restriction(analyze):
    generator = random.Random(0)
    words = " ".join(STEPS).split()
    for _ in range(300):
        fields = {
            "ingredients": generator.sample(LINES, 3),
            "review": generator.choice(REVIEWS),
            "declared_allergens": generator.choice([[], ["gluten"]]),
        }
        steps = []
        restrictions = get_restrictions(analyze(steps, **fields))
        for _ in range(6):
            steps.append(generator.choice([generator.choice(STEPS), " ".join(generator.choices(words, k=8))]))
            new_restrictions = get_restrictions(analyze(steps, **fields))
            assert restrictions <= new_restrictions, (fields, steps)
            restrictions = new_restrictions


def test_gluten_in_the_method_does_not_remove_the_wheat_of_declared_gluten(analyze):
    assert "wheat" in analyze(["Add the barley."], declared_allergens=["gluten"]).assessment.allergens


@pytest.mark.parametrize("allergen", ALLERGENS)
def test_allergen_name_in_a_step_is_found_or_dismissed(analyze, taxonomy, allergen):
    generator = random.Random(allergen)
    for step in STEPS * 3:
        words = step.split()
        name = allergen.replace("_", " ")
        words.insert(generator.randint(0, len(words)), name)
        steps = [" ".join(words)]
        analysis = analyze(steps, generator.choice(LINES))
        names = {dismissal.food for dismissal in list_dismissals(taxonomy, {"instructions": steps}, analysis)}
        names.update(*map(taxonomy.get_restrictions, names & taxonomy.foods.by_name.keys()))
        assert allergen in get_restrictions(analysis) | names, words


def test_operator_file_cannot_change_the_prose_word_lists(tmp_path):
    (path := tmp_path / "foods.toml").write_text('[prose]\nverbs = "peanut"')
    with pytest.raises(InvalidTaxonomyError, match="could hide an allergen"):
        Taxonomy.load(path)
