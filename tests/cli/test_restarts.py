"""Persistence and recovery across restarts of the embedded server."""

import threading
import time

import pytest
from sqlalchemy import text

from plateclick_common.errors import CommandError, ConfigurationError
from plateclick_recipes.processing.service import EMBEDDING_BATCH_SIZE
from tests.support.fake_encoder import FakeClassifyingEncoder, FakeEncoder, create_text_page_image
from tests.support.samples import build_recipes, create_photo
from tests.support.server import ApiClient, get_question_ids, get_recipe_ids, run_embedded_server, wait_until


def fail_to_load_encoder(_):
    raise ConfigurationError("The encoder failed to load.")


def execute_sql(server, statement):
    server.run_in_transaction(lambda connection: connection.execute(text(statement)))


@pytest.mark.parametrize("engine", ["adaptive", "plateclick"])
def test_restart_serves_the_same_scores_and_question_without_the_encoder(tmp_path, engine):
    with run_embedded_server(tmp_path) as server:
        server.api.upsert_recipes(build_recipes(68))
        for user_id in "abcdeu":
            server.api.complete_quiz(user_id, engine=engine, rounds=4)
        server.api.run_training()
        server.api.upsert_recipes(build_recipes())  # too few new recipes to trigger a refit of the stored basis
        quiz = server.api.answer_question(server.api.start_quiz(engine=engine), [])
        scores = server.api.get_scores()
    with run_embedded_server(tmp_path, load_encoder=fail_to_load_encoder, public_url=server.url) as server:
        assert server.api.request_json("GET", f"/v1/quizzes/{quiz['id']}") == quiz
        assert server.api.get_scores() == pytest.approx(scores, abs=1e-4)


def test_failed_embedding_is_reported_and_resumes_after_a_restart(tmp_path):
    with run_embedded_server(tmp_path, load_encoder=fail_to_load_encoder) as server:
        server.api.request_json("POST", "/v1/recipes", {"recipes": build_recipes()})
        problem = wait_until(lambda: server.api.request_json("GET", "/v1/catalog")["problem"])
        assert problem == "The encoder failed to load."
        assert "still being embedded" in server.api.post("/v1/users/u/quizzes", json={}).json()["detail"]
        assert len(server.api.get_scores()) == 72
    with run_embedded_server(tmp_path) as server:
        server.api.wait_for_embeddings()
        assert server.api.start_quiz()["total_rounds"] == 15


def test_encoder_change_is_atomic_and_keeps_profiles(tmp_path):
    batch_semaphore = threading.Semaphore(1)

    class TruncatingEncoder(FakeEncoder):
        def embed_texts(self, texts):
            batch_semaphore.acquire()
            return super().embed_texts(texts)[:, :40]

    with run_embedded_server(tmp_path) as server:
        server.api.upsert_recipes(build_recipes())
        server.api.complete_quiz()
        old_scores = server.api.get_scores()
    with run_embedded_server(tmp_path, load_encoder=lambda _: TruncatingEncoder(), encoder_revision="next") as server:
        try:
            wait_until(lambda: server.api.request_json("GET", "/v1/catalog")["waiting"] < 72)
            assert server.api.get_scores() == pytest.approx(old_scores, abs=1e-4)
        finally:
            batch_semaphore.release(100)
        server.api.wait_for_embeddings()
        new_scores = server.api.get_scores()
        assert new_scores != pytest.approx(old_scores, abs=1e-4)
        assert all("beef" in recipe_id for recipe_id in list(new_scores)[:8])
        count_query = text("SELECT count(*) FROM recipe_vectors")
        assert server.run_in_transaction(lambda connection: connection.scalar(count_query)) == 72


def test_search_falls_back_to_keywords_without_the_encoder(tmp_path):
    with run_embedded_server(tmp_path) as server:
        server.api.upsert_recipes(build_recipes())
        server.api.start_quiz()
    with run_embedded_server(tmp_path, load_encoder=fail_to_load_encoder) as server:
        assert len(server.api.request_json("GET", "/v1/users/u/search", q="noodles")["items"]) == 6
        assert server.api.post("/v1/users/u/photo-search", content=create_photo()).status_code == 503


