"""The results page: recommendations, the recipe dialog, the taste profile and the meal plan."""

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import get_button, get_card_ids, get_title, open_results, open_welcome_screen
from tests.support.samples import build_recipes
from tests.support.server import wait_until


@pytest.fixture
def results_page(page, seeded_api):
    open_results(page, seeded_api)
    return page


def list_event_recipe_ids(api, event_type):
    return [event["recipe_id"] for event in api.list_all_items("/v1/users/u/events", type=event_type)]


def test_recommendations_match_api_order_and_reasons_across_all_pages(page, api):
    api.upsert_recipes([{**recipe, "menus": ["all"]} for recipe in build_recipes()])
    page.route("**/v1/events", lambda route: route.abort())  # `shown` events would change the expected order.
    open_results(page, api, query="?menu=all&skip-plan")
    expect(page.get_by_role("navigation").get_by_role("button")).to_have_text(["For you", "Your taste"])
    cards = page.locator(".suggestions .dish")
    for card_count in range(13, 72, 12):
        expect(cards).to_have_count(card_count)
        get_button(page, "Show more").click()
    expect(get_button(page, "Show more")).to_be_hidden()
    expect(cards.nth(61)).to_be_focused()
    feed = api.list_all_items("/v1/users/u/recommendations", menu="all", limit=60)
    assert get_card_ids(cards) == [item["recipe"]["id"] for item in feed]
    expect(cards.first.locator(".reason").first).to_have_text(feed[0]["reasons"][0]["text"])


def test_shown_event_is_recorded_only_for_cards_in_viewport(results_page, seeded_api):
    card_ids = get_card_ids(results_page.locator(".suggestions .dish"))
    assert wait_until(lambda: list_event_recipe_ids(seeded_api, "shown")) == card_ids[:1]


def test_shown_event_is_not_duplicated_by_reload(page, api):
    api.upsert_recipes(build_recipes(2))
    page.set_viewport_size({"width": 1200, "height": 1200})
    open_results(page, api)
    wait_until(lambda: len(list_event_recipe_ids(api, "shown")) == 2)
    page.reload()
    with page.expect_response("**/v1/events"):
        get_button(page, "See my dishes").click()
    assert len(list_event_recipe_ids(api, "shown")) == 2


def test_liked_quiz_recipes_get_separate_row_in_large_catalog(page, api):
    api.upsert_recipes(
        [{"id": f"d{index}", "title": f"{'Salmon' if index % 2 else 'Beef'} number{index}"} for index in range(120)]
    )
    quiz = api.start_quiz()
    liked_ids = [card["id"] for card in quiz["question"]["dishes"] if "Salmon" in card["title"]]
    api.answer_question(quiz, liked_ids)
    open_welcome_screen(page, api)
    get_button(page, "See my dishes").click()
    expect(page.locator(".suggestions .dish")).to_have_count(13)
    liked_row_ids = get_card_ids(page.locator(".picked .dish"))
    assert liked_row_ids and set(liked_row_ids) <= set(liked_ids) - set(
        get_card_ids(page.locator(".suggestions .dish"))
    )


def test_search_and_course_filter_narrow_results(results_page):
    cards = results_page.locator(".suggestions .title")
    expect(results_page.get_by_role("radio")).to_have_count(3)
    results_page.get_by_label("Desserts").check()
    expect(cards.first).to_contain_text("Chocolate")
    results_page.get_by_role("searchbox").fill("lentil tacos")
    results_page.keyboard.press("Enter")
    expect(cards.first).to_have_text("Lentil tacos")
    results_page.get_by_role("searchbox").fill("")
    expect(cards.first).to_contain_text("Chocolate")


def test_recipe_dialog_shows_details_allergen_completeness_and_credit(page, api):
    details = {"ingredients": ["2 eggs"], "instructions": ["Whisk."], "nutrition": {"calories_kcal": 140, "fat_g": 0}}
    credit = {"credit": "The kitchen", "source_url": "https://example.org/omelette"}
    api.upsert_recipes([{"id": "a", "title": "Omelette", **details, **credit}, {"id": "b", "title": "Special"}])
    open_results(page, api, likes="a")
    dialog = page.get_by_role("dialog")
    get_button(page, "^Omelette").click()
    expect(dialog.get_by_role("listitem")).to_have_text(["eggs", "2 eggs", "Whisk."])
    expect(dialog.get_by_role("definition")).to_have_text(["140", "0"])
    expect(dialog).to_contain_text("The kitchen")
    expect(dialog.get_by_role("link")).to_have_attribute("href", credit["source_url"])
    get_button(page, "Close").click()
    get_button(page, "^Special").click()
    expect(dialog).to_contain_text("We don’t know all of this dish’s allergens")
    expect(dialog.get_by_role("heading", level=3)).to_have_text(["Allergens"])
    assert list_event_recipe_ids(api, "viewed") == ["b", "a"]


