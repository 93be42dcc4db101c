"""Search by text, by photo and by similar recipe."""

from tests.support.samples import build_recipes, create_photo
from tests.support.server import get_recipe_ids


def test_search_matches_keywords_and_synonyms_and_is_personalized(nutrition_api):
    nutrition_api.complete_quiz("v", likes="tofu")
    for user, expected_top_id in (("u", "beef-noodles"), ("v", "tofu-noodles")):
        result_ids = get_recipe_ids(nutrition_api.request_json("GET", f"/v1/users/{user}/search", q="Noodles"))
        assert (result_ids[0], {recipe_id.split("-")[1] for recipe_id in result_ids[:6]}) == (
            expected_top_id,
            {"noodles"},
        )
    nutrition_api.upsert_recipes([{"id": "pie", "title": "Graham pie"}, {"id": "hams", "title": "Two hams"}])
    assert get_recipe_ids(nutrition_api.request_json("GET", "/v1/users/u/search", q="ham"))[0] == "hams"
    nutrition_api.request_json("PUT", "/v1/recipes/bake", {"title": "House special", "ingredients": ["2 eggplants"]})
    assert "bake" in get_recipe_ids(nutrition_api.request_json("GET", "/v1/users/u/search", q="aubergine"))


def test_photo_search_and_similar_recipes_return_nearest_first(api):
    colors = ["red", "green", "blue", "yellow", "purple", "white"]
    api.upsert_recipes(build_recipes(12))
    for recipe, color in zip(build_recipes(), colors, strict=False):
        api.put(f"/v1/recipes/{recipe['id']}/image", content=create_photo(color))
    api.wait_for_embeddings()
    api.request_json("PUT", "/v1/users/u", {})
    response = api.post("/v1/users/u/photo-search", content=create_photo("#0000f0"))
    assert get_recipe_ids(response.json())[0] == build_recipes()[2]["id"]
    assert api.post("/v1/users/u/photo-search", content=b"words").status_code == 422
    similar_ids = get_recipe_ids(api.request_json("GET", "/v1/users/u/similar/beef-pie"))
    assert (similar_ids[0], "beef-pie" in similar_ids) == ("beef-curry", False)
    assert api.get("/v1/users/u/similar/nothing").status_code == 404