def test_repeated_search_reflects_edits_and_is_isolated_by_tenant(tmp_path):
    def search_recipe_ids(api, query):
        api.request_json("PUT", "/v1/users/u", {})
        return get_recipe_ids(api.request_json("GET", "/v1/users/u/search", q=query))

    with run_embedded_server(tmp_path, load_encoder=fail_to_load_encoder) as server:
        api = server.api
        other_tenant_api = server.create_tenant()
        other_tenant_api.request_json("PUT", "/v1/recipes/toast", {"title": "Toast"})
        for recipe_id, title in {"a": "Graham crackers", "b": "Hams with peas", "c": "Ham pie", "d": "Toast"}.items():
            api.request_json("PUT", f"/v1/recipes/{recipe_id}", {"title": title})
        assert search_recipe_ids(api, "ham") == ["b", "c"]
        assert search_recipe_ids(api, "pea ham") == ["b"]
        assert search_recipe_ids(other_tenant_api, "ham") == []
        api.request_json("PUT", "/v1/recipes/a", {"title": "Pea soup", "ingredients": ["a ham bone"]})
        api.request_json("PUT", "/v1/recipes/b", {"title": "Rice with peas"})
        api.request_json("DELETE", "/v1/recipes/c")
        api.request_json("PUT", "/v1/recipes/e", {"title": "Glazed ham"})
        assert search_recipe_ids(api, "ham") == ["e", "a"]
        assert search_recipe_ids(api, "pea ham") == ["a"]


def test_changed_foods_file_applies_from_the_first_request(tmp_path):
    foods_path = tmp_path / "foods.toml"
    foods_path.write_text('[foods.vegetable]\nonion = { allergens = "mustard" }\n')
    with run_embedded_server(tmp_path) as server:
        server.api.upsert_recipes(build_recipes())
        server.api.request_json("PUT", "/v1/users/u", {"allergens": ["mustard"]})
        assert server.api.get_recommended_ids()
    with run_embedded_server(tmp_path, foods_file=foods_path) as server:
        assert not server.api.get_recommended_ids()
    foods_path.write_text("onion = ")
    with (
        pytest.raises(ConfigurationError, match="PLATECLICK_FOODS_FILE"),
        run_embedded_server(tmp_path, foods_file=foods_path),
    ):
        pass


def test_quiz_and_population_model_survive_a_pending_encoder_change(tmp_path):
    with run_embedded_server(tmp_path) as server:
        server.api.upsert_recipes(build_recipes())
        for user_id in "abcde":
            server.api.complete_quiz(user_id, "salmon", seed=ord(user_id))
        server.api.run_training()
        quiz = server.api.start_quiz()
    with run_embedded_server(tmp_path, load_encoder=fail_to_load_encoder, encoder_revision="next") as server:
        for _ in range(3):
            liked_ids = [recipe_id for recipe_id in get_question_ids(quiz) if "beef" in recipe_id]
            quiz = server.api.answer_question(quiz, liked_ids)
        assert (quiz["round"], quiz["total_rounds"]) == (4, 15)
        assert server.api.run_training()["status"] == "succeeded"
    with run_embedded_server(tmp_path, encoder_revision="next") as server:
        server.api.wait_for_embeddings()
        server.api.request_json("PUT", "/v1/users/new", {})
        assert "salmon" in next(iter(server.api.get_scores("new")))
        user_scores = server.api.get_scores()
        prior_scores = server.api.get_scores("new")
        prior_margin = prior_scores["beef-pie"] - prior_scores["salmon-pie"]
        assert user_scores["beef-pie"] - user_scores["salmon-pie"] > prior_margin + 2


def test_truncated_photo_file_fails_only_its_recipe_until_it_is_uploaded_again(tmp_path):
    with run_embedded_server(tmp_path, load_encoder=fail_to_load_encoder) as server:
        server.api.request_json("POST", "/v1/recipes", {"recipes": build_recipes(3)})
        server.api.put("/v1/recipes/beef-curry/image", content=create_photo())
    [photo_path] = (tmp_path / "data" / "photos").glob("*/*")
    photo_path.write_bytes(photo_path.read_bytes()[:200])
    encoder = FakeEncoder()
    with run_embedded_server(tmp_path, load_encoder=lambda _: encoder) as server:
        server.api.wait_for_embeddings()
        assert "damaged" in server.api.request_json("GET", "/v1/recipes/beef-curry")["photo_error"]
        recipe = server.api.put("/v1/recipes/beef-curry/image", content=create_photo()).json()
        server.api.wait_for_embeddings()
        assert (recipe["photo_error"], server.api.get(recipe["image_url"]).status_code) == (None, 200)
    assert len(encoder.photos) == 1


def test_photo_file_with_corrupt_image_data_fails_only_its_recipe(tmp_path):
    with run_embedded_server(tmp_path, load_encoder=fail_to_load_encoder) as server:
        server.api.request_json("POST", "/v1/recipes", {"recipes": build_recipes(3)})
        server.api.put("/v1/recipes/beef-curry/image", content=create_photo())
    [photo_path] = (tmp_path / "data" / "photos").glob("*/*")
    photo_path.write_bytes(photo_path.read_bytes()[:50] + bytes(500) + photo_path.read_bytes()[-2:])
    with run_embedded_server(tmp_path) as server:
        server.api.wait_for_embeddings()
        assert "damaged" in server.api.request_json("GET", "/v1/recipes/beef-curry")["photo_error"]
        assert [recipe["embedded"] for recipe in server.api.list_all_items("/v1/recipes")] == [True] * 3


