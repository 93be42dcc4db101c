"""The findings, dismissals and warnings in a recipe's response, and the privacy of its notes."""

import pytest

from tests.api.test_dietary_restrictions import get_exclusion_reasons, put_recipe

PRIVATE_NOTES = [
    "Xylophone supplier: contains sesame",
    "Vegetarian: no, see xylophone",
    "Ingredients original text: 1 tbsp xylophone oil",
    "author name: Xylophone Bacon",
    "Xylophone batch finished with butter",
    "Allergens: xylophone",
    "Allergens: 11, 13",
]


def test_response_names_the_field_and_words_of_each_finding_and_dismissal(api):
    recipe = put_recipe(
        api,
        ingredients=["200 g rice", "50 g butter"],
        description="Nut-free. Best served with bread.",
        notes=["Traces: fish"],
        declared_allergens=["soy"],
    )
    assert recipe["allergens"] == {
        "milk": ["50 g butter"],
        "fish": ["notes: Traces: fish"],
        "soy": ["declared_allergens"],
    }
    assert [tuple(finding.values()) for finding in recipe["findings"]] == [
        ("ingredients", "50 g butter", "food", ["milk"], ["vegan"]),
        ("notes", "Traces: fish", "warning", ["fish"], ["vegetarian", "vegan"]),
        ("declared_allergens", None, "declaration", ["soy"], []),
    ]
    assert [tuple(dismissal.values())[:4] for dismissal in recipe["dismissed_mentions"]] == [
        ("description", "Best served with bread.", "bread", "serving_suggestion"),
        ("description", "Nut-free.", "nut", "claim"),
    ]
    suggestion = recipe["dismissed_mentions"][0]
    assert ("wheat" in suggestion["allergens"], "bread" in suggestion["foods"]) == (True, True)
    assert get_exclusion_reasons(api, allergens=["fish", "peanut"]) == [("allergen", "fish")]


def test_unread_codes_withhold_a_recipe_until_the_scheme_is_set(api):
    [warning] = put_recipe(api, title="Garden rice (1,7)", ingredients=["rice"])["warnings"]
    assert (warning["code"], warning["field"], warning["words"]) == ("unread_codes", "title", "1,7")
    assert "allergen_codes" in warning["text"]
    assert get_exclusion_reasons(api, allergens=["egg"]) == [("unknown_allergens", None)]
    assert put_recipe(api, title="Garden rice (1,7)", ingredients=["rice"], allergen_codes="eu")["warnings"] == []
    assert get_exclusion_reasons(api, allergens=["egg", "milk"]) == [("allergen", "milk")]
    response = api.put("/v1/recipes/dish", json={"title": "Garden rice", "allergen_codes": "europe"})
    assert (response.status_code, "eu, at, de, uk" in response.json()["detail"]) == (422, True)


def test_response_says_what_overruled_a_review(api):
    put_recipe(api, ingredients=["rice", "2 tbsp honey"])
    recipe = api.request_json("PUT", "/v1/recipes/dish/review", {"allergens": [], "diets": ["vegan"]})
    assert recipe["review"] == {"allergens": [], "diets": ["vegan"]}
    assert recipe["warnings"] == [
        {
            "code": "review_overruled",
            "field": "ingredients",
            "words": "2 tbsp honey",
            "restriction": "vegan",
            "text": "The review is overruled on vegan by `ingredients`.",
        }
    ]


def test_serving_suggestion_that_adds_milk_to_meat_is_not_kosher(api):
    recipe = put_recipe(api, ingredients=["200 g lamb"], instructions=["Grill. Serve with yogurt."])
    assert "kosher" in recipe["diets"]
    assert [dismissal["ruled_out"] for dismissal in recipe["dismissed_mentions"]] == [["vegan", "kosher"]]


def test_review_settles_an_avoid_list_only_for_the_foods_that_it_names(api):
    put_recipe(api, review={"allergens": [], "free_from": ["coriander", "cheese"]})
    assert get_exclusion_reasons(api, avoid=["cilantro", "cheddar"]) == []
    assert get_exclusion_reasons(api, avoid=["cheddar", "dill"]) == [("unknown_ingredients", None)]


@pytest.mark.parametrize("review", [None, {"allergens": [], "diets": ["vegan"]}])
def test_user_token_gets_no_text_from_the_notes(api, review):
    recipe = put_recipe(api, ingredients=["rice"], description="From the tandoor", notes=PRIVATE_NOTES, review=review)
    assert recipe["notes"] == PRIVATE_NOTES
    user_api = api.create_user_client("u")
    for path in ("/v1/recipes/dish", "/v1/recipes", "/v1/recipes?q=tandoor"):
        text = user_api.get(path).text.lower()
        assert "tandoor" in text
        assert [word for word in ("xylophone", "bacon", "butter", "11,13") if word in text] == []
    assert user_api.request_json("GET", "/v1/recipes", q="xylophone")["items"] == []
    redacted_recipe = user_api.request_json("GET", "/v1/recipes/dish")
    assert redacted_recipe["notes"] == []
    assert redacted_recipe["allergens"] == {allergen: ["notes"] for allergen in recipe["allergens"]}
    assert redacted_recipe["ruled_out"].keys() == recipe["ruled_out"].keys()
