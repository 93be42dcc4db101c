"""Applies random edits to recipes and users, and checks every route that returns recipes after each edit.

The expected results come from `VIOLATIONS_BY_LINE`, independently of the recipe analyzer.
"""

import random

import pytest

from tests.support.samples import create_photo

VIOLATIONS_BY_LINE = {
    "200 g rice": set(),
    "2 carrots": set(),
    "1 tin coconut milk": set(),
    "a bunch of cilantro": {"coriander"},
    "50 g peanuts": {"peanut"},
    "100 g Gruyère": {"milk", "vegan", "cheese"},
    "a knob of butter": {"milk", "vegan"},
    "4 rashers bacon": {"vegan", "vegetarian", "halal"},
    "2 tbsp Worcestershire sauce": {"fish", "vegan", "vegetarian"},
    "1 cup zorblax": {"unknown"},
}
RESTRICTION_CHOICES = {
    "allergens": ["peanut", "milk", "fish"],
    "diets": ["vegan", "vegetarian", "halal"],
    "avoid": ["cheese", "coriander"],
}
LINE_WEIGHTS = [6, 6, 3, 1, 1, 1, 1, 1, 1, 1]


def iter_recipe_ids(node):
    """Yield the id of every recipe card and preference anywhere in the JSON value `node`."""
    if isinstance(node, dict):
        if "image_url" in node or "p" in node:
            yield node.get("id") or node["recipe_id"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from iter_recipe_ids(child)


@pytest.mark.parametrize("seed", range(3))
def test_no_route_returns_recipe_that_violates_dietary_restrictions(api, seed):
    rng, violations_by_id, restrictions = random.Random(seed), {}, {"u": {}, "v": {}}

    def generate_recipe(recipe_id):
        lines, declared_allergens = (
            rng.choices(list(VIOLATIONS_BY_LINE), LINE_WEIGHTS, k=2),
            rng.choice([[]] * 6 + [["peanut"]]),
        )
        is_complete = rng.random() > 0.1
        violations_by_id[recipe_id] = set(declared_allergens).union(
            *map(VIOLATIONS_BY_LINE.get, lines), [] if is_complete else ["unknown"]
        )
        fields = {"ingredients": lines, "declared_allergens": declared_allergens, "ingredients_complete": is_complete}
        return {
            "id": recipe_id,
            "title": "House bowl",
            "course": "main",
            "nutrition": {"fat_g": rng.randrange(90)},
            **fields,
        }

    def get_safe_ids(*user_ids):
        restricted_names = {name for user_id in user_ids for names in restrictions[user_id].values() for name in names}
        return {
            recipe_id
            for recipe_id, violations in violations_by_id.items()
            if not (restricted_names and violations & (restricted_names | {"unknown"}))
        }

    api.upsert_recipes([generate_recipe(f"r{index}") for index in range(40)])
    api.request_json("PUT", "/v1/users/v", {})
    api.request_json("PUT", "/v1/users/u", {"goals": {"fat": "reduce"}})
    quiz, all_ids, checked_count = api.start_quiz(rounds=100), list(violations_by_id), 0
    api.record_events("cooked", *all_ids[:5], days_ago=20)
    question_ids = all_ids
    for _ in range(15):
        if rng.random() < 0.5:
            edited_id = rng.choice(question_ids or all_ids)
            api.request_json("PUT", f"/v1/recipes/{edited_id}", generate_recipe(edited_id))
        else:
            user_id, kind = rng.choice("uuv"), rng.choice(list(RESTRICTION_CHOICES))
            restrictions[user_id][kind] = rng.sample(RESTRICTION_CHOICES[kind], rng.randrange(3))
            api.request_json("PUT", f"/v1/users/{user_id}", {kind: restrictions[user_id][kind]})
        kept_meals = [{"day": 1, "meal": 1, "recipe_id": rng.choice(all_ids)}]
        user_responses = [
            api.get(f"/v1/quizzes/{quiz['id']}"),
            *(
                api.get("/v1/users/u/recommendations", params={"strategy": strategy, "limit": 200})
                for strategy in ("blend", "quiz", "ueda")
            ),
            *(
                api.get(f"/v1/users/u/{path}")
                for path in ("preferences", "search?q=bowl", "similar/r0", "alternatives/r1")
            ),
            api.post("/v1/users/u/photo-search", content=create_photo()),
            api.post("/v1/users/u/quizzes", json={"engine": "plateclick"}),
            api.post("/v1/users/u/plans", json={"keep": kept_meals}),
            api.post("/v1/users/u/rankings", json={"recipe_ids": all_ids}),
        ]
        group = {"user_ids": ["u", "v"]}
        group_responses = [
            api.post("/v1/groups/recommendations", json={**group, "limit": 200}),
            api.post("/v1/groups/rankings", json={**group, "recipe_ids": all_ids}),
            api.post("/v1/groups/plans", json={**group, "keep": kept_meals}),
        ]
        for responses, safe_ids in ((user_responses, get_safe_ids("u")), (group_responses, get_safe_ids("u", "v"))):
            for response in responses:
                assert response.status_code in (200, 201, 409), response.text
                returned_ids = list(iter_recipe_ids(response.json()))
                assert set(returned_ids) <= safe_ids, response.url
                checked_count += len(returned_ids)
        assert set(iter_recipe_ids(user_responses[-1].json())) == get_safe_ids("u"), (
            "the ranking must contain every safe recipe"
        )
        if question_ids := list(iter_recipe_ids(quiz := user_responses[0].json())):
            quiz = api.answer_question(quiz, question_ids[:1]) if rng.random() < 0.3 else quiz
    assert checked_count > 500
