"""Tests for warnings, denials, claims and foods in a recipe's texts. The expected values are model-labelled."""

import random
import time

import pytest

from plateclick_client.schemas.diet import ALLERGENS, DIETS
from plateclick_recipes.analysis.explanation import list_dismissals, list_findings
from plateclick_recipes.analysis.method_analysis import MAX_ANALYZED_CHARACTERS
from plateclick_recipes.analysis.restriction_names import RESTRICTION_ALIASES
from tests.recipes.analysis.support import PLAIN_RECIPE, build_fields, get_restrictions, get_warnings

TEXT_FIELDS = ("title", "description", "ingredients", "instructions", "tags", "notes", "course", "menus", "credit")
PERMISSIVE_REVIEW = {"allergens": [], "diets": list(DIETS)}

WARNINGS = [
    ("May contain: peanuts; sesame; milk", "peanut sesame milk"),
    ("Allergens - milk", "milk"),
    ("Allergy: peanuts", "peanut"),
    ("Contains approx. 5% peanuts", "peanut"),
    ("Made in a facility that also processes peanuts", "peanut"),
    ("Peanuts are handled in our kitchen", "peanut"),
    ("Not suitable for people with a sesame allergy", "sesame"),
    ("Not for sesame allergies", "sesame"),
    ("Contains no egg, but may contain soya", "soy"),
    ("Contains celery. Serve with milk.", "celery"),
    ("We cannot guarantee that it is free from sesame", "sesame"),
    ("Sesame-free, but we cannot guarantee it", "sesame"),
    ("Peanut-free, may contain traces", "peanut"),
    ("Nothing artificial - contains peanuts", "peanut"),
    ("Never frozen and contains milk", "milk"),
    ("Allergens: no gluten, milk", "milk"),
    ("Contains milk free from gluten", "milk"),
    ("Contains wheat free range egg", "wheat gluten egg"),
    ("We never use nuts and this contains sesame", "sesame"),
    ("Contains no gluten but has peanuts", "peanut"),
    ("Does not usually contain mustard", "mustard"),
    ("Traces: fish", "fish"),
    ("Cross-contact with milk", "milk"),
    ("Fried in the same oil as fish", "fish"),
    ("Cooked in a shared fryer", "gluten wheat milk egg fish crustacean mollusc"),
    ("Allergens: egg soy milk", "egg soy milk"),
    ("Allergens: cereals containing gluten", "gluten wheat"),
    ("contains_sesame: yes", "sesame"),
    ("allergens: milk: no, egg: no, sesame: yes", "sesame"),
    ("**Allergens:** peanuts, sesame", "peanut sesame"),
    ("Kann Spuren von Erdnüssen enthalten", "peanut"),
    ("Peut contenir du lait", "milk"),
    ("Not gluten free", "gluten wheat"),
    ("Isn't certified gluten-free", "gluten wheat"),
    ("Not suitable for coeliacs", "gluten wheat"),
    ("Gluten free: no", "gluten wheat"),
    ("glutenFree: false", "gluten wheat"),
    ("Free from gluten: no", "gluten wheat"),
    ("Gluten-free on request", "gluten wheat"),
    ("Nicht glutenfrei", "gluten wheat"),
    ("Not free from sesame", "sesame"),
    ("Neither egg-free nor soy-free", "egg soy"),
    ("Peanut allergy safe: no", "peanut"),
    ("Dairy free: ✗", "milk"),
    ("Is it egg-free? Unfortunately not", "egg"),
    ("Contains 🥚", "egg"),
]
DIET_DENIALS = [
    ("non-halal", "halal"),
    ("Halal: not certified", "halal"),
    ("Contains alcohol", "halal"),
    ("Not kosher", "kosher"),
    ("Vegetarian: no", "vegetarian"),
    ("Vegetarian: no", "vegan"),
    ("non-veg", "vegetarian"),
    ("Vegan? No.", "vegan"),
    ("isVegan: false", "vegan"),
    ("Can be made vegan", "vegan"),
    ("Unsuitable for vegetarians", "vegetarian"),
    ("Not vegan, halal or kosher", "kosher"),
]
CLAIMS = [
    "Nut-free",
    "Wheat/Gluten-Free",
    "Gluten, dairy and nut free",
    "Gluten- and egg-free",
    "Contains nuts: no",
    "Peanuts/tree nuts: none",
    "Vegan: yes",
    "Vegan: no animal products",
    "Free from: gluten, dairy, nuts",
    "From a kitchen that never uses peanuts",
    "Allergen info: free from gluten, dairy and nuts",
    "Allergy friendly: no nuts, eggs or dairy",
    "Does not contain peanuts",
    "None of our dishes contain nuts",
    "No traces of sesame",
    "Good for children with an egg allergy",
    "Allergens: none (dairy-free)",
    "Not suitable for freezing, but vegan",
    "Ohne Milch",
]
FOODS = [
    ("notes", "originalText: 50 g raisins and cashews", "tree_nut"),
    ("notes", "Substitution: butter", "milk"),
    ("notes", "Link: https://example.org/peanut-oil", "peanut"),
    ("notes", "Comments: finished with ghee", "milk"),
    ("notes", "Protein source: chicken", "vegetarian"),
    ("notes", "labels: MILK, VEGETARIAN", "milk"),
    ("notes", "labels: sesame, gluten-free", "sesame"),
    ("notes", "Allergens:\n- milk\n- soy", "milk"),
    ("notes", "Peanuts: 0.5%", "peanut"),
    ("notes", "Mit Erdnüssen", "peanut"),
    ("notes", "No egg? Use the same amount of yogurt", "milk"),
    ("description", "Fish and gluten-free chips", "fish"),
    ("description", "Our house favourite, served with garlic bread", "wheat"),
    ("description", "Also available without cheese", "milk"),
    ("description", "Instead of rice we use couscous", "wheat"),
    ("description", "Similar to a pilaf with cashews", "tree_nut"),
    ("description", "Great on rice, thanks to the peanuts", "peanut"),
    ("notes", "Because of the way in which we prepare it, this is not\ngluten-free", "gluten"),
    ("tags", "Milk", "milk"),
    ("tags", "Bacon", "halal"),
    ("course", "Fish", "fish"),
]
DISMISSALS = [
    ("notes", "Link: https://www.peanut.example/rice", "peanut", "url"),
    ("notes", "image url: https://example.org/egg.jpg", "egg", "url"),
    ("notes", "author name: Ann Bacon", "bacon", "attribution"),
    ("notes", "review body: I added cheese", "cheese", "comment"),
    ("notes", "Serve with: bread", "bread", "serving_suggestion"),
    ("notes", "Allergy-friendly, and good with milk", "milk", "serving_suggestion"),
    ("notes", "Shake the milk first", "milk", "reference"),
    ("notes", "Stock: 7", "stock", "other_meaning"),
    ("description", "Best served with bread", "bread", "serving_suggestion"),
    ("description", "Great on toast or crackers", "cracker", "serving_suggestion"),
    ("description", "Try it on toast", "bread", "serving_suggestion"),
    ("notes", "Adapted from The Cake Bible", "cake", "attribution"),
    ("description", "A lighter alternative to mayonnaise", "mayonnaise", "comparison"),
    ("tags", "Vegetables", "vegetable", "reference"),
    ("notes", "page breadcrumb item: Shellfish", "mollusc", "url"),
    ("description", "As soft as butter", "butter", "comparison"),
    ("instructions", "Serve with sesame seeds.", "sesame", "serving_suggestion"),
    ("tags", "Peanut Free", "peanut", "claim"),
    ("title", "no nuts or egg", "egg", "claim"),
    ("course", "Bread and rolls", "bread", "category"),
    ("credit", "The Fish Cookbook", "fish", "attribution"),
    ("source_url", "https://example.org/sesame", "sesame", "url"),
]
SAMPLE_TEXTS = [
    *(text for text, _ in WARNINGS + DIET_DENIALS),
    *CLAIMS,
    *(case[1] for case in FOODS + DISMISSALS),
    *("1 = gluten, 7 = milk", "7 = none", "Allergens: 1,7", "(7)", "Price: 9.50", "Add the barley", "Allergens: ?"),
]


