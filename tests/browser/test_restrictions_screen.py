"""The screen on which a user sets dietary restrictions before the quiz."""

from playwright.sync_api import expect

from plateclick_client.schemas.diet import ALLERGENS, DIETS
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


def get_restrictions(api):
    user = api.request_json("GET", "/v1/users/u")
    return {field: user[field] for field in ("diets", "allergens", "avoid", "nutrient_limits") if user[field]}


def test_restrictions_are_saved_before_quiz_and_apply_to_questions_and_results(page, seeded_api):
    open_restrictions_screen(page, seeded_api)
    page.get_by_label("fish", exact=True).check()
    expect(page.get_by_text("cross-contact")).to_be_in_viewport(ratio=1)
    page.get_by_label("A food to avoid").fill("beef, chicken")  # The text is left in the field, without Enter.
    get_button(page, "^Continue").click()
    shown_ids = answer_rounds(page, "tofu", 10)
    assert get_restrictions(seeded_api) == {"allergens": ["fish"], "avoid": ["beef", "chicken"]}
    assert {recipe_id.split("-")[0] for recipe_id in shown_ids} == {"tofu", "lentil", "chocolate"}
    expect(page.locator("header .tag")).to_have_text(["No fish", "No beef", "No chicken"])
    expect(page.locator(".suggestions")).not_to_contain_text("Salmon")


def test_unknown_food_blocks_submission_and_shows_suggestions(page, seeded_api):
    open_restrictions_screen(page, seeded_api)
    field = page.get_by_label("A food to avoid")
    field.fill(HTML_INJECTION)
    field.press("Enter")
    expect(page.locator(".help")).to_contain_text(f"We don’t know “{HTML_INJECTION}”")
    assert_no_injection_or_overflow(page)
    field.fill("mushroms")
    get_button(page, "^Continue").click()
    get_button(page, "^mushroom$").click()
    expect(page.get_by_role("checkbox", name="mushroom")).to_be_checked()
    expect(field).to_be_empty()
    assert get_restrictions(seeded_api) == {"avoid": ["mushroom"]}

    page.get_by_role("checkbox", name="mushroom").uncheck()
    get_button(page, "Remove 1 limit").click()
    wait_for_round(page, 1)
    assert get_restrictions(seeded_api) == {}


def test_stored_restrictions_are_shown_and_only_unchecked_one_is_removed(page, seeded_api):
    open_restrictions_screen(page, seeded_api, diets=["halal"], allergens=["peanut", "soy"], avoid=["olives"])
    expect(page.locator(".chip:has(:checked)")).to_have_text(["halal", "peanuts", "soy", "olives"])
    seeded_api.request_json(
        "PUT", "/v1/users/u", {"allergens": ["peanut", "soy", "sesame"], "avoid": ["olives", "celery"]}
    )
    page.get_by_label("soy").uncheck()
    expect(page.locator("footer")).to_contain_text("no longer filter for: soy")
    get_button(page, "Remove 1 limit").click()
    wait_for_round(page, 1)
    assert get_restrictions(seeded_api) == {
        "diets": ["halal"],
        "allergens": ["peanut", "sesame"],
        "avoid": ["olives", "celery"],
    }


def test_submitting_no_restrictions_keeps_concurrently_added_ones(page, seeded_api):
    open_restrictions_screen(page, seeded_api)
    seeded_api.request_json("PUT", "/v1/users/u", {"allergens": ["fish"]})
    get_button(page, "I eat everything").click()
    wait_for_round(page, 1)
    assert get_restrictions(seeded_api) == {"allergens": ["fish"]}


def test_back_from_first_question_opens_restrictions_screen(page, seeded_api):
    open_quiz(page, seeded_api)
    get_button(page, "Back").click()
    page.get_by_label("vegetarian").check()
    get_button(page, "^Continue").click()
    assert {recipe_id.split("-")[0] for recipe_id in wait_for_round(page, 1)} <= {"tofu", "lentil", "chocolate"}


def test_skip_limits_parameter_skips_restrictions_screen(page, seeded_api):
    open_welcome_screen(page, seeded_api, query="?skip-limits", allergens=["fish"])
    get_button(page, "Start the quiz").click()
    assert not any("salmon" in recipe_id for recipe_id in wait_for_round(page, 1))


def test_restriction_that_excludes_all_recipes_is_listed_and_can_be_removed(page, seeded_api):
    open_quiz(page, seeded_api, allergens=["peanut"], avoid=["onion"])
    expect(get_title(page)).to_have_text("No dish fits")
    expect(page.get_by_role("listitem")).to_have_text(["Avoiding onion"])
    get_button(page, "Change my limits").click()
    page.get_by_label("onion").uncheck()
    get_button(page, "Remove 1 limit").click()
    wait_for_round(page, 1)
    assert get_restrictions(seeded_api) == {"allergens": ["peanut"]}


def test_restrictions_that_leave_few_recipes_are_sorted_by_exclusion_count(page, api):
    recipes = [recipe for recipe in build_recipes(18) if not recipe["id"].endswith("pie")]  # Pastry may contain soy.
    api.upsert_recipes([{**recipe, "nutrition": {"sodium_mg": 100}} for recipe in recipes])
    open_quiz(page, api, diets=["vegetarian"], allergens=["soy", "lupin"], nutrient_limits=["sodium_mg<=600"])
    expect(get_title(page)).to_have_text("Only 2 dishes fit")
    expect(page.get_by_role("listitem")).to_have_text(["Your vegetarian diet", "Your allergy to soy"])
    get_button(page, "Take a short quiz").click()
    assert sorted(wait_for_round(page, 1)) == ["lentil-curry", "lentil-salad"]


def test_empty_catalog_shows_empty_state(page, api):
    open_quiz(page, api)
    expect(page.get_by_role("listitem")).to_have_text(["There’s nothing on the menu yet"])
    expect(get_button(page, "Change")).to_have_count(0)


def test_form_has_checkbox_for_every_diet_and_allergen(page, api):
    open_restrictions_screen(page, api)
    checkbox_values = page.get_by_role("checkbox").evaluate_all(
        "checkboxes => checkboxes.map(checkbox => checkbox.value)"
    )
    assert sorted(checkbox_values) == sorted([*DIETS, *ALLERGENS])
