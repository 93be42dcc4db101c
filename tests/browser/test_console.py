"""The operator's console."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import (
    HTML_INJECTION,
    assert_no_injection_or_overflow,
    get_button,
    get_card_ids,
    get_title,
    sign_in,
    submit_api_key,
)
from tests.support.samples import build_recipes

DROP_FILES_SCRIPT = """(zone, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def get_statistic(container, label):
    return container.locator(".figures div").filter(has_text=re.compile(f"^{label}")).locator("dd")


def to_jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_sign_in_requires_api_key_and_keeps_it_out_of_urls_and_persistent_storage(page, seeded_api):
    request_urls = []
    page.on("request", lambda request: request_urls.append(request.url))
    assert "frame-ancestors 'none'" in page.goto(f"{seeded_api.url}/console").headers["content-security-policy"]
    for secret, expected_message in (
        ("wrong", "invalid or revoked"),
        ("clé ☃", "not a key"),
        (seeded_api.create_user_client("u").secret, "token"),
    ):
        submit_api_key(page, secret)
        expect(page.get_by_role("alert")).to_contain_text(expected_message)
    submit_api_key(page, seeded_api.secret)
    expect(get_statistic(page, "Recipes")).to_have_text("72")
    page.reload()
    expect(get_title(page)).to_have_text("Catalog")
    assert not any(
        seeded_api.secret in text for text in [*request_urls, page.url, json.dumps(page.context.storage_state())]
    )

    get_button(page, "Sign out").click()
    page.reload()
    expect(page.get_by_label("API key")).to_be_focused()


def test_catalog_supports_pagination_search_and_unknown_ingredient_filter(page, seeded_api):
    seeded_api.upsert_recipes([{"id": "odd", "title": "Odd soup", "ingredients": ["1 zorblat"]}])
    sign_in(page, seeded_api)
    expect(page.locator(".dish")).to_have_count(48)
    get_button(page, "Show more").click()
    expect(page.locator(".dish")).to_have_count(73)
    page.get_by_role("searchbox").fill("soup")
    page.keyboard.press("Enter")
    expect(page.locator(".dish")).to_have_count(7)
    page.get_by_role("radio", name="Unknown ingredients").check()
    expect(page.locator(".dish .tag")).to_have_text(["Allergens unknown", "Unknown lines"])


def test_saving_and_removing_review_toggles_exclusion_of_recipe_with_unknown_line(page, api):
    recipe = {
        "title": f"Special {HTML_INJECTION}",
        "ingredients": ["butter", HTML_INJECTION],
        "source_url": "javascript:alert(1)",
    }
    api.upsert_recipes([{"id": f"{HTML_INJECTION}?#%", **recipe}])
    api.request_json("PUT", "/v1/users/u", {"allergens": ["peanut"]})
    sign_in(page, api, "ingredients")
    expect(page.get_by_role("row").first).to_contain_text(HTML_INJECTION)
    get_button(page, "Review").click()
    page.get_by_label("sesame").check()
    page.get_by_label("milk").uncheck()
    assert_no_injection_or_overflow(page)
    assert api.get_recommended_ids() == []

    get_button(page, "Save review").click()
    expect(page.locator(".outcome")).to_contain_text("also counts as containing milk")
    assert api.request_json("GET", "/v1/recipes")["items"][0]["review"] == {"allergens": ["sesame"], "diets": None}
    assert len(api.get_recommended_ids()) == 1
    get_button(page, "Remove review").click()
    expect(page.locator(".outcome")).to_contain_text("removed")
    assert api.get_recommended_ids() == []


def test_user_page_shows_profile_and_recommendations_without_recording_events(page, seeded_api):
    user = f"{HTML_INJECTION} &id=x"
    seeded_api.complete_quiz(user, likes="salmon")
    seeded_api.request_json(
        "PUT", f"/v1/users/{user}", {"allergens": ["soy"], "corrections": {"cuisines": {HTML_INJECTION: "like"}}}
    )
    sign_in(page, seeded_api, "users")
    page.get_by_role("searchbox").fill("nobody")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("no user “nobody”")
    page.get_by_role("link", name=user).click()
    expect(get_title(page)).to_have_text(user)
    expect(page.locator("figure.liked")).to_contain_text("salmon")
    expect(page.locator(".tag")).to_have_text("No soy")
    assert get_card_ids(page.locator(".dish")) == seeded_api.get_recommended_ids(user, limit=12)
    page.locator(".dish").first.click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert_no_injection_or_overflow(page)
    assert seeded_api.list_all_items(f"/v1/users/{user}/events") == []


def test_quiz_statistics_and_catalog_map_are_rendered(page, api):
    sign_in(page, api, "map")
    expect(page.locator(".empty")).to_be_visible()
    api.upsert_recipes(build_recipes(6))
    quiz = api.start_quiz(rounds=1)
    api.request_json("POST", f"/v1/quizzes/{quiz['id']}/answers", {"round": 1, "liked": [], "seconds": 41})
    api.answer_question(api.start_quiz("v"), [])
    page.get_by_role("link", name="Quizzes").click()
    expect(page.get_by_role("definition")).to_have_text(["2", "1", "50%", "41 s"])
    expect(page.get_by_role("listitem")).to_have_text(["0 answers0", "1 answer1"])
    page.get_by_role("link", name="Map").click()
    assert page.locator("img.map").evaluate("image => image.decode().then(() => image.naturalWidth)") > 100


def test_dropped_file_is_imported_and_rejected_rows_are_reported(page, api):
    file_name = f"{HTML_INJECTION}&prune=true.jsonl"
    text = to_jsonl({"id": "a", "title": "Soup", "<b>": 1}, {"id": f"b/{HTML_INJECTION}", "title": "Pie"})
    sign_in(page, api, "import")
    page.get_by_label("on a menu").fill("lunch")
    page.locator(".drop").evaluate(DROP_FILES_SCRIPT, {file_name: text})
    for _ in ("before reload", "after reload"):
        expect(page.locator(".report h2")).to_have_text(file_name)
        expect(get_statistic(page, "Created")).to_have_text("1")
        expect(page.get_by_role("cell")).to_contain_text(["2", HTML_INJECTION, "rejected", "/"])
        expect(page.locator(".report")).to_contain_text("<b> (1)")
        assert_no_injection_or_overflow(page)
        page.reload()
    assert api.request_json("GET", "/v1/recipes/a")["menus"] == ["lunch"]


def test_dry_run_writes_nothing_until_confirmed_and_retry_after_lost_response_imports_once(page, api):
    sign_in(page, api, "import")
    page.get_by_label("Dry run").check()
    page.get_by_text("If the file is misread").click()
    page.get_by_label("Columns").fill("title=Wotsit; id=Thingy")
    upload = {"name": "menu.csv", "mimeType": "text/csv", "buffer": b"Thingy,Wotsit\n7,Soup\n"}
    page.get_by_label("Drop files here").set_input_files(upload)
    expect(page.locator(".report")).to_contain_text("nothing was changed")
    assert api.request_json("GET", "/v1/catalog")["recipes"] == 0

    def drop_response(route):
        route.fetch(post_data=upload["buffer"])
        route.abort()

    page.route("**/v1/imports?*", drop_response, times=1)
    get_button(page, "Import it").click()
    get_button(page, "Try again").click()
    expect(page.locator(".report").first).to_contain_text("Imported")
    assert api.request_json("GET", "/v1/recipes/7")["title"] == "Soup"
    assert len(api.request_json("GET", "/v1/imports")["items"]) == 2


@pytest.mark.parametrize(
    ("files", "prune", "expected_message"),
    [
        ({"a.jsonl": "{}", "b.jsonl": "{}"}, True, "one zip"),
        ({"a.jsonl": "{}"}, True, "menu"),
        ({"a.csv": ""}, False, "empty"),
    ],
)
def test_invalid_import_shows_error_message(page, api, files, prune, expected_message):
    sign_in(page, api, "import")
    page.get_by_label("Take other dishes off").set_checked(prune)
    page.locator(".drop").evaluate(DROP_FILES_SCRIPT, files)
    expect(page.locator(".caution")).to_contain_text(expected_message)
    assert api.request_json("GET", "/v1/catalog")["recipes"] == 0