def generate_text(generator):
    words = " ".join(SAMPLE_TEXTS).split()
    return generator.choice([generator.choice(SAMPLE_TEXTS), " ".join(generator.choices(words, k=6))])


@pytest.mark.parametrize("field", ["description", "tags", "notes"])
@pytest.mark.parametrize(("text", "expected_allergens"), WARNINGS)
def test_warning_adds_exactly_its_allergens(analyze_dish, field, text, expected_allergens):
    assessment = analyze_dish(**build_fields(field, text)).assessment
    assert set(assessment.allergens) == set(expected_allergens.split())
    assert "allergens" in assessment.complete_categories


@pytest.mark.parametrize("field", TEXT_FIELDS)
def test_statement_in_any_field_overrules_a_review(analyze_dish, field):
    for text, expected_restrictions in WARNINGS + DIET_DENIALS:
        analysis = analyze_dish(**build_fields(field, text), review=PERMISSIVE_REVIEW)
        overruled = {warning.restriction for warning in analysis.warnings if warning.field == field}
        assert set(expected_restrictions.split()) <= get_restrictions(analysis) & overruled, text


@pytest.mark.parametrize("field", ["title", "description", "tags", "notes"])
@pytest.mark.parametrize("text", CLAIMS)
def test_claim_adds_nothing_and_is_on_record(analyze_dish, taxonomy, field, text):
    fields = PLAIN_RECIPE | build_fields(field, text)
    analysis = analyze_dish(**fields)
    assert (get_restrictions(analysis), analysis.warnings) == (set(), ())
    assert (field, "claim") in [(item.field, item.reason) for item in list_dismissals(taxonomy, fields, analysis)]


