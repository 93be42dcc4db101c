"""The description, the price and the serving suggestions in the recipe dialog of the results page."""

from playwright.sync_api import expect

from tests.browser.page_helpers import (
    HTML_INJECTION,
    LONG_WORD,
    assert_dialog_has_no_injection_or_overflow,
    get_button,
    open_results,
)

SOUP = {
    "id": "soup",
    "title": "Tomato soup",
    "ingredients": ["800 g tomatoes", "1 onion"],
    "instructions": ["Simmer the tomatoes and the onion.", "Serve with bread or bacon."],
}
SALAD = {"id": "salad", "title": "Cucumber salad", "ingredients": ["1 cucumber"]}


def open_recipe(page, title):
    page.keyboard.press("Escape")
    get_button(page, f"^{title}").click()
    dialog = page.get_by_role("dialog", name=title)
    expect(dialog).to_be_visible()
    return dialog


def test_dialog_shows_description_and_price_but_no_notes(page, api):
    description = f"{HTML_INJECTION} {LONG_WORD}"
    api.upsert_recipes(
        [
            {**SOUP, "description": description, "price": 1234.5, "notes": ["Supplier: Acme"]},
            {**SALAD, "price": 0},
            {"id": "club", "title": "Club sandwich", "ingredients": ["chicken", "bacon", "lettuce"], "price": 9},
            {"id": "rice", "title": "Plain rice", "ingredients": ["200 g rice"]},
        ]
    )
    open_results(page, api, likes="soup")

    dialog = open_recipe(page, "Tomato soup")
    expect(dialog.locator(".description")).to_have_text(description)
    expect(dialog.locator(".facts")).to_have_text("Price 1,234.50")
    expect(dialog).not_to_contain_text("Acme")
    assert_dialog_has_no_injection_or_overflow(page)
    expect(open_recipe(page, "Cucumber salad").locator(".facts")).to_have_text("Price 0")
    expect(open_recipe(page, "Plain rice")).not_to_contain_text("Price")
    menu_dialog = open_recipe(page, "Club sandwich")
    expect(menu_dialog.get_by_role("heading", level=3)).to_have_text(["Allergens", "Some of the ingredients"])


def test_serving_suggestion_is_noted_and_each_conflict_with_current_restrictions_is_named(page, api):
    api.upsert_recipes([SOUP, SALAD])
    open_results(page, api, likes="soup")
    dialog = open_recipe(page, "Tomato soup")
    expect(dialog.locator(".serving-note")).to_have_text(
        "The method suggests serving this with bread and bacon, which we haven’t counted above."
    )
    expect(dialog.get_by_role("note")).to_have_count(0)

    for restrictions, expected_foods, expected_labels in (
        ({"allergens": ["gluten", "fish"]}, "bread", ["No gluten"]),
        ({"diets": ["vegetarian"]}, "bacon", ["vegetarian"]),
        ({"avoid": ["Pork", "mushrooms"]}, "bacon", ["No pork"]),
        ({"allergens": ["wheat"], "avoid": ["meat"]}, "bread and bacon", ["No wheat", "No meat"]),
    ):
        api.request_json("PUT", "/v1/users/u", {"allergens": [], "diets": [], "avoid": [], **restrictions})
        warning = open_recipe(page, "Tomato soup").get_by_role("note")
        expect(warning).to_contain_text(f"serving this with {expected_foods}, which may not suit you")
        expect(warning.locator("q")).to_have_text(["Serve with bread or bacon."])
        expect(warning.locator(".tag")).to_have_text(expected_labels)
        expect(warning).to_be_in_viewport(ratio=1)

    expect(open_recipe(page, "Cucumber salad").locator(".serving-note, .callout")).to_have_count(0)
