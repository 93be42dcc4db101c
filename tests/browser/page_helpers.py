"""Locators, assertions and navigation steps for the quiz page, the widget and the console."""

import re

from playwright.sync_api import expect

HTML_INJECTION = '<img src=x onerror=alert()><b id="x">'
LONG_WORD = "w" * 120


def get_button(page, name_pattern):
    return page.get_by_role("button", name=re.compile(name_pattern))


def get_title(page):
    return page.locator("plateclick-quiz, .console").get_by_role("heading", level=1)


def get_card_ids(cards):
    return cards.evaluate_all("cards => cards.map(card => card.dataset.id)")


def assert_no_injection_or_overflow(page):
    """Assert that no element of `HTML_INJECTION` or script link is rendered, and nothing overflows horizontally."""
    assert page.locator('b, img[src="x"], a[href^="javascript" i]').count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def assert_dialog_has_no_injection_or_overflow(page):
    assert_no_injection_or_overflow(page)
    assert page.get_by_role("dialog").evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")


def wait_for_round(page, round_number):
    """Wait until question `round_number` has focus, and return the ids of its recipes."""
    expect(get_title(page)).to_contain_text(f"Question {round_number} of")
    expect(get_title(page)).to_be_focused()
    assert_no_injection_or_overflow(page)
    return get_card_ids(page.locator(".dish"))


def answer_rounds(page, likes, round_count):
    """Complete the quiz by keyboard, liking recipes with `likes` in their id. Return the ids of all recipes shown."""
    shown_ids = []
    for round_number in range(1, round_count + 1):
        question_ids = wait_for_round(page, round_number)
        shown_ids += question_ids
        liked_positions = [position for position, recipe_id in enumerate(question_ids, 1) if likes in recipe_id]
        is_pair = len(question_ids) == 2
        for position in liked_positions[:1] if is_pair else liked_positions:
            page.keyboard.press(str(position % 10))
        if not (is_pair and liked_positions):
            page.keyboard.press("n" if is_pair else "Enter")
    expect(page.get_by_role("heading", name="Chosen for you")).to_be_focused()
    return shown_ids


def open_welcome_screen(page, api, user="u", query="", **settings):
    api.request_json("PUT", f"/v1/users/{user}", settings)
    page.goto(api.request_json("POST", f"/v1/users/{user}/tokens", {})["quiz_url"].replace("#", f"{query}#"))


def open_restrictions_screen(page, api, **settings):
    open_welcome_screen(page, api, **settings)
    get_button(page, "Start the quiz").click()
    expect(get_title(page)).to_have_text("Anything you don’t eat?")


def open_quiz(page, api, **settings):
    open_restrictions_screen(page, api, **settings)
    get_button(page, "I eat everything|^Continue").click()


def open_results(page, api, likes="salmon", **settings):
    """Complete a quiz through the API, as if on another device, and open its results."""
    api.complete_quiz(likes=likes)
    open_welcome_screen(page, api, **settings)
    get_button(page, "See my dishes").click()
    expect(get_title(page)).to_have_text("Chosen for you")


def submit_api_key(page, secret):
    page.get_by_label("API key").fill(secret)
    page.keyboard.press("Enter")


def sign_in(page, api, section="catalog"):
    page.goto(f"{api.url}/console#{section}")
    submit_api_key(page, api.secret)
    expect(get_title(page)).to_be_focused()