@pytest.mark.parametrize("field", ["description", "tags", "notes"])
@pytest.mark.parametrize(
    ("text", "restriction"),
    [
        *((text, "vegan") for text in ["Almost vegan", "Not really vegan", "Easily made vegan", "Vegan-ish", "VGO"]),
        *((text, "vegan") for text in ["Not a good choice for vegans", "#notvegan", "Vegan: optional"]),
        *((text, "gluten") for text in ["99% gluten free", "Coeliacs should avoid this", "Avoid if coeliac", "GFO"]),
        *((text, "gluten") for text in ["We do not claim that it is gluten free", "Gluten free: ask"]),
        *((text, "tree_nut") for text in ["Usually nut free", "Nut free: ?", "containsnuts"]),
        *((text, "vegan") for text in ["Vegan if you skip the topping", "Not ideal for vegans", "Vegan ✘", "✗ Vegan"]),
        ("Vegetarians can't have this one", "vegetarian"),
        ("Veg/Non-veg: Non-veg", "vegetarian"),
    ],
)
def test_hedged_or_indirect_denial_is_believed(analyze_dish, field, text, restriction):
    assert restriction in get_restrictions(analyze_dish(**build_fields(field, text), review=PERMISSIVE_REVIEW))


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("description", "You won't believe it's vegan"),
        ("description", "I can't get enough of this vegan bowl"),
        ("description", "It doesn't taste gluten free"),
        ("description", "Basically a vegan hug in a bowl"),
        ("description", "A vegan version of the classic"),
        ("description", "A great vegan option for weeknights"),
        ("description", "This is *vegan* and **gluten-free**"),
        ("title", "Vegan rice £9.50"),
        ("ingredients", "[ ] 100 g tomatoes"),
        ("notes", "Gluten free [x]"),
        ("notes", "Dietary: V, GF"),
        ("notes", "Diet: N/A"),
        ("notes", "Allergen risk: no"),
        ("notes", "Allergen free: yes"),
        ("notes", "allergen mask: 0"),
        ("description", "Not your usual vegan dinner"),
        ("description", "This is not spicy and is vegan"),
        ("instructions", "Do not burn the vegan honey."),
        ("course", "Fish & Chip Bar"),
        ("notes", "Contains: none"),
        ("notes", "Nut warning: no"),
        ("notes", "Veg/Non-veg: Veg"),
        ("notes", "Supplier: Fish Bros"),
        ("notes", "See also: Peanut cookies"),
        ("notes", "Ingredients food label: Dairy & Eggs"),
        ("notes", "Ingredients original text: 200 g rice"),
        ("notes", "Allergen information: available on request"),
        ("notes", f"The 14 allergens are: {', '.join(name for name in ALLERGENS if name != 'wheat')}."),
    ],
)
def test_text_that_states_nothing_about_the_dish_has_no_effect(analyze_dish, field, text):
    analysis = analyze_dish(**build_fields(field, text))
    assert (get_restrictions(analysis), analysis.assessment.diets) == (set(), list(DIETS))


