"""Allergen and diet analysis of recipes, and filtering by users' dietary restrictions."""

import pytest

from tests.support.samples import build_recipes
from tests.support.server import get_question_ids, get_recipe_ids, wait_until
from tests.support.uploads import run_import

CAKE_LINES = ["3 eggs", "150 g sugar"]
CAKE_REVIEW = {"allergens": ["egg", "milk", "sesame"], "diets": ["vegetarian"]}


def put_recipe(api, recipe_id="dish", title="House dish", **fields):
    return api.request_json("PUT", f"/v1/recipes/{recipe_id}", {"title": title, **fields})


def get_exclusion_reasons(api, recipe_id="dish", **restrictions):
    """Return the (code, name) pairs that exclude `recipe_id` for a user who has only these `restrictions`."""
    api.request_json(
        "PUT", "/v1/users/u", {"allergens": [], "diets": [], "avoid": [], "nutrient_limits": [], **restrictions}
    )
    excluded = api.request_json("POST", "/v1/users/u/rankings", {"recipe_ids": [recipe_id]})["excluded"]
    return [(reason["code"], reason["name"]) for item in excluded for reason in item["reasons"]]


def test_recipe_reports_foods_and_source_line_of_each_allergen(api):
    recipe = put_recipe(api, title="Leek soup", ingredients=["2 Leeks, sliced", "50 g butter", "1 tin coconut milk"])
    assert recipe["foods"] == ["leek", "butter", "coconut milk"]
    assert (recipe["allergens"], recipe["allergens_complete"]) == ({"milk": ["50 g butter"]}, True)
    assert recipe["diets"] == ["vegetarian", "pescatarian", "halal", "kosher"]
    assert (recipe["ruled_out"], recipe["unknown_lines"]) == ({"vegan": ["50 g butter"]}, [])
    assert (recipe["course"], recipe["derived_course"]) == (None, "soup")
    assert get_exclusion_reasons(api, allergens=["milk", "egg"], diets=["vegan"]) == [
        ("allergen", "milk"),
        ("diet", "vegan"),
    ]
    assert get_exclusion_reasons(api, allergens=["egg"], diets=["halal"], avoid=["cheese"]) == []
    assert get_exclusion_reasons(api, avoid=["Dairy"]) == [("avoided", "dairy")]


@pytest.mark.parametrize(
    "fields",
    [{}, {"ingredients": ["rice", "2 tbsp zorblax"]}, {"ingredients": ["rice"], "ingredients_complete": False}],
)
def test_incomplete_recipe_is_excluded_until_reviewed_and_review_does_not_cover_avoided_foods(api, fields):
    assert put_recipe(api, **fields)["diets"] == []
    assert get_exclusion_reasons(api) == []
    assert get_exclusion_reasons(api, allergens=["egg"]) == [("unknown_allergens", None)]
    assert get_exclusion_reasons(api, diets=["vegetarian"]) == [("unknown_diets", None)]
    api.request_json("PUT", "/v1/recipes/dish/review", {"allergens": ["soy"]})
    assert get_exclusion_reasons(api, allergens=["egg"], diets=["vegetarian"]) == [("unknown_diets", None)]
    api.request_json("PUT", "/v1/recipes/dish/review", {"allergens": ["soy"], "diets": ["vegan"]})
    assert get_exclusion_reasons(api, allergens=["egg"], diets=["vegetarian"]) == []
    assert get_exclusion_reasons(api, allergens=["soy"], diets=["halal"]) == [("allergen", "soy"), ("diet", "halal")]
    assert get_exclusion_reasons(api, avoid=["dill"]) == [("unknown_ingredients", None)]
    api.request_json("DELETE", "/v1/recipes/dish/review")
    assert get_exclusion_reasons(api, allergens=["egg"]) == [("unknown_allergens", None)]


@pytest.mark.parametrize("changed_fields", [{"title": "Other dish"}, {"ingredients": ["zorblax"]}, {"review": None}])
def test_review_survives_cuisine_edit_and_is_cleared_by_title_ingredients_or_null(api, changed_fields):
    put_recipe(api, review={"allergens": []})
    assert put_recipe(api, cuisine="Thai")["allergens_complete"]
    assert put_recipe(api, **changed_fields)["review"] is None
    assert get_exclusion_reasons(api, allergens=["egg"]) == [("unknown_allergens", None)]


