"""The hosted quiz page."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import (
    HTML_INJECTION,
    answer_rounds,
    assert_no_injection_or_overflow,
    get_button,
    get_title,
    open_quiz,
    open_restrictions_screen,
    open_welcome_screen,
    wait_for_round,
)
from tests.support.samples import build_recipes
from tests.support.server import run_embedded_server

BACKGROUND_COLOR_SCRIPT = "root => getComputedStyle(root).backgroundColor"


@pytest.fixture
def quiz_page(page, seeded_api):
    open_quiz(page, seeded_api)
    return page


def test_demo_guest_completes_quiz_sees_recommendations_and_is_erased(page, tmp_path):
    with run_embedded_server(tmp_path, demo=True) as server:
        server.api.upsert_recipes(
            build_recipes() + [{**recipe, "id": f"{recipe['id']}-2"} for recipe in build_recipes()]
        )
        page.goto(server.url)
        get_button(page, "Start the quiz").click()
        get_button(page, "I eat everything").click()
        answer_rounds(page, "salmon", 15)
        page.reload()
        suggestions = page.locator(".suggestions .dish")
        expect(suggestions).to_have_count(13)
        assert all("Salmon" in text for text in suggestions.locator(".title").all_inner_texts()[:3])
        assert suggestions.first.locator("img").evaluate("image => image.decode().then(() => true)")

        suggestions.first.click()
        expect(page.get_by_role("dialog")).to_contain_text("200 g salmon")
        page.keyboard.press("Escape")
        expect(suggestions.first).to_be_focused()
        get_button(page, "Show more").click()
        expect(suggestions).to_have_count(25)

        guest_id = server.api.request_json("GET", "/v1/users")["items"][0]["id"]
        get_button(page, "Forget me").click()
        expect(get_button(page, "Start the quiz")).to_be_visible()
        assert server.api.get(f"/v1/users/{guest_id}").status_code == 404


def test_keyboard_shortcuts_select_answer_and_undo(quiz_page):
    first_round_ids = wait_for_round(quiz_page, 1)
    for key in ("1", "0", "3", "3"):
        quiz_page.keyboard.press(key)
    quiz_page.keyboard.press("Enter")
    wait_for_round(quiz_page, 2)
    quiz_page.keyboard.press("u")
    assert wait_for_round(quiz_page, 1) == first_round_ids
    assert [
        card.get_attribute("data-id") for card in quiz_page.get_by_role("button", pressed=True).all()
    ] == first_round_ids[::9]
    for round_number, key in enumerate(("Enter", "Enter", "ArrowLeft", "ArrowRight", "n"), 2):
        quiz_page.keyboard.press(key)
        wait_for_round(quiz_page, round_number)
    expect(quiz_page.get_by_role("progressbar", name="Quiz progress")).to_have_attribute("value", "5")


def test_reload_restores_round_and_selection_and_url_has_no_token(quiz_page):
    wait_for_round(quiz_page, 1)
    get_button(quiz_page, "None of these").click()
    second_round_ids = wait_for_round(quiz_page, 2)
    quiz_page.locator(".dish").first.click()
    quiz_page.reload()
    assert wait_for_round(quiz_page, 2) == second_round_ids
    expect(get_button(quiz_page, "Continue with 1")).to_be_visible()
    assert quiz_page.url.endswith("/quiz")


def test_course_parameter_starts_separate_quiz(quiz_page):
    wait_for_round(quiz_page, 1)
    quiz_page.goto(f"{quiz_page.url}?course=dessert")
    get_button(quiz_page, "Start the quiz").click()
    get_button(quiz_page, "I eat everything").click()
    assert all("chocolate" in recipe_id for recipe_id in wait_for_round(quiz_page, 1))
    quiz_page.locator(".dish").first.click()
    quiz_page.keyboard.press("Enter")
    wait_for_round(quiz_page, 2)


def test_retry_after_lost_response_records_answer_once(quiz_page):
    wait_for_round(quiz_page, 1)
    quiz_page.route("**/answers", lambda route: (route.fetch(), route.abort()), times=1)
    get_button(quiz_page, "None of these").click()
    expect(quiz_page.get_by_role("alert")).to_contain_text("reach the server")
    get_button(quiz_page, "Try again").click()
    wait_for_round(quiz_page, 2)
    expect(quiz_page.get_by_role("alert")).to_be_hidden()


def test_double_click_answers_one_question(quiz_page):
    wait_for_round(quiz_page, 1)
    get_button(quiz_page, "None of these").dblclick(delay=150)
    quiz_page.reload()
    assert len(wait_for_round(quiz_page, 2)) == 10


def test_double_click_on_start_does_not_skip_restrictions_screen(page, seeded_api):
    open_welcome_screen(page, seeded_api)
    start_box = get_button(page, "Start the quiz").bounding_box()
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    get_button(page, "Start the quiz").click()
    submit_box = get_button(page, "I eat everything").bounding_box()
    assert abs(submit_box["y"] - start_box["y"]) < start_box["height"]
    get_button(page, "I eat everything").dispatch_event("click", {"detail": 2})
    page.get_by_label("peanuts").check()
    get_button(page, "Continue").click()
    wait_for_round(page, 1)
    assert seeded_api.request_json("GET", "/v1/users/u")["allergens"] == ["peanut"]


@pytest.mark.parametrize(
    ("query", "settings", "course"),
    [("", {}, "main"), ("?all-courses", {}, None), ("", {"diets": ["vegetarian"]}, None), ("?menu=lunch", {}, None)],
)
def test_quiz_defaults_to_main_course_when_user_has_enough_candidates(page, seeded_api, query, settings, course):
    open_quiz(page, seeded_api, query=query, **settings)
    wait_for_round(page, 1)
    assert seeded_api.request_json("GET", "/v1/users/u/export")["quizzes"][0]["options"].get("course") == course


def test_quiz_works_when_browser_storage_is_blocked(page, seeded_api):
    page.add_init_script("Storage.prototype.setItem = Storage.prototype.getItem = () => { throw new Error('no') }")
    open_restrictions_screen(page, seeded_api)
    get_button(page, "I eat everything").click()
    wait_for_round(page, 1)
    assert "token=" in page.url


def test_catalog_text_is_escaped_and_small_catalog_shows_end_reason(page, api):
    long_injection = HTML_INJECTION + "W" * 200
    recipe = {"title": long_injection, "cuisine": "<b>", "ingredients": [long_injection], "credit": HTML_INJECTION}
    api.upsert_recipes(
        [{"id": f"d{index}{HTML_INJECTION}?#%", **recipe, "source_url": "javascript:alert(1)"} for index in range(4)]
    )
    open_quiz(page, api, user=HTML_INJECTION)
    answer_rounds(page, "d0", 2)
    expect(page.locator(".lead")).to_contain_text("every dish")
    expect(page.locator(".suggestions .dish").first).to_have_attribute("data-id", f"d0{HTML_INJECTION}?#%")
    page.locator(".suggestions .dish").first.click()
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_text(long_injection)
    expect(page.get_by_role("dialog")).to_contain_text("javascript:alert(1)")
    assert_no_injection_or_overflow(page)
    get_button(page, "Not for me").click()
    expect(page.locator(".refused")).to_have_count(1)
    page.keyboard.press("Escape")
    for tab, text in (("Your taste", HTML_INJECTION), ("Your week", "some come round again")):
        get_button(page, tab).click()
        expect(get_title(page)).to_have_text(tab)
        expect(page.locator(".results")).to_contain_text(text)
        assert_no_injection_or_overflow(page)


def test_revoked_token_shows_invalid_link_message(quiz_page, seeded_api):
    wait_for_round(quiz_page, 1)
    seeded_api.request_json("DELETE", "/v1/users/u")
    get_button(quiz_page, "None of these").click()
    expect(get_title(quiz_page)).to_contain_text("link")
    quiz_page.reload()
    expect(get_title(quiz_page)).to_contain_text("link")


def test_background_follows_preferred_color_scheme(quiz_page):
    def get_background_rgb_sum(scheme):
        quiz_page.emulate_media(color_scheme=scheme)
        return sum(map(int, re.findall(r"\d+", quiz_page.locator(".root").evaluate(BACKGROUND_COLOR_SCRIPT))))

    assert get_background_rgb_sum("dark") < 150 < 600 < get_background_rgb_sum("light")


def test_swagger_ui_loads_without_external_requests(page, server):
    page.goto(f"{server.url}/docs")
    page.get_by_text("Answer question", exact=True).click()
    expect(page.get_by_text("Record which dishes the user liked")).to_be_visible()