@pytest.mark.parametrize("field", ["title", "description", "ingredients", "instructions", "tags", "notes"])
def test_option_or_conditional_claim_is_a_denial(analyze_dish, field):
    texts_by_restriction = {
        "gluten": [
            *("Gluten-free base +£2", "GF base (+1.50)", "Add £1 for gluten-free", "Gluten-free base available"),
            *("(GF*)", "GF**", "(GF)†", "Gluten free [ ]", "[ ] Gluten free", "~~gluten free~~", "Gluten-free option"),
        ],
        "vegan": ["Swap the sauce for a vegan version", "Vegan topping £1 extra", "☐ Vegan"],
        "milk": ["Replace the topping with a dairy-free one"],
    }
    for restriction, texts in texts_by_restriction.items():
        for text in texts:
            analysis = analyze_dish(**build_fields(field, text), review=PERMISSIVE_REVIEW)
            assert restriction in get_restrictions(analysis), text


@pytest.mark.parametrize(
    "note",
    [
        *("Allergen risk: yes", "Allergen free: no", "allergen mask: 65", "allergenFlags: 3"),
        *("Dietary: V, N", "Dietary information: Vegan, N", "All.: 7", "Allerg.: 7"),
    ],
)
def test_note_with_unnamed_allergens_withholds_even_a_reviewed_recipe(analyze_dish, note):
    assert analyze_dish(notes=[note], review=PERMISSIVE_REVIEW).assessment.complete_categories == []


def test_bit_mask_is_not_read_as_a_code(analyze_dish):
    assert analyze_dish(notes=["allergen mask: 3"], allergen_codes="eu").assessment.complete_categories == []


@pytest.mark.parametrize(("value", "allergen"), [("1.7", "milk"), ("1.1", "mustard")])
def test_decimal_in_an_allergen_list_is_also_two_codes(analyze_dish, value, allergen):
    analysis = analyze_dish(notes=[f"Allergens: {value}"], allergen_codes="eu")
    assert {"gluten", allergen} <= get_restrictions(analysis)


@pytest.mark.parametrize("line", ["1 can tuna in broth", "1 can tuna in vegetable broth"])
def test_tuna_in_broth_has_soy(analyze_dish, line):
    assert {"fish", "soy", "celery"} <= get_restrictions(analyze_dish(ingredients=[line]))


def test_latte_of_a_plant_milk_has_no_milk(analyze_dish):
    assert "milk" not in get_restrictions(analyze_dish(title="Oat milk latte", ingredients=["200 ml oat milk"]))


