"""Photo upload, download, serving and flagging; drawings; and the catalog map."""

from io import BytesIO

import httpx
import pytest
from PIL import Image

from tests.support.samples import build_recipes, create_photo


@pytest.fixture
def recipe_with_photo(api):
    api.request_json("PUT", "/v1/recipes/soup", {"title": "Soup"})
    return api.put("/v1/recipes/soup/image", content=create_photo(size=(2000, 1000))).json()


def fetch_without_credential(url, **options):
    return httpx.get(url, trust_env=False, **options)


def test_photo_is_resized_cacheable_and_needs_no_credential(recipe_with_photo):
    response = fetch_without_credential(recipe_with_photo["image_url"])
    assert Image.open(BytesIO(response.content)).size == (640, 320)
    assert "immutable" in response.headers["cache-control"]
    assert (
        fetch_without_credential(
            recipe_with_photo["image_url"], headers={"If-None-Match": response.headers["etag"]}
        ).status_code
        == 304
    )
    assert Image.open(
        BytesIO(fetch_without_credential(recipe_with_photo["image_url"], params={"size": 320}).content)
    ).size == (320, 160)
    assert fetch_without_credential(recipe_with_photo["image_url"], params={"size": 321}).status_code == 422


def test_recipe_without_photo_gets_svg_drawing_without_title_markup(api):
    response = fetch_without_credential(
        api.request_json("PUT", "/v1/recipes/x", {"title": "<script>alert(1)</script> ramen"})["image_url"]
    )
    assert response.headers["content-type"].startswith("image/svg+xml")
    assert "alert" not in response.text


def test_photo_survives_edit_and_invalid_upload_and_is_cleared_by_null(api, recipe_with_photo):
    assert (
        api.request_json("PUT", "/v1/recipes/soup", {"title": "Broth"})["image_url"] == recipe_with_photo["image_url"]
    )
    error_response = api.put("/v1/recipes/soup/image", content=b"<html>")
    assert (error_response.status_code, "not a JPEG" in error_response.json()["detail"]) == (422, True)
    assert api.request_json("GET", "/v1/recipes/soup")["has_photo"] is True
    assert api.request_json("PUT", "/v1/recipes/soup", {"title": "Broth", "image": None})["has_photo"] is False


def test_shared_photo_is_served_until_last_recipe_is_deleted(api):
    for recipe_id in "ab":
        api.request_json("PUT", f"/v1/recipes/{recipe_id}", {"title": recipe_id})
        url = api.put(f"/v1/recipes/{recipe_id}/image", content=create_photo("#123456")).json()["image_url"]
    api.request_json("DELETE", "/v1/recipes/a")
    assert fetch_without_credential(url).status_code == 200
    api.request_json("DELETE", "/v1/recipes/b")
    assert fetch_without_credential(url).status_code == 404


def test_photo_upload_for_unknown_recipe_returns_404(api):
    assert api.put("/v1/recipes/nothing/image", content=create_photo()).status_code == 404


def test_image_url_is_not_fetched_when_fetch_images_is_false(api, site):
    api.upsert_recipes([{"id": "soup", "title": "Soup", "image": f"{site.url}/soup.jpg"}])
    assert (api.request_json("GET", "/v1/recipes/soup")["has_photo"], site.requests) == (False, [])


def test_failed_photo_download_is_reported_and_retried_on_next_upsert(run_server, tmp_path, site):
    recipe = {"id": "soup", "title": "Soup", "image": f"{site.url}/soup.jpg"}
    with run_server(tmp_path, fetch_images=True, fetch_allowed_hosts=["127.0.0.1"]) as server:
        server.api.upsert_recipes([recipe])
        assert "404" in server.api.request_json("GET", "/v1/recipes", photo_failed=True)["items"][0]["photo_error"]
        site.pages["/soup.jpg"] = create_photo()
        for _ in range(2):
            server.api.upsert_recipes([recipe])
        stored_recipe = server.api.request_json("GET", "/v1/recipes/soup")
    assert (stored_recipe["has_photo"], stored_recipe["photo_error"], len(site.requests)) == (True, None, 2)


def test_image_urls_use_public_url(run_server, tmp_path):
    with run_server(tmp_path, public_url="https://food.example/taste/") as server:
        recipe = server.api.request_json("PUT", "/v1/recipes/soup", {"title": "Soup"})
    assert recipe["image_url"].startswith("https://food.example/taste/drawings/")


def test_photo_shared_by_distinct_recipes_is_flagged_as_placeholder_and_hidden_in_quizzes(api):
    size_variants = [{"id": f"pizza{inches}", "title": f"Pizza, {inches} inch"} for inches in range(8, 14)]
    distinct_recipes = build_recipes()[::7][:6]
    api.upsert_recipes([*size_variants, *distinct_recipes])
    for recipes, color in ((size_variants, "red"), (distinct_recipes, "grey")):
        for recipe in recipes:
            api.put(f"/v1/recipes/{recipe['id']}/image", content=create_photo(color))
            api.wait_for_embeddings()
    flagged_recipes = api.list_all_items("/v1/recipes", photo_flagged=True)
    assert {recipe["id"]: recipe["photo_flag"] for recipe in flagged_recipes} == {
        recipe["id"]: "placeholder" for recipe in distinct_recipes
    }
    assert api.request_json("GET", "/v1/catalog")["flagged_photos"] == 6
    quiz = api.start_quiz()
    while not quiz["done"]:
        assert all(card["has_photo"] == ("pizza" in card["id"]) for card in quiz["question"]["dishes"])
        quiz = api.answer_question(quiz, [])
    assert (
        api.put(f"/v1/recipes/{distinct_recipes[0]['id']}/image", content=create_photo("blue")).json()["photo_flag"]
        is None
    )


def test_catalog_map_grows_with_catalog_and_includes_photos(api):
    empty_map = Image.open(BytesIO(api.get("/v1/catalog/map").content))
    api.upsert_recipes(build_recipes(12))
    api.put("/v1/recipes/beef-pie/image", content=create_photo("blue"))
    api.wait_for_embeddings()
    populated_map = Image.open(BytesIO(api.get("/v1/catalog/map").content))
    assert populated_map.width > 3 * empty_map.width
    assert any(blue > 200 and red < 50 for _, (red, _, blue) in populated_map.getcolors(10**6))
