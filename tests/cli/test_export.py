"""`plateclick export`."""

import pytest

from tests.support.samples import build_recipes, create_photo

EDGE_CASE_RECIPE = {
    "id": "7.0",
    "title": "NA",
    "course": "-",
    "ingredients": ["For the sauce:", "", " milk, etc."],
    "servings": 1.5,
    "instructions": ["a\nb\u2028"],
    "nutrition": {"Odd key": None},
    "metadata": {"price": [1, None]},
    "tags": ["a, b"],
    "review": {"allergens": ["milk"], "diets": []},
    "declared_allergens": ["tree_nut"],
    "image": "https://a.example/a",
}


def clear_image_urls(recipes):
    return [recipe | {"image_url": ""} for recipe in recipes]


def test_export_round_trips_to_the_same_tenant_and_to_another(plateclick, api, server, tmp_path):
    incomplete_recipe = {"id": "menu", "title": "Special", "ingredients_complete": False}
    text_fields = {"description": "Hot", "price": 8.5, "notes": ["Fryer: shared", "+ new"], "allergen_codes": "eu"}
    described_recipe = {"id": "described", "title": "Soup (1)", "sub_recipes": ["Stock"], **text_fields}
    api.upsert_recipes([*build_recipes(2), EDGE_CASE_RECIPE, incomplete_recipe, described_recipe])
    api.put("/v1/recipes/beef-curry/image", content=create_photo())
    api.wait_for_embeddings()
    expected_recipes = api.list_all_items("/v1/recipes")
    for file_name in ("all.zip", "all.jsonl"):
        assert plateclick("export", tmp_path / file_name, url=api.url, api_key=api.secret).status == 0
        assert "0 created, 0 updated, 5 unchanged, 0 rejected" in plateclick("import", tmp_path / file_name).out
    assert api.list_all_items("/v1/recipes") == expected_recipes
    assert plateclick("export", tmp_path / "all.zip").status == 1
    with server.create_tenant() as other_tenant_api:
        assert plateclick("import", tmp_path / "all.zip", api_key=other_tenant_api.secret).status == 0
        assert clear_image_urls(other_tenant_api.list_all_items("/v1/recipes")) == clear_image_urls(expected_recipes)


@pytest.mark.parametrize("file_name", ["all.zip", "all.jsonl"])
def test_export_has_the_default_file_mode(plateclick, api, tmp_path, file_name):
    reference_path = tmp_path / "reference"
    reference_path.touch()
    assert plateclick("export", tmp_path / file_name, url=api.url, api_key=api.secret).status == 0
    assert (tmp_path / file_name).stat().st_mode == reference_path.stat().st_mode


def test_failed_export_leaves_no_file(plateclick, api, tmp_path):
    assert plateclick("export", tmp_path / "all.zip", url=api.url, api_key="invalid").status == 1
    assert list(tmp_path.iterdir()) == []


def test_export_states_completeness_only_if_the_recipe_does(plateclick, api, server, tmp_path):
    dish = {"title": "Bowl", "ingredients": ["rice", "beans"], "price": 9}
    api.upsert_recipes([dish | {"id": "described"}, dish | {"id": "stated", "ingredients_complete": True}])
    assert plateclick("export", tmp_path / "all.jsonl", url=api.url, api_key=api.secret).status == 0
    with server.create_tenant() as other_tenant_api:
        assert plateclick("import", tmp_path / "all.jsonl", api_key=other_tenant_api.secret).status == 0
        recipes = other_tenant_api.list_all_items("/v1/recipes")
    assert [recipe["allergens_complete"] for recipe in recipes] == [False, True]


def test_importing_an_export_restores_completeness(plateclick, api, tmp_path):
    recipe = {"id": "bowl", "title": "Bowl", "ingredients": ["200 g rice"]}
    api.upsert_recipes([recipe])
    assert plateclick("export", tmp_path / "all.jsonl", url=api.url, api_key=api.secret).status == 0
    api.upsert_recipes([recipe | {"ingredients_complete": False}])
    assert plateclick("import", tmp_path / "all.jsonl").status == 0
    assert api.request_json("GET", "/v1/recipes/bowl")["allergens_complete"]