def test_unknown_word_in_an_original_line_withholds_until_a_review(analyze_dish):
    notes = ["Ingredients original text: 1 tbsp zorblax oil"]
    analysis = analyze_dish(notes=notes)
    assert analysis.ingredient_analysis.unknown_lines == ("notes: 1 tbsp zorblax oil",)
    assert analysis.assessment.complete_categories == []
    assert analyze_dish(notes=notes, review={"allergens": []}).assessment.complete_categories == ["allergens"]


def test_claim_removes_nothing(analyze_dish):
    lines = ["50 g almonds", "2 eggs", "100 g flour", "50 g butter"]
    expected = get_restrictions(analyze_dish(ingredients=lines))
    assert get_restrictions(analyze_dish(ingredients=lines, notes=CLAIMS, tags=CLAIMS)) == expected


@pytest.mark.parametrize(("field", "text", "expected_restriction"), FOODS)
def test_food_in_a_text_counts_and_names_its_field(analyze_dish, field, text, expected_restriction):
    fields = PLAIN_RECIPE | build_fields(field, text)
    findings = list_findings(fields, analyze_dish(**fields))
    assert {finding.field for finding in findings if expected_restriction in finding.allergens + finding.ruled_out} == {
        field
    }


@pytest.mark.parametrize(("field", "text", "food", "reason"), DISMISSALS)
def test_dismissed_food_adds_nothing_and_is_on_record(analyze_dish, taxonomy, field, text, food, reason):
    fields = PLAIN_RECIPE | build_fields(field, text)
    analysis = analyze_dish(**fields)
    assert get_restrictions(analysis) == set()
    dismissals = list_dismissals(taxonomy, fields, analysis)
    assert (field, food, reason) in [(item.field, item.food, item.reason) for item in dismissals]


@pytest.mark.parametrize("allergen", ALLERGENS)
def test_every_alias_counts_as_a_label_and_in_a_warning(analyze_dish, allergen):
    for alias in RESTRICTION_ALIASES["allergens"][allergen]:
        for fields in ({"tags": [alias]}, {"notes": [f"May contain {alias}"]}, {"title": f"Rice (contains {alias})"}):
            assert allergen in analyze_dish(**fields).assessment.allergens, fields


def test_family_tag_adds_nothing_to_a_listed_member(analyze_dish):
    assert list(analyze_dish(ingredients=["almonds"], tags=["Nuts"]).assessment.allergens) == ["tree_nut"]
    assert "tree_nut" in analyze_dish(ingredients=["peanuts"], tags=["Nuts"]).assessment.allergens


@pytest.mark.parametrize(
    ("line", "note", "restriction", "expected"),
    [
        ("potatoes", "Vegetarian: no", "pescatarian", True),
        ("salmon", "Vegetarian: no", "pescatarian", False),
        ("parmesan", "Vegetarian: no", "pescatarian", False),
        ("potatoes", "Vegan: no", "milk", True),
        ("honey", "Vegan: no", "milk", False),
    ],
)
def test_denial_that_the_list_does_not_explain_implies_an_unlisted_food(
    analyze_dish, line, note, restriction, expected
):
    assert (restriction in get_restrictions(analyze_dish(ingredients=[line], notes=[note]))) == expected


def test_known_food_in_an_allergen_list_is_reported_and_counts_for_avoid_lists(analyze_dish):
    analysis = analyze_dish(notes=["Allergens: kiwi, soy"])
    assert get_warnings(analysis) == [("unknown_allergen", "notes", "kiwi")]
    assert "kiwi" in analysis.assessment.possible_foods
    assert analysis.assessment.complete_categories == ["allergens", "diets", "foods"]


