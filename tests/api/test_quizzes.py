"""Starting quizzes, question selection, answers, undo and idempotency."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.samples import build_recipes, create_photo
from tests.support.server import get_question_ids

parametrize_engines = pytest.mark.parametrize("engine", ["adaptive", "plateclick"])


def post_answer(api, quiz, **answer):
    return api.post(f"/v1/quizzes/{quiz['id']}/answers", json={"round": quiz["round"], **answer})


@parametrize_engines
def test_quiz_has_two_grids_and_thirteen_pairs_without_repeats(seeded_api, engine):
    quiz, rounds = seeded_api.complete_quiz(engine=engine)
    assert [len(question) for question in rounds] == [10, 10] + [2] * 13
    assert len(set().union(*rounds)) == 46
    assert (quiz["question"], quiz["ended_because"], quiz["round"]) == (None, "completed", 15)


@parametrize_engines
def test_quiz_preferences_generalize_to_held_out_recipes(seeded_api, engine):
    for likes in ("beef", "chocolate"):
        held_out_ids = [f"{main}-{style}" for main in ("beef", "chocolate", "tofu") for style in ("pie", "wrap")]
        seeded_api.complete_quiz(likes, likes, engine=engine, exclude_ids=held_out_ids)
        ranked_items = seeded_api.request_json("POST", f"/v1/users/{likes}/rankings", {"recipe_ids": held_out_ids})[
            "items"
        ]
        assert {item["recipe"]["id"] for item in ranked_items[:2]} == {f"{likes}-pie", f"{likes}-wrap"}


@parametrize_engines
def test_same_seed_gives_same_questions(seeded_api, engine):
    first_rounds, same_seed_rounds, other_seed_rounds = (
        seeded_api.complete_quiz(user, engine=engine, seed=seed)[1] for user, seed in ("a1", "b1", "c2")
    )
    assert first_rounds == same_seed_rounds != other_seed_rounds


@parametrize_engines
@pytest.mark.parametrize(
    ("catalog_size", "expected_question_sizes"), [(20, [6, 6, 2, 2, 2, 2]), (9, [3, 3, 2]), (5, [2, 2]), (2, [2])]
)
def test_small_catalog_shrinks_grids_and_ends_with_out_of_dishes(api, engine, catalog_size, expected_question_sizes):
    api.upsert_recipes(build_recipes(catalog_size))
    assert api.start_quiz("other")["total_rounds"] == len(expected_question_sizes)
    quiz, rounds = api.complete_quiz(engine=engine)
    assert [len(question) for question in rounds] == expected_question_sizes
    assert quiz["ended_because"] == "out_of_dishes"


@parametrize_engines
def test_quiz_works_with_identical_recipes(api, engine):
    api.upsert_recipes([{"id": f"beef-{index}", "title": "Special"} for index in range(12)])
    assert len(set().union(*api.complete_quiz(engine=engine)[1])) == 12
    assert len(api.get_scores()) == 12


@parametrize_engines
def test_final_answer_affects_scores(seeded_api, engine):
    quiz = seeded_api.start_quiz(engine=engine, rounds=1)
    assert seeded_api.answer_question(quiz, get_question_ids(quiz)[:1])["done"]
    scores = seeded_api.get_scores()
    assert max(get_question_ids(quiz), key=scores.get) == get_question_ids(quiz)[0]


def test_second_quiz_shows_new_recipes_and_keeps_earlier_answers(seeded_api):
    _, first_rounds = seeded_api.complete_quiz(rounds=2)
    scores_before = seeded_api.get_scores()
    seeded_api.start_quiz()
    assert seeded_api.get_scores() == scores_before
    _, second_rounds = seeded_api.complete_quiz(rounds=5)
    assert not set().union(*first_rounds) & set().union(*second_rounds)
    assert seeded_api.get_scores() != scores_before
    assert all("beef" in recipe_id for recipe_id in list(seeded_api.get_scores())[:8])


@parametrize_engines
def test_second_quiz_repeats_recipes_only_after_unseen_ones(api, engine):
    api.upsert_recipes(build_recipes(55))
    unseen_ids = {recipe["id"] for recipe in build_recipes(55)} - set().union(*api.complete_quiz(engine=engine)[1])
    _, second_rounds = api.complete_quiz(engine=engine)
    assert (len(unseen_ids), unseen_ids < set(second_rounds[0]), len(set().union(*second_rounds))) == (9, True, 46)


def test_latest_quiz_engine_ranks_with_answers_from_all_quizzes(seeded_api):
    seeded_api.complete_quiz()
    seeded_api.start_quiz(engine="plateclick")
    scores = seeded_api.get_scores(strategy="quiz")
    assert max(scores.values()) < 0  # The plateclick engine's scores are log probabilities.
    assert "beef" in next(iter(scores))


def test_quiz_applies_course_menu_and_exclude_ids(seeded_api):
    assert all(
        "chocolate" in recipe_id for recipe_id in set().union(*seeded_api.complete_quiz("a", course="dessert")[1])
    )
    shown_ids = set().union(
        *seeded_api.complete_quiz("b", menu="Lunch", exclude_ids=["beef-pie", "tofu-pie", "unknown"])[1]
    )
    assert shown_ids == {recipe["id"] for recipe in build_recipes(18)} - {"beef-pie", "tofu-pie"}


@pytest.mark.parametrize(("photo_count", "expects_only_photos"), [(46, True), (20, False)])
def test_quiz_shows_only_recipes_with_photos_when_there_are_enough(seeded_api, photo_count, expects_only_photos):
    ids_with_photo = [recipe["id"] for recipe in build_recipes(photo_count)]
    for index, recipe_id in enumerate(ids_with_photo):
        seeded_api.put(f"/v1/recipes/{recipe_id}/image", content=create_photo((5 * index, 40, 200 - index)))
    seeded_api.wait_for_embeddings()
    quiz, rounds = seeded_api.complete_quiz()
    assert (set().union(*rounds) <= set(ids_with_photo), quiz["answered"]) == (expects_only_photos, 15)
    assert len(seeded_api.get_scores()) == 72


def test_quiz_without_candidates_returns_409_with_cause(api):
    def get_conflict_detail(**options):
        response = api.post("/v1/users/u/quizzes", json=options)
        assert response.status_code == 409
        return response.json()["detail"]

    assert "plateclick import" in get_conflict_detail()
    api.upsert_recipes(build_recipes(3))
    assert "course 'brunch'" in get_conflict_detail(course="brunch")
    assert "exclude_ids" in get_conflict_detail(exclude_ids=["beef-curry", "tofu-curry"])


def test_retried_answer_is_idempotent(seeded_api):
    quiz, control_quiz = seeded_api.start_quiz("u"), seeded_api.start_quiz("twin")
    liked_ids = get_question_ids(quiz)[:3]
    seeded_api.answer_question(control_quiz, liked_ids)
    with ThreadPoolExecutor(8) as executor:
        updated_quizzes = list(executor.map(lambda _: seeded_api.answer_question(quiz, liked_ids[::-1]), range(8)))
    assert all(updated_quiz == updated_quizzes[0] for updated_quiz in updated_quizzes)
    assert seeded_api.get_scores("u") == seeded_api.get_scores("twin")


def test_exactly_one_of_concurrent_conflicting_answers_is_accepted(seeded_api):
    quiz = seeded_api.start_quiz()
    with ThreadPoolExecutor(10) as executor:
        status_codes = list(
            executor.map(
                lambda recipe_id: post_answer(seeded_api, quiz, liked=[recipe_id]).status_code, get_question_ids(quiz)
            )
        )
    assert sorted(status_codes) == [200] + [409] * 9
    assert (
        max(get_question_ids(quiz), key=seeded_api.get_scores().get) == get_question_ids(quiz)[status_codes.index(200)]
    )


def test_answer_with_wrong_recipe_or_round_is_rejected(seeded_api):
    quiz = seeded_api.start_quiz(rounds=1)
    assert post_answer(seeded_api, quiz, liked=["not-shown"]).status_code == 422
    assert post_answer(seeded_api, quiz, liked=[], round=2).status_code == 409
    seeded_api.answer_question(quiz, [])
    assert post_answer(seeded_api, quiz, liked=[], round=2).status_code == 409


@parametrize_engines
def test_undo_restores_question_and_scores(seeded_api, engine):
    quiz_at_round_two = seeded_api.answer_question(seeded_api.start_quiz(engine=engine, rounds=2), [])
    scores_before, path = seeded_api.get_scores(), f"/v1/quizzes/{quiz_at_round_two['id']}/answers"
    assert seeded_api.answer_question(quiz_at_round_two, get_question_ids(quiz_at_round_two)[:2])["done"]
    assert seeded_api.get_scores() != scores_before
    assert seeded_api.delete(f"{path}/1").status_code == 409
    for _ in range(2):
        assert seeded_api.request_json("DELETE", f"{path}/2") == quiz_at_round_two
    assert seeded_api.get_scores() == scores_before
    assert seeded_api.answer_question(quiz_at_round_two, [])["done"]


def test_pending_question_drops_deleted_recipe_but_answer_may_still_name_it(seeded_api):
    quiz = seeded_api.start_quiz()
    deleted_id, remaining_id = get_question_ids(quiz)[:2]
    seeded_api.request_json("DELETE", f"/v1/recipes/{deleted_id}")
    updated_quiz = seeded_api.request_json("GET", f"/v1/quizzes/{quiz['id']}")
    assert (
        updated_quiz["round"],
        len(get_question_ids(updated_quiz)),
        deleted_id in get_question_ids(updated_quiz),
    ) == (1, 10, False)
    assert seeded_api.answer_question(quiz, [deleted_id, remaining_id])["round"] == 2
    assert deleted_id not in seeded_api.get_scores()


def test_quiz_ends_when_all_recipes_are_deleted(api):
    api.upsert_recipes(build_recipes(4))
    quiz = api.start_quiz()
    for recipe in build_recipes(4):
        api.request_json("DELETE", f"/v1/recipes/{recipe['id']}")
    assert api.request_json("GET", f"/v1/quizzes/{quiz['id']}")["ended_because"] == "out_of_dishes"


def test_quiz_start_with_same_idempotency_key_returns_same_quiz(seeded_api):
    def post_quiz(user="u", **options):
        return seeded_api.post(f"/v1/users/{user}/quizzes", json=options, headers={"Idempotency-Key": "once"})

    with ThreadPoolExecutor(4) as executor:
        quizzes = [response.json() for response in executor.map(lambda _: post_quiz(), range(4))]
    assert all(quiz == quizzes[0] for quiz in quizzes)
    assert post_quiz("other").json()["id"] != quizzes[0]["id"]
    assert post_quiz(rounds=3).status_code == 422
