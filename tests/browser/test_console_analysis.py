"""A recipe's evidence, warnings and review in the console, and the import form's allergen code scheme."""

from playwright.sync_api import expect

from plateclick_client.schemas.allergen_codes import CODE_SCHEMES
from tests.browser.page_helpers import (
    HTML_INJECTION,
    LONG_WORD,
    assert_dialog_has_no_injection_or_overflow,
    assert_no_injection_or_overflow,
    get_button,
    get_title,
    sign_in,
)

CODED_MENU = {"name": "menu.csv", "mimeType": "text/csv", "buffer": b'id,title,ingredients\ns,"Soup (1,7)",1 onion\n'}


def open_recipe(page, api, **fields):
    api.upsert_recipes([{"id": "a", "title": "Special", **fields}])
    sign_in(page, api)
    page.locator('.dish[data-id="a"]').click()
    return page.get_by_role("dialog")


def get_list_items(dialog, label):
    return dialog.get_by_role("list", name=label).get_by_role("listitem")


def get_stored_review(api):
    return api.request_json("GET", "/v1/recipes/a")["review"]


def test_dialog_lists_findings_dismissals_sub_recipes_and_notes(page, api):
    api.upsert_recipes([{"id": "dressing", "title": "Dressing", "ingredients": ["2 tbsp sesame oil"]}])
    dialog = open_recipe(
        page,
        api,
        description="Our house bake.",
        ingredients=["2 potatoes"],
        instructions=["Butter the tin.", "Lift out with a fish slice."],
        notes=["Traces: peanuts", f"{HTML_INJECTION} {LONG_WORD}"],
        sub_recipes=["Dressing"],
        declared_allergens=["celery"],
    )
    expect(dialog.locator(".description")).to_have_text("Our house bake.")
    for expected_text, expected_tags in (
        ("Method: Butter the tin.", ["milk", "Not vegan"]),
        ("Traces: peanuts", ["peanuts"]),
        ("Sub-recipes: Dressing", ["sesame"]),
        ("Declared allergens", ["celery"]),
    ):
        finding = get_list_items(dialog, "Findings").filter(has_text=expected_text)
        expect(finding.locator(".tag")).to_have_text(expected_tags)
    dismissal = get_list_items(dialog, "not counted").filter(has_text="Method: Lift out with a fish slice.")
    expect(dismissal).to_contain_text("part of a tool’s name")
    expect(get_list_items(dialog, "Sub-recipes")).to_have_text(["Dressing"])

    dialog.get_by_text("Notes (2)").press("Enter")
    expect(get_list_items(dialog, "Notes")).to_have_text(["Traces: peanuts", f"{HTML_INJECTION} {LONG_WORD}"])
    assert_dialog_has_no_injection_or_overflow(page)


def test_each_warning_has_its_words_and_advice(page, api):
    dialog = open_recipe(
        page,
        api,
        title="Special (1,7)",
        ingredients=["potato", "onion", "zorblat"],
        price=9,
        notes=["Allergens: coconut"],
        sub_recipes=[f"{HTML_INJECTION}{LONG_WORD}"],
    )
    for title, expected_words, expected_advice in (
        ("Unread allergen codes", ["1,7"], "allergen code scheme"),
        ("Unknown allergen name", ["coconut"], "avoid lists"),
        ("Menu description", [], "ingredients_complete"),
        ("Missing sub-recipe", [f"{HTML_INJECTION}{LONG_WORD}"], "Import it"),
        ("Not understood", ["zorblat"], "Correct the line"),
    ):
        callout = dialog.get_by_role("note", name=title)
        expect(callout).to_contain_text(expected_advice)
        expect(callout.locator("q")).to_have_text(expected_words)
    assert_dialog_has_no_injection_or_overflow(page)

    get_button(page, "Save review").click()
    expect(page.locator(".outcome")).to_contain_text("withheld")
    dialog.get_by_role("link", name="Open the import form").press("Enter")
    expect(get_title(page)).to_have_text("Import")