def test_feedback_buttons_record_event_once_and_support_undo(results_page, seeded_api):
    first_card = results_page.locator(".suggestions .dish").first
    recipe_id, dialog = first_card.get_attribute("data-id"), results_page.get_by_role("dialog")
    seeded_api.record_events("cooked", recipe_id, days_ago=20)
    first_card.click()
    expect(dialog).to_be_visible()
    results_page.route("**/v1/events", lambda route: (route.fetch(), route.abort()), times=1)
    get_button(dialog, "Cooked").click()
    get_button(dialog, "Try again").click()
    get_button(dialog, "Like").click()
    get_button(dialog, "Not for me").click()
    expect(dialog.get_by_role("button", pressed=True)).to_have_text(["Cooked", "Not for me"])
    assert list_event_recipe_ids(seeded_api, "cooked") == [
        recipe_id,
        recipe_id,
    ] and recipe_id not in seeded_api.get_recommended_ids(limit=200)

    get_button(dialog, "Undo").click()
    get_button(dialog, "Cooked").click()
    expect(dialog.get_by_role("button", pressed=True)).to_have_text(["Like"])
    assert [list_event_recipe_ids(seeded_api, event_type) for event_type in ("cooked", "liked", "disliked")] == [
        [recipe_id],
        [recipe_id],
        [],
    ]


def test_dislike_can_be_reverted_from_profile_tab(results_page, seeded_api):
    seeded_api.record_events("disliked", "beef-pie", "tofu-pie")
    seeded_api.record_events("liked", "tofu-pie")
    get_button(results_page, "Your taste").click()
    expect(results_page.locator(".rows li")).to_have_text(["Beef pieBring it back"])
    get_button(results_page, "Bring it back").click()
    expect(get_button(results_page, "It’s back")).to_be_visible()
    assert "beef-pie" in seeded_api.get_recommended_ids(limit=200)


def test_profile_is_rendered_and_correction_preserves_other_corrections(results_page, seeded_api):
    def get_corrections():
        user = seeded_api.request_json("GET", "/v1/users/u")
        return {category: values for category, values in user["corrections"].items() if values}

    get_button(results_page, "Your taste").click()
    salmon_row = results_page.locator(".ingredients li", has_text="salmon")
    correction_select = results_page.get_by_label("Correct us on salmon")
    confidence = seeded_api.request_json("GET", "/v1/users/u/profile")["ingredients"]["liked"][0]["confidence"]
    expect(salmon_row).to_contain_text(f"{confidence:.0%}")
    expect(results_page.locator("figure.liked")).to_contain_text("salmon")

    seeded_api.request_json("PUT", "/v1/users/u", {"corrections": {"traits": {"spicy": "like"}}})
    correction_select.focus()
    correction_select.select_option("I dislike")
    expect(results_page.locator("figure.disliked")).to_contain_text("salmon")
    expect(correction_select).to_be_focused()
    results_page.get_by_label("An ingredient").fill("lentils")
    results_page.keyboard.press("Enter")
    expect(results_page.get_by_label("Correct us on lentil")).to_have_value("like")
    assert get_corrections() == {"traits": {"spicy": "like"}, "ingredients": {"salmon": "dislike", "lentil": "like"}}

    correction_select.select_option("Don’t mind")
    expect(results_page.locator("li.neutral")).to_contain_text("salmon")
    correction_select.select_option("Our guess")
    expect(salmon_row).to_contain_text("%")
    assert get_corrections()["ingredients"] == {"lentil": "like"}


def test_swap_changes_one_meal_and_reload_keeps_plan_subject_to_new_restrictions(results_page, seeded_api):
    meal_cards = results_page.locator(".week .dish")

    def open_week_plan():
        get_button(results_page, "Your week").click()
        expect(meal_cards).to_have_count(7)
        return get_card_ids(meal_cards)

    plans = [open_week_plan()]
    for _ in range(2):
        get_button(results_page, "^Swap").nth(2).click()
        expect(meal_cards.nth(2)).not_to_have_attribute("data-id", plans[-1][2])
        expect(get_button(results_page, "^Swap").nth(2)).to_be_focused()
        plans.append(get_card_ids(meal_cards))
    assert [len(set(day)) for day in zip(*plans, strict=True)] == [1, 1, 3, 1, 1, 1, 1]
    assert len(set(plans[-1])) == 7 and not any("chocolate" in recipe_id for recipe_id in plans[-1])

    seeded_api.request_json("PUT", "/v1/users/u", {"allergens": ["fish"]})
    results_page.reload()
    get_button(results_page, "See my dishes").click()
    reloaded_plan = open_week_plan()
    assert [old_id == new_id for old_id, new_id in zip(plans[-1], reloaded_plan, strict=True)] == [
        "salmon" not in old_id for old_id in plans[-1]
    ]
    get_button(results_page, "different week").click()
    expect(meal_cards.first).not_to_have_attribute("data-id", reloaded_plan[0])
    assert not set(reloaded_plan) & set(get_card_ids(meal_cards))


def test_title_only_catalog_has_plan_and_no_empty_controls(page, api):
    api.upsert_recipes([{"id": f"d{index}", "title": f"Number {index}"} for index in range(7)])
    open_results(page, api, likes="d1")
    expect(page.get_by_role("radio")).to_have_count(0)
    get_button(page, "Your taste").click()
    expect(page.locator(".empty")).to_contain_text("Nothing stands out")
    get_button(page, "Your week").click()
    expect(get_title(page)).to_have_text("Your week")
    assert len(set(get_card_ids(page.locator(".week .dish")))) == 7
    expect(page.locator(".week")).not_to_contain_text("kcal")