def test_review_overrides_implied_allergens_but_not_explicit_ingredients(api):
    review = {"allergens": [], "diets": ["vegan"]}
    assert put_recipe(api, ingredients=["pesto", "rice"], review=review)["allergens"] == {}
    recipe = put_recipe(api, title="Pad thai noodles", ingredients=[], review=review)
    assert recipe["diets"] == ["vegetarian", "vegan", "pescatarian"]
    recipe = put_recipe(api, title="Peanut butter bowl", ingredients=["butter", "chicken thighs"], review=review)
    assert (set(recipe["allergens"]), recipe["diets"]) == ({"milk", "peanut"}, [])


@pytest.mark.parametrize(
    ("line", "restriction"),
    [
        *[("peanut butter", "peanut"), ("almond milk", "tree_nut"), ("sesame oil", "sesame"), ("soy sauce", "soy")],
        *[("fish sauce", "fish"), ("shrimp paste", "crustacean"), ("egg noodles", "egg"), ("milk chocolate", "milk")],
        *[("mixed nuts", "peanut"), ("flour", "wheat"), ("chicken stock", "vegetarian"), ("lard", "halal")],
        *[("bacon bits", "kosher"), ("beef and cheddar", "kosher")],
    ],
)
def test_review_cannot_remove_restriction_violated_by_explicit_ingredient(api, line, restriction):
    recipe = put_recipe(api, ingredients=[line], review={"allergens": [], "diets": ["vegan", "halal", "kosher"]})
    assert restriction in recipe["allergens"] | recipe["ruled_out"]


def test_declared_allergens_add_to_detected_ones_and_persist_when_omitted(api):
    put_recipe(api, ingredients=["beef", "2 eggs"], declared_allergens=["Milk"], ingredients_complete=False)
    recipe = put_recipe(api, ingredients=["beef", "2 eggs", "salt"])
    assert recipe["allergens"] == {"milk": ["declared_allergens"], "egg": ["2 eggs"]}
    assert ("kosher" in recipe["ruled_out"], recipe["ingredients_complete"]) == (True, False)
    recipe = put_recipe(api, ingredients=["beef"], declared_allergens=[], ingredients_complete=True)
    assert (recipe["allergens"], recipe["diets"]) == ({}, ["halal", "kosher"])


def test_review_only_allergen_stays_declared_after_review_is_cleared_or_recipe_is_deleted(api):
    put_recipe(api, title="Chips", ingredients=["potatoes", "butter"], review={"allergens": ["peanut", "milk"]})
    assert put_recipe(api, title="Fries", ingredients=["potatoes"])["allergens"] == {"peanut": ["declared_allergens"]}
    api.request_json("DELETE", "/v1/recipes/dish")
    assert list(put_recipe(api, ingredients=["potatoes"])["allergens"]) == ["peanut"]
    assert put_recipe(api, ingredients=["potatoes"], declared_allergens=[])["allergens"] == {}


def test_reviewed_gluten_implies_wheat_unless_ingredients_name_another_source(api):
    assert set(put_recipe(api, review={"allergens": ["gluten"]})["allergens"]) == {"gluten", "wheat"}
    assert set(put_recipe(api, ingredients=["pearl barley"], review={"allergens": ["gluten"]})["allergens"]) == {
        "gluten"
    }


def test_restrictions_persist_when_omitted_and_are_cleared_by_empty_list(api):
    restrictions = {
        "allergens": ["tree_nut"],
        "diets": ["vegan"],
        "avoid": ["Cilantro"],
        "nutrient_limits": ["fat_g<=9"],
    }
    api.request_json("PUT", "/v1/users/u", {**restrictions, "allergens": ["Tree nuts", "tree_nut"]})
    user = api.request_json("PUT", "/v1/users/u", {"timezone": "Asia/Tokyo", "diets": None})
    assert (
        user == api.request_json("GET", "/v1/users/u") == api.list_all_items("/v1/users")[0] == {**user, **restrictions}
    )
    assert api.request_json("PUT", "/v1/users/u", {"avoid": []}) == {**user, "avoid": [], "avoided_foods": []}


@pytest.mark.parametrize(
    ("settings", "suggestion"),
    [
        ({"allergens": ["shellfish"]}, "mean crustacean or mollusc"),
        ({"allergens": ["seseme"]}, "mean sesame"),
        ({"diets": ["vegitarian"]}, "mean vegetarian"),
        ({"avoid": ["corriandr"]}, "'coriander"),
        ({"nutrient_limits": ["calories<600"]}, "calories_kcal<=600"),
        ({"corrections": {"traits": {"hot": "like"}}}, "spicy"),
    ],
)
def test_unknown_name_returns_422_with_suggestion(api, settings, suggestion):
    response = api.put("/v1/users/u", json=settings)
    assert (response.status_code, suggestion in response.json()["detail"]) == (422, True)