def test_non_food_photo_is_flagged_and_replaced_by_a_drawing_in_quizzes(tmp_path):
    with run_embedded_server(tmp_path, load_encoder=lambda _: FakeClassifyingEncoder()) as server:
        api = server.api
        api.upsert_recipes(build_recipes(2))
        api.put("/v1/recipes/beef-curry/image", content=create_text_page_image())
        api.put("/v1/recipes/chicken-curry/image", content=create_photo())
        api.wait_for_embeddings()
        assert [recipe["photo_flag"] for recipe in api.list_all_items("/v1/recipes")] == ["no_food", None]
        cards = api.start_quiz()["question"]["dishes"]
        assert {card["id"]: card["has_photo"] for card in cards} == {"beef-curry": False, "chicken-curry": True}


def test_tenants_are_embedded_round_robin(tmp_path):
    with run_embedded_server(tmp_path, load_encoder=fail_to_load_encoder) as server:
        recipes = [{"id": str(index), "title": f"Dish {index}"} for index in range(200)]
        server.api.request_json("POST", "/v1/recipes", {"recipes": recipes})
        server.create_tenant().request_json("PUT", "/v1/recipes/late", {"title": "Late"})
    encoder = FakeEncoder()
    with run_embedded_server(tmp_path, load_encoder=lambda _: encoder) as server:
        server.api.wait_for_embeddings()
    assert encoder.texts.index("Late") <= EMBEDDING_BATCH_SIZE


def test_interrupted_job_is_run_again(tmp_path):
    with run_embedded_server(tmp_path) as server:
        job = server.api.run_training()
    execute_sql(server, "UPDATE jobs SET status = 'running', finished_at = NULL")
    with run_embedded_server(tmp_path) as server:
        assert wait_until(lambda: server.api.request_json("GET", f"/v1/jobs/{job['id']}")["status"] == "succeeded")


def test_job_fails_after_five_interruptions(tmp_path):
    with run_embedded_server(tmp_path) as server:
        job = server.api.run_training()
    execute_sql(server, "UPDATE jobs SET status = 'running', finished_at = NULL, interruptions = 4")
    with run_embedded_server(tmp_path) as server:
        error = wait_until(lambda: server.api.request_json("GET", f"/v1/jobs/{job['id']}")["error"])
        assert "worker died 5 times" in error


def test_slow_encoder_load_is_not_reported_as_a_failure(tmp_path, monkeypatch):
    monkeypatch.setattr("plateclick_embedding.service.LOADING_TIMEOUT_SECONDS", 0.02)
    load_count = 0

    def load_encoder_slowly(_):
        nonlocal load_count
        load_count += 1
        time.sleep(0.5)
        return FakeEncoder()

    with run_embedded_server(tmp_path, load_encoder=load_encoder_slowly) as server:
        server.api.request_json("POST", "/v1/recipes", {"recipes": build_recipes()})
        while (status := server.api.request_json("GET", "/v1/catalog"))["waiting"]:
            assert status["problem"] is None
    assert load_count == 1


def test_new_startup_key_replaces_the_old_one_and_keeps_the_data(tmp_path):
    with run_embedded_server(tmp_path, api_key="a" * 20) as server:
        server.api.upsert_recipes(build_recipes(2))
    with run_embedded_server(tmp_path, api_key="b" * 20) as server:
        assert server.api.request_json("GET", "/v1/catalog")["recipes"] == 2
        assert ApiClient(server.url, "a" * 20).get("/v1/catalog").status_code == 401


def test_short_startup_key_is_rejected(tmp_path):
    with pytest.raises(ConfigurationError, match="16 or more"), run_embedded_server(tmp_path, api_key="changeme"):
        pass


def test_second_server_cannot_lock_the_data_directory(tmp_path):
    with (
        run_embedded_server(tmp_path),
        pytest.raises(CommandError, match="Another server"),
        run_embedded_server(tmp_path),
    ):
        pass


def test_database_from_a_newer_release_is_rejected(tmp_path):
    with run_embedded_server(tmp_path) as server:
        execute_sql(server, "UPDATE plateclick_recipes_version SET version_num = '9999'")
    with pytest.raises(CommandError, match="newer"), run_embedded_server(tmp_path):
        pass
