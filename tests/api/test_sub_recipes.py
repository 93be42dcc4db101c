"""A line that points to another recipe uses that recipe if it is in the catalog, and is otherwise incomplete."""

import pytest

BOWL = {"title": "Rice bowl", "ingredients": ["200 g rice", "1 carrot", "2 tbsp Zorblax drizzle (see recipe)"]}
DRIZZLE = {"title": "Zorblax drizzle", "ingredients": ["4 tbsp olive oil", "1 chilli"]}


def put_recipe(api, recipe_id, recipe, *extra_lines, **fields):
    body = {**recipe, "ingredients": [*recipe["ingredients"], *extra_lines], **fields}
    return api.request_json("PUT", f"/v1/recipes/{recipe_id}", body)


def list_exclusion_codes(api, **restrictions):
    api.request_json("PUT", "/v1/users/u", {"allergens": [], "diets": [], "avoid": [], **restrictions})
    ranking = api.request_json("POST", "/v1/users/u/rankings", {"recipe_ids": ["bowl"]})
    return [reason["code"] for exclusion in ranking["excluded"] for reason in exclusion["reasons"]]


def test_each_change_to_a_sub_recipe_applies_to_the_next_request(api):
    assert put_recipe(api, "bowl", BOWL)["unknown_lines"] == BOWL["ingredients"][2:]
    assert list_exclusion_codes(api, allergens=["peanut"]) == ["unknown_allergens"]
    put_recipe(api, "drizzle", DRIZZLE)
    assert list_exclusion_codes(api, allergens=["peanut"]) == []
    assert list_exclusion_codes(api, avoid=["chilli"]) == ["avoided"]
    put_recipe(api, "drizzle", DRIZZLE, "50 g peanuts")
    assert list_exclusion_codes(api, allergens=["peanut"]) == ["allergen"]
    assert api.request_json("GET", "/v1/recipes/bowl")["allergens"] == {"peanut": BOWL["ingredients"][2:]}
    put_recipe(api, "drizzle", DRIZZLE, "1 quuxo")
    assert list_exclusion_codes(api, allergens=["peanut"]) == ["unknown_allergens"]
    put_recipe(api, "drizzle", DRIZZLE, title="Another name")
    assert list_exclusion_codes(api, allergens=["peanut"]) == ["unknown_allergens"]
    put_recipe(api, "drizzle", DRIZZLE)
    api.wait_for_embeddings()
    assert list_exclusion_codes(api, allergens=["peanut"]) == []
    api.request_json("DELETE", "/v1/recipes/drizzle")
    assert list_exclusion_codes(api, allergens=["peanut"]) == ["unknown_allergens"]


def test_edit_of_the_recipe_keeps_its_sub_recipe_and_a_repeat_is_unchanged(api):
    put_recipe(api, "drizzle", DRIZZLE, "50 g peanuts")
    assert "peanut" in put_recipe(api, "bowl", BOWL)["allergens"]
    assert "peanut" in put_recipe(api, "bowl", BOWL, cuisine="Thai")["allergens"]
    outcome = api.request_json("POST", "/v1/recipes", {"recipes": [{"id": "bowl", **BOWL, "cuisine": "Thai"}]})
    assert outcome["items"][0]["outcome"] == "unchanged"
    assert list_exclusion_codes(api, allergens=["peanut"]) == ["allergen"]


def test_nested_and_cyclic_sub_recipes_are_followed_by_id(api):
    put_recipe(api, "bowl", BOWL)
    put_recipe(api, "drizzle", DRIZZLE, sub_recipes=["base"])
    base = {"title": "House base", "ingredients": ["1 onion"], "sub_recipes": ["drizzle"]}
    put_recipe(api, "base", base)
    assert list_exclusion_codes(api, diets=["vegan"]) == []
    put_recipe(api, "base", base, "2 anchovies")
    assert list_exclusion_codes(api, diets=["vegan"]) == ["diet"]


def test_every_recipe_with_the_title_counts_and_another_tenants_does_not(api, server):
    with server.create_tenant() as other_api:
        put_recipe(other_api, "drizzle", DRIZZLE, "1 egg")
    put_recipe(api, "first", DRIZZLE, "1 tbsp sesame oil")
    put_recipe(api, "second", DRIZZLE, "1 tbsp butter", title="ZORBLAX-drizzle")
    assert set(put_recipe(api, "bowl", BOWL)["allergens"]) == {"milk", "sesame"}


@pytest.mark.parametrize(("extra_lines", "expected_codes"), [(None, []), (["50 g peanuts"], ["allergen"])])
def test_review_completes_a_missing_sub_recipe_but_does_not_override_a_stored_one(api, extra_lines, expected_codes):
    if extra_lines:
        put_recipe(api, "drizzle", DRIZZLE, *extra_lines)
    put_recipe(api, "bowl", BOWL, review={"allergens": []})
    assert list_exclusion_codes(api, allergens=["peanut"]) == expected_codes


def test_meat_with_a_sub_recipes_milk_is_not_kosher(api):
    put_recipe(api, "drizzle", DRIZZLE, "1 tbsp butter")
    assert "kosher" in put_recipe(api, "bowl", BOWL, "200 g kosher beef")["ruled_out"]