def test_missing_nutrient_is_treated_as_unknown_not_zero(api):
    put_recipe(api, nutrition={"calories_kcal": 500, "fiber_g": 8, "salt_g": 2, "fat_g": None})
    assert get_exclusion_reasons(api, nutrient_limits=["calories_kcal<=500", "fibre_g>=8", "sodium_mg<=800"]) == []
    assert get_exclusion_reasons(api, nutrient_limits=["sodium_mg<=799"]) == [("nutrient", "sodium_mg<=799")]
    assert get_exclusion_reasons(api, nutrient_limits=["fat_g<=90"]) == [("unknown_nutrient", "fat_g")]


def test_recommendations_filter_by_cuisine_tags_time_nutrients_and_derived_course(api):
    put_recipe(api, "a", "Lemon tart", cuisine="French", tags=["Party", "quick"], total_minutes=20)
    put_recipe(api, "b", "Beef stew", cuisine="French", tags=["party"], total_minutes=90, nutrition={"protein_g": 40})
    put_recipe(api, "c", "Dal", course="Main Course")
    api.request_json("PUT", "/v1/users/u", {})
    for query, expected in [
        ({"cuisine": "french"}, "ab"),
        ({"tags": ["PARTY", "quick"]}, "a"),
        ({"max_minutes": 30}, "a"),
        ({"nutrients": ["protein_g>=20"]}, "b"),
        ({"course": "main"}, "bc"),
        ({"course": "main course"}, "c"),
    ]:
        assert sorted(api.get_recommended_ids(**query)) == list(expected), query


def test_empty_result_lists_only_the_conflicting_filters(seeded_api):
    seeded_api.request_json("PUT", "/v1/users/u", {"allergens": ["sesame"], "avoid": ["chocolate"]})
    feed = seeded_api.request_json("GET", "/v1/users/u/recommendations", course="dessert", menu="lunch")
    assert [(reason["code"], reason["name"]) for reason in feed["empty_because"]] == [
        ("avoided", "chocolate"),
        ("course", "dessert"),
    ]
    response = seeded_api.post("/v1/users/u/quizzes", json={"course": "dessert"})
    assert (response.status_code, "avoiding chocolate" in response.json()["detail"]) == (409, True)
    assert seeded_api.request_json("GET", "/v1/users/u/recommendations")["empty_because"] == []


def test_active_quiz_applies_new_restriction_and_accepts_in_flight_answer(seeded_api):
    quiz = seeded_api.start_quiz()
    meat_recipe_ids = [
        recipe_id for recipe_id in get_question_ids(quiz) if "beef" in recipe_id or "chicken" in recipe_id
    ]
    seeded_api.request_json("PUT", "/v1/users/u", {"diets": ["pescatarian"]})
    question_ids = get_question_ids(seeded_api.request_json("GET", f"/v1/quizzes/{quiz['id']}"))
    assert meat_recipe_ids and not any("beef" in recipe_id or "chicken" in recipe_id for recipe_id in question_ids)
    assert seeded_api.answer_question(quiz, meat_recipe_ids)["round"] == 2
    feed_text = seeded_api.get("/v1/users/u/recommendations", params={"limit": 200}).text
    assert "Beef" not in feed_text and "Chicken" not in feed_text, (
        "an excluded recipe must not appear in the feed, including in its reasons"
    )


def test_quiz_resumes_when_candidates_return_and_excludes_disliked_recipes(seeded_api):
    quiz = seeded_api.start_quiz()
    seeded_api.request_json("PUT", "/v1/users/u", {"avoid": ["onion"]})
    assert seeded_api.request_json("GET", f"/v1/quizzes/{quiz['id']}")["ended_because"] == "out_of_dishes"
    seeded_api.request_json("PUT", "/v1/users/u", {"avoid": []})
    assert seeded_api.request_json("GET", f"/v1/quizzes/{quiz['id']}") == quiz
    seeded_api.record_events("disliked", get_question_ids(quiz)[0])
    updated_quiz = seeded_api.request_json("GET", f"/v1/quizzes/{quiz['id']}")
    assert get_question_ids(quiz)[0] not in get_question_ids(updated_quiz)