@pytest.mark.parametrize(
    "value", ["peanutz", "on request", "tbc", "?", "yes", "ask staff", "please ask a member of the team"]
)
def test_unknown_name_in_an_allergen_list_withholds_even_a_reviewed_recipe(analyze_dish, value):
    analysis = analyze_dish(notes=[f"Allergens: {value}"], review=PERMISSIVE_REVIEW)
    assert get_warnings(analysis) == [("unknown_allergen", "notes", value)]
    assert analysis.assessment.complete_categories == []


@pytest.mark.parametrize(
    "note", ["Allergens: none", "Allergens: N/A", "Allergens: -", "Allergy advice: please ask a member of the team"]
)
def test_empty_allergen_list_and_general_advice_have_no_effect(analyze_dish, note):
    assert analyze_dish(notes=[note]).assessment == analyze_dish().assessment


def test_notes_over_the_character_limit_withhold_even_a_reviewed_recipe(analyze_dish):
    analysis = analyze_dish(notes=["Traces: fish", "x" * MAX_ANALYZED_CHARACTERS], review={"allergens": ["fish"]})
    assert get_warnings(analysis) == [("text_too_long", "notes", "")]
    assert analysis.assessment.complete_categories == []


@pytest.mark.parametrize("seed", range(4))
def test_appending_a_note_tag_or_step_never_removes_a_restriction(analyze_dish, seed):
    generator = random.Random(seed)
    lines = ["pearl barley", "rice noodles", "coconut milk", "pesto", "potatoes", "chicken", "vegan butter", "salmon"]
    for _ in range(100):
        fields = {
            "title": generator.choice(["House dish", "Vegan burger", "Noodles (1,7)", "Pancakes", "Build your own"]),
            "ingredients": generator.sample(lines, 3),
            "price": generator.choice([None, 9]),
            "allergen_codes": generator.choice([None, "eu"]),
            "review": generator.choice([None, PERMISSIVE_REVIEW, {"allergens": ["gluten"]}]),
            "declared_allergens": generator.choice([[], ["gluten"]]),
        }
        restrictions = get_restrictions(analyze_dish(**fields))
        for field in generator.choices(["notes", "tags", "instructions"], k=6):
            fields[field] = [*fields.get(field, []), generate_text(generator)]
            new_restrictions = get_restrictions(analyze_dish(**fields))
            assert restrictions <= new_restrictions, fields
            restrictions = new_restrictions


@pytest.mark.parametrize("field", [*TEXT_FIELDS, "cuisine", "source_url"])
def test_allergen_name_in_any_text_field_is_found_or_dismissed(analyze_dish, taxonomy, field):
    generator = random.Random(field)
    for allergen in ALLERGENS * 15:
        words = generate_text(generator).split()
        words.insert(generator.randint(0, len(words)), allergen.replace("_", " "))
        fields = PLAIN_RECIPE | {"ingredients": ["rice"]}
        fields |= build_fields(field, " ".join(words)) if field != "ingredients" else {field: [" ".join(words)]}
        analysis = analyze_dish(**fields)
        names = {item.food for item in list_dismissals(taxonomy, fields, analysis) if item.field == field}
        names.update(*(taxonomy.get_restrictions(name) for name in names & taxonomy.foods.by_name.keys()))
        assert allergen in get_restrictions(analysis) | names, fields


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        " ",
        "\n",
        "no ",
        "nut-free, ",
        "1, ",
        "(1",
        "a = ",
        "contains ",
        ": \n",
        "a.",
        "¹,",
        "1 egg ",
        "x: no ",
        "**a",
    ],
)
def test_time_is_linear_in_the_length_of_a_text(analyze_dish, taxonomy, unit):
    def measure_seconds(length):
        text = (unit * length)[:length]
        fields = PLAIN_RECIPE | {"description": text, "notes": [text], "instructions": [text]}
        start_time = time.process_time()
        list_dismissals(taxonomy, fields, analyze_dish(**fields))
        return time.process_time() - start_time

    assert measure_seconds(20_000) < 30 * measure_seconds(2_000) + 0.1
