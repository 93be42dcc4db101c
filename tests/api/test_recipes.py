"""Recipe CRUD, validation, listing and export."""

from urllib.parse import quote

import pytest

from tests.support.samples import build_recipes

SOUP_RECIPE = {
    "title": "Crème de tomate",
    "ingredients": ["800 g ripe tomatoes", " 2 Eggs, beaten "],
    "instructions": ["Simmer."],
    "course": "soup",
    "cuisine": "French",
    "tags": ["warm"],
    "menus": ["lunch"],
    "total_minutes": 35,
    "servings": 2.5,
    "nutrition": {"calories_kcal": 120.5, "fat_g": None},
    "source_url": "https://example.org/soup",
    "credit": "The house",
    "metadata": {"price": {"eur": 7}, "note": None},
}


def test_recipe_round_trips_with_derived_fields(api):
    assert api.request_json("PUT", "/v1/recipes/soup", SOUP_RECIPE)["embedded"] is False
    api.wait_for_embeddings()
    recipe = api.request_json("GET", "/v1/recipes/soup")
    assert {name: recipe[name] for name in SOUP_RECIPE} == SOUP_RECIPE
    assert (recipe["foods"], recipe["embedded"], recipe["has_photo"]) == (["tomato", "egg"], True, False)


def test_recipe_is_reembedded_only_when_embedding_text_changes(api):
    api.upsert_recipes([{"id": "soup", **SOUP_RECIPE}])
    assert api.request_json("PUT", "/v1/recipes/soup", {**SOUP_RECIPE, "servings": 4})["embedded"] is True
    assert api.request_json("PUT", "/v1/recipes/soup", {**SOUP_RECIPE, "title": "Gazpacho"})["embedded"] is False


def test_batch_upserts_by_id(api):
    def upsert_and_get_outcomes(recipes):
        return [item["outcome"] for item in api.request_json("POST", "/v1/recipes", {"recipes": recipes})["items"]]

    first, second, third = build_recipes(3)
    assert upsert_and_get_outcomes([first, second]) == ["created", "created"]
    assert upsert_and_get_outcomes([first, {**second, "title": "New"}, third]) == ["unchanged", "updated", "created"]
    assert api.post("/v1/recipes", json={"recipes": [first, first]}).status_code == 422


@pytest.mark.parametrize("recipe_id", ["a b", "100%", "%2F", "a?b#c", "麻婆豆腐", "a+b&c", "...", "{x}", "x" * 128])
def test_id_with_special_characters_round_trips(api, recipe_id):
    path = f"/v1/recipes/{quote(recipe_id, safe='')}"
    api.request_json("PUT", path, {"title": "Soup"})
    assert api.request_json("GET", path)["id"] == recipe_id


@pytest.mark.parametrize("path", ["a%2Fimage", "x" * 129, "%2E%2E", "a%00b", "a%0Ab", "caf%E9"])
def test_invalid_id_returns_422(api, path):
    assert api.put(f"/v1/recipes/{path}", json={"title": "Soup"}).status_code == 422


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ('{"title": "Soup", "titel": "x"}', "titel"),
        ('{"title": "  "}', "title"),
        ('{"title": "a\\u0000b"}', "title"),
        ('{"title": "\\ud800"}', "title"),
        ('{"title": "Soup", "id": "other"}', "id"),
        ('{"title": "Soup", "ingredients": [1]}', "ingredients.0"),
        ('{"title": "Soup", "image": "../secret.jpg"}', "image"),
        ('{"title": "Soup", "servings": "many"}', "servings"),
        ('{"title": "Soup", "total_minutes": -1}', "total_minutes"),
        ('{"title": "Soup", "nutrition": {"fat_g": NaN}}', "nutrition.fat_g"),
        ('{"title": "Soup", "metadata": {"a": "\\ud800"}}', "metadata"),
        ('{"title": "Soup", "declared_allergens": ["dairy"]}', "declared_allergens.0"),
        ('{"title": ', "body"),
    ],
)
def test_invalid_recipe_returns_problem_document_with_field(api, body, field):
    response = api.put("/v1/recipes/soup", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert response.json()["errors"][0]["field"] == field
    assert api.get("/v1/recipes/soup").status_code == 404


def test_pagination_returns_each_recipe_once(seeded_api):
    listed_ids = [recipe["id"] for recipe in seeded_api.list_all_items("/v1/recipes", limit=9)]
    assert listed_ids == sorted(recipe["id"] for recipe in build_recipes())


def test_export_returns_input_fields_of_every_recipe_and_requires_api_key(seeded_api):
    seeded_api.request_json("DELETE", "/v1/recipes/beef-pie")
    recipes_by_id = {recipe["id"]: recipe for recipe in build_recipes() if recipe["id"] != "beef-pie"}
    exported_recipes = seeded_api.list_all_items("/v1/catalog/export", limit=9)
    assert [recipe["id"] for recipe in exported_recipes] == sorted(recipes_by_id)
    assert all(
        recipe.items() >= recipes_by_id[recipe["id"]].items() and "allergens" not in recipe
        for recipe in exported_recipes
    )
    assert seeded_api.create_user_client("u").get("/v1/catalog/export").status_code == 403


@pytest.mark.parametrize("query", [{"limit": 201}, {"limit": 0}, {"cursor": "%%%"}, {"limt": 5}])
def test_invalid_query_parameter_returns_422(api, query):
    response = api.get("/v1/recipes", params=query)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, *query)


@pytest.mark.parametrize(
    ("query", "expected_count"), [("CREME", 1), ("french eggs", 1), ("beef", 2), ("%", 0), ("' OR 1", 0)]
)
def test_keyword_filter_ignores_case_and_accents_and_has_no_wildcards(api, query, expected_count):
    api.upsert_recipes([{"id": "soup", **SOUP_RECIPE}, *build_recipes(12)])
    assert len(api.request_json("GET", "/v1/recipes", q=query)["items"]) == expected_count


def test_deleted_recipe_returns_404_and_its_id_can_be_reused(api):
    api.upsert_recipes([{"id": "soup", **SOUP_RECIPE}])
    for _ in range(2):
        assert api.delete("/v1/recipes/soup").status_code == 204
    assert api.get("/v1/recipes/soup").status_code == 404
    assert api.request_json("GET", "/v1/recipes")["items"] == []
    assert api.request_json("PUT", "/v1/recipes/soup", {"title": "Broth"})["ingredients"] == []


def test_oversized_photo_and_chunked_body_return_413(api):
    assert api.put("/v1/recipes/x/image", content=bytes(33 * 2**20)).status_code == 413
    chunks = (bytes(2**20) for _ in range(3))
    assert api.create_user_client("u").put("/v1/users/u", content=chunks).status_code == 413
