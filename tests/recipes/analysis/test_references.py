import pytest
from hypothesis import given
from hypothesis import strategies as st

from plateclick_recipes.analysis.references import MAX_STEP_REFERENCES, find_references, to_name_key
from plateclick_recipes.ingredients import Taxonomy

TAXONOMY = Taxonomy.load(None)


def list_name_keys(*lines, **fields):
    return list(map(to_name_key, find_references(TAXONOMY, {"ingredients": list(lines), **fields})))


@pytest.mark.parametrize(
    ("line", "expected_key"),
    [
        ("1 recipe Brown Butter Glaze, warm", "brown butter glaze"),
        ("Double recipe of shortcrust", "shortcrust"),
        ("2 cups veal stock (page 41)", "veal stock"),
        ("3 tbsp green harissa, see recipe", "green harissa"),
        ("1 cup crème pâtissière (recipe follows)", "creme patissiere"),
        ("Ranch dressing recipe", "ranch dressing"),
        ("2 tbsp [hot oil](../sauces/Sesame%20hot-oil.md)", "sesame hot oil"),
        ("2 tbsp [[Hot oil|the oil]]", "hot oil"),
        ("2 tbsp [recipe:Hot oil]", "hot oil"),
        ("1 recipe", ""),
    ],
)
def test_pointer_names_the_recipe(line, expected_key):
    assert list_name_keys(line) == [expected_key]


@pytest.mark.parametrize(
    "line",
    [
        "1 tbsp. oil",
        "2 tsp. 5-spice",
        "200 g cream cheese (the original recipe calls for 250 g)",
        "Note: this recipe doubles well",
        "1 tsp [paprika](https://shop.example/paprika)",
    ],
)
def test_line_without_a_pointer_has_no_reference(line):
    assert list_name_keys(line) == []


def test_only_a_later_section_answers_a_reference():
    assert list_name_keys("1 cup pesto (recipe below)", "For the pesto:", "50 g basil") == []
    assert list_name_keys("For the pesto:", "1 recipe pesto") == ["pesto"]


def test_line_that_repeats_a_listed_sub_recipe_adds_no_reference():
    assert list_name_keys("1 recipe Hot Oil", sub_recipes=["hot-oil"]) == ["hot oil"]


@pytest.mark.parametrize(
    ("step", "expected_keys"),
    [
        ("Top with the green sauce (see recipe on page 12).", ["green sauce"]),
        ("Stir in [[Hot oil]] and [pesto](pesto.md).", ["hot oil", "pesto"]),
        ("Serve with rice and drizzle with hot oil (recipe follows).", ["hot oil"]),
        ("Serve with naan (see recipe).", []),
        ("Bake (see recipe notes). ![The tin](tin.jpg) ![[tin.jpg]]", []),
    ],
)
def test_pointer_in_a_step_names_the_recipe(step, expected_keys):
    assert list_name_keys(instructions=[step]) == expected_keys


@pytest.mark.parametrize(
    ("text", "expected_keys"),
    [("Top with [recipe:Hot oil]", ["hot oil"]), ("Sauce: [[Hot oil]]", ["hot oil"]), ("See recipe below", [])],
)
def test_link_in_a_note_or_description_names_the_recipe(text, expected_keys):
    assert list_name_keys(notes=[text]) == list_name_keys(description=text) == expected_keys


def test_link_to_a_related_recipe_or_an_index_page_is_no_reference():
    assert list_name_keys(notes=["See also: [[Hot oil]]", "category: [[Dinner]]"]) == []


def test_section_answers_a_reference_in_a_step():
    assert list_name_keys("For the pesto:", "50 g basil", instructions=["Make the pesto (recipe below)."]) == []


def test_method_with_too_many_references_gets_one_without_a_name():
    keys = list_name_keys(instructions=[f"Add [[Sauce {number}]]." for number in range(2 * MAX_STEP_REFERENCES)])
    assert (len(keys), keys[-1]) == (MAX_STEP_REFERENCES + 1, "")


@given(
    st.lists(
        st.lists(st.sampled_from(["recipe", "[[", "](", ")", "page 3", "1", " ", ",", "oil", "é", "/"])).map("".join)
    )
)
def test_each_reference_is_caused_by_one_of_the_lines(lines):
    assert set(find_references(TAXONOMY, {"ingredients": lines}).values()) <= set(lines)