def test_unknown_lines_are_sorted_by_affected_recipe_count(api):
    put_recipe(api, "a", ingredients=["1 tsp zorblax", "rice"])
    put_recipe(api, "b", ingredients=["2 cups Zorblax, chopped", "3 quuxes"])
    put_recipe(api, "c", ingredients=["rice"])
    lines = api.list_all_items("/v1/catalog/unknown-lines", limit=1)
    assert [(line["words"], line["recipes"], line["sole_cause"]) for line in lines] == [
        ("zorblax", 2, 1),
        ("quuxes", 1, 0),
    ]
    assert api.request_json("GET", "/v1/catalog")["with_unknown_lines"] == 2
    assert [recipe["id"] for recipe in api.list_all_items("/v1/recipes", has_unknown_lines=False)] == ["c"]


def test_foods_file_edit_triggers_reanalysis_and_invalid_edit_keeps_previous_taxonomy(run_server, tmp_path):
    (foods_file := tmp_path / "foods.toml").write_text("")
    with run_server(tmp_path, foods_file=foods_file) as server:
        api = server.api
        api.upsert_recipes(
            [*build_recipes(3), {"id": "dish", "title": "House dish", "ingredients": ["2 tbsp zorblax"]}]
        )
        assert get_exclusion_reasons(api, allergens=["sesame"]) == [("unknown_allergens", None)]
        foods_file.write_text('[foods.sauce]\nzorblax = { has = "tahini" }\n')
        wait_until(lambda: get_exclusion_reasons(api, allergens=["sesame"]) == [("allergen", "sesame")])
        api.request_json("PUT", "/v1/users/u", {"allergens": ["milk"]})
        assert "dish" in get_recipe_ids(api.request_json("GET", "/v1/users/u/recommendations"))
        assert get_exclusion_reasons(api, avoid=["zorblax"]) == [("avoided", "zorblax")]
        foods_file.write_text('[foods.sauce]\nquuxo = { names = "zorblax", has = "tahini" }\n')
        api.wait_for_embeddings()
        assert "dish" not in api.get_recommended_ids(), "an avoided food must stay avoided after it is renamed"
        foods_file.write_text('[foods.sauce]\nzorblax = { has = "tahinni" }\n')
        assert "tahinni" in api.request_json("GET", "/v1/catalog")["problem"]
        assert set(api.request_json("GET", "/v1/recipes/dish")["allergens"]) == {"sesame"}


def test_foods_that_the_method_adds_exclude_the_recipe(api):
    recipe = put_recipe(api, ingredients=CAKE_LINES, instructions=["Whisk. Butter the tin.", "Serve with bread."])
    assert recipe["foods"] == ["egg", "sugar"]
    assert recipe["allergens"] == {"milk": ["instructions: Butter the tin."], "egg": ["3 eggs"]}
    keys = ("field", "words", "food", "reason")
    assert [{key: dismissal[key] for key in keys} for dismissal in recipe["dismissed_mentions"]] == [
        {"field": "instructions", "words": "Serve with bread.", "food": "bread", "reason": "serving_suggestion"}
    ]
    assert get_exclusion_reasons(api, allergens=["milk", "wheat"]) == [("allergen", "milk")]
    assert get_exclusion_reasons(api, avoid=["butter", "bread"]) == [("avoided", "butter")]


@pytest.mark.parametrize("new_fields", [{"instructions": ["Oil the tin."]}, {}])
def test_changed_method_clears_the_review_and_declares_its_allergens(api, new_fields):
    put_recipe(api, ingredients=CAKE_LINES, review=CAKE_REVIEW)
    for _ in range(2):  # filling the empty method keeps the review, and so does repeating it
        assert put_recipe(api, ingredients=CAKE_LINES, instructions=["Butter the tin."])["review"] == CAKE_REVIEW
    recipe = put_recipe(api, ingredients=CAKE_LINES, **new_fields)
    assert (recipe["review"], recipe["declared_allergens"]) == (None, ["milk", "sesame"])


def test_partial_import_clears_the_review_only_if_it_changes_the_method(api):
    put_recipe(api, ingredients=CAKE_LINES, instructions=["Bake."], review=CAKE_REVIEW, declared_allergens=["lupin"])
    run_import(api, "id,title,cuisine\ndish,House dish,French\n", name="menu.csv")
    assert api.request_json("GET", "/v1/recipes/dish")["review"] == CAKE_REVIEW
    run_import(api, "id,title,method\ndish,House dish,Top with peanuts.\n", name="menu.csv")
    recipe = api.request_json("GET", "/v1/recipes/dish")
    assert (recipe["ingredients"], recipe["review"]) == (CAKE_LINES, None)
    assert recipe["declared_allergens"] == ["lupin", "milk", "sesame"]
    assert recipe["allergens"]["peanut"] == ["instructions: Top with peanuts."]
