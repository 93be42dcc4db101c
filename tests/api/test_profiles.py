"""Taste profiles, corrections, user merging and quiz statistics."""

import pytest

from tests.support.server import get_question_ids


def get_names(profile, kind, polarity):
    return [affinity["name"] for affinity in profile[kind][polarity]]


def test_profile_of_new_user_is_empty(seeded_api):
    seeded_api.request_json("PUT", "/v1/users/u", {})
    profile = seeded_api.request_json("GET", "/v1/users/u/profile")
    assert [profile[kind] for kind in ("ingredients", "cuisines", "traits")] == [{"liked": [], "disliked": []}] * 3


@pytest.mark.parametrize("engine", ["adaptive", "plateclick"])
def test_profile_lists_liked_foods_and_confidence_grows_with_answers(seeded_api, engine):
    seeded_api.complete_quiz("brief", likes="chocolate", rounds=1, engine=engine)
    seeded_api.complete_quiz(likes="chocolate", engine=engine)
    one_round_profile, profile = (
        seeded_api.request_json("GET", f"/v1/users/{user}/profile") for user in ("brief", "u")
    )
    assert (get_names(profile, "ingredients", "liked")[0], get_names(profile, "traits", "liked")[0]) == (
        "chocolate",
        "sweet",
    )
    assert profile["evidence"] == {"answers": 15, "events": 0}
    one_round_affinity, full_affinity = (
        user_profile["ingredients"]["liked"][0] for user_profile in (one_round_profile, profile)
    )
    assert (
        0.5 < one_round_affinity["confidence"] <= full_affinity["confidence"] < 1
        and one_round_affinity["strength"] < full_affinity["strength"]
    )


def test_correction_overrides_profile_and_changes_ranking(seeded_api):
    seeded_api.complete_quiz(likes="beef")
    seeded_api.request_json(
        "PUT", "/v1/users/u", {"corrections": {"ingredients": {"Beef": "dislike", "lentils": "like"}}}
    )
    profile = seeded_api.request_json("GET", "/v1/users/u/profile")
    assert profile["ingredients"]["disliked"][0] == {"name": "beef", "strength": 1, "confidence": 1, "corrected": True}
    assert "beef" not in get_names(profile, "ingredients", "liked")
    top_item = seeded_api.request_json("GET", "/v1/users/u/recommendations")["items"][0]
    assert "lentil" in top_item["recipe"]["id"] and "stated_like" in [reason["code"] for reason in top_item["reasons"]]
    assert not any("beef" in recipe_id for recipe_id in list(seeded_api.get_scores())[:20])


def test_user_merge_keeps_quizzes_events_and_restrictions_of_both_users(seeded_api):
    guest_client = seeded_api.create_user_client("guest")
    guest_client.request_json(
        "PUT", "/v1/users/guest", {"allergens": ["soy"], "avoid": ["lentils"], "timezone": "Asia/Tokyo"}
    )
    quiz, _ = guest_client.complete_quiz("guest")
    for user, recipe_id in (("guest", "beef-pie"), ("u", "beef-stew")):
        seeded_api.request_json(
            "POST", "/v1/events", {"events": [{"id": "1", "user_id": user, "recipe_id": recipe_id, "type": "viewed"}]}
        )
    seeded_api.request_json("PUT", "/v1/users/u", {"allergens": ["fish"], "timezone": "Europe/Paris"})
    seeded_api.get_scores()
    merged_user = seeded_api.request_json("POST", "/v1/users/u/merges", {"from_user_id": "guest"})
    assert (merged_user["allergens"], merged_user["avoid"], merged_user["timezone"]) == (
        ["fish", "soy"],
        ["lentils"],
        "Europe/Paris",
    )
    assert seeded_api.request_json("POST", "/v1/users/u/merges", {"from_user_id": "guest"}) == merged_user
    assert seeded_api.request_json("GET", f"/v1/quizzes/{quiz['id']}")["user_id"] == "u"
    assert seeded_api.request_json("GET", "/v1/users/u/profile")["evidence"] == {
        "answers": quiz["answered"],
        "events": 2,
    }
    assert {recipe_id.split("-")[0] for recipe_id in seeded_api.get_scores()} <= {"beef", "chicken", "chocolate"}
    assert (seeded_api.get("/v1/users/guest").status_code, guest_client.get("/v1/users/guest/profile").status_code) == (
        404,
        401,
    )
    assert seeded_api.post("/v1/users/u/merges", json={"from_user_id": "gest"}).status_code == 404
    assert seeded_api.post("/v1/users/u/merges", json={"from_user_id": "u"}).status_code == 422


def test_quiz_statistics_report_completion_duration_and_drop_off(seeded_api):
    assert seeded_api.request_json("GET", "/v1/quiz-statistics") == {
        "started": 0,
        "finished": 0,
        "median_seconds": None,
        "left_after": [],
    }
    seeded_api.answer_question(seeded_api.start_quiz("quitter"), [])
    quiz = seeded_api.start_quiz(rounds=2)
    while not quiz["done"]:
        answer = {"round": quiz["round"], "liked": get_question_ids(quiz)[:1], "seconds": 4}
        quiz = seeded_api.request_json("POST", f"/v1/quizzes/{quiz['id']}/answers", answer)
    assert seeded_api.request_json("GET", "/v1/quiz-statistics") == {
        "started": 2,
        "finished": 1,
        "median_seconds": 8,
        "left_after": [0, 1],
    }