def test_overruled_review_is_reported_on_save_and_flagged_in_catalog(page, api):
    dialog = open_recipe(page, api, instructions=["Butter the tin."])
    expect(dialog.get_by_role("note")).to_contain_text("Incomplete ingredient list")
    page.get_by_label("milk").uncheck()
    page.get_by_label("Review its diets too").check()
    page.get_by_label("vegan").check()
    get_button(page, "Save review").press("Enter")

    outcome = page.locator(".outcome")
    expect(outcome).to_be_focused()
    expect(outcome).to_be_in_viewport()
    expect(outcome).to_contain_text("overruled. The dish also counts as containing milk, and is not vegan.")
    expect(outcome.locator("q")).to_have_text(["Butter the tin."])
    expect(dialog.get_by_role("note", name="Review overruled")).to_contain_text("correct the review")
    expect(page.locator(".dish .tag")).to_have_text(["Review overruled"])

    page.get_by_label("milk").check()
    page.get_by_label("vegan").uncheck()
    get_button(page, "Save review").click()
    expect(outcome).to_have_text("The review is saved.")
    expect(page.locator(".dish .tag")).to_have_text(["Reviewed"])


def test_review_form_keeps_standard_and_free_from_and_edits_free_from(page, api):
    review = {"allergens": [], "diets": None, "free_from": ["mushrooms, sliced"], "standard": "eu"}
    dialog = open_recipe(page, api, review=review)
    api.request_json("PUT", "/v1/users/u", {"avoid": ["pork"]})
    expect(dialog).to_contain_text("pine nuts")
    page.get_by_label("sesame").check()
    get_button(page, "Save review").click()
    expect(page.locator(".outcome")).to_contain_text("The review is saved.")
    assert get_stored_review(api) == review | {"allergens": ["sesame"]}
    assert api.get_recommended_ids() == []

    page.get_by_label("free from").fill(f" pork,, pork, {HTML_INJECTION}")
    page.keyboard.press("Enter")
    expect(page.locator(".outcome")).to_contain_text(f"Not a known food, and so ignored: “{HTML_INJECTION}”")
    assert_dialog_has_no_injection_or_overflow(page)
    assert get_stored_review(api) == review | {"allergens": ["sesame"], "free_from": ["pork", HTML_INJECTION]}
    assert api.get_recommended_ids() == ["a"]

    page.get_by_label("free from").clear()
    page.keyboard.press("Enter")
    expect(page.locator(".outcome")).to_have_text("The review is saved.")
    assert get_stored_review(api) == {"allergens": ["sesame"], "diets": None, "standard": "eu"}


def test_report_requests_code_scheme_and_form_sends_scheme_or_legend(page, api):
    def import_menu(expected_status="Imported"):
        report_count = page.locator(".report").count()
        page.get_by_label("Drop files here").set_input_files(CODED_MENU)
        expect(page.locator(".report")).to_have_count(report_count + 1)
        expect(page.locator(".report").first.get_by_role("status")).to_contain_text(expected_status)
        return api.request_json("GET", "/v1/recipes/s")

    sign_in(page, api, "import")
    scheme_select = page.get_by_role("combobox", name="Allergen codes")
    expect(scheme_select.get_by_role("option")).to_have_count(len(CODE_SCHEMES) + 2)
    assert not import_menu()["allergens_complete"]
    get_button(page, "Choose the code scheme").press("Enter")
    expect(scheme_select).to_be_focused()
    expect(scheme_select).to_be_in_viewport()

    scheme_select.select_option("My own legend")
    page.get_by_role("textbox", name="Legend").fill("gluten first")
    import_menu(expected_status="Stopped")
    expect(page.locator(".report").first.get_by_role("alert")).to_contain_text("1=gluten")
    page.get_by_role("textbox", name="Legend").fill("1=sesame, 7=egg")
    assert set(import_menu()["allergens"]) == {"sesame", "egg"}

    scheme_select.select_option("uk")
    expect(scheme_select).to_have_accessible_description(f"Check that your menu agrees: {CODE_SCHEMES['uk']}.")
    assert set(import_menu()["allergens"]) == {"celery", "milk"}
    expect(get_button(page, "Choose the code scheme")).to_have_count(1)
    assert_no_injection_or_overflow(page)
