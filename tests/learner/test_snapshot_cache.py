"""How the learner's snapshot is synchronized while embeddings are pending."""

import threading

import pytest
from sqlalchemy import text

from plateclick_learner.catalog import snapshot_cache
from plateclick_recipes.replication import changes
from tests.support.fake_encoder import FakeEncoder
from tests.support.samples import build_recipes
from tests.support.server import run_embedded_server, wait_until


@pytest.fixture
def batch_semaphore():
    """The encoder acquires it once for each batch."""
    return threading.Semaphore(3)


@pytest.fixture
def server(tmp_path, batch_semaphore):
    class SemaphoreGatedEncoder(FakeEncoder):
        def embed_texts(self, texts):
            batch_semaphore.acquire()
            return super().embed_texts(texts)

    with run_embedded_server(tmp_path, load_encoder=lambda _: SemaphoreGatedEncoder()) as running_server:
        running_server.api.upsert_recipes(build_recipes())
        running_server.api.complete_quiz()
        yield running_server
        batch_semaphore.release(100)


def add_recipes(api, count):
    recipes = [{"id": f"new-{index:03}", "title": f"Beef pie {index}"} for index in range(count)]
    api.request_json("POST", "/v1/recipes", {"recipes": recipes})


def get_basis_version(server):
    query = text("SELECT version FROM learned_models WHERE kind = 'basis'")
    return server.run_in_transaction(lambda connection: connection.scalar(query))


def test_edits_apply_immediately_and_features_follow_while_embeddings_are_pending(server, batch_semaphore):
    api = server.api
    api.request_json("PUT", "/v1/users/u", {"allergens": ["peanut"]})
    top_id = api.get_recommended_ids()[0]
    add_recipes(api, 40)
    api.request_json("PUT", f"/v1/recipes/{top_id}", {"title": "Satay", "ingredients": ["peanuts"]})
    assert top_id not in api.get_scores()
    api.request_json("PUT", "/v1/users/u", {"allergens": []})
    assert api.get_scores()["new-000"] == 0

    batch_semaphore.release()
    wait_until(lambda: api.get_scores()["new-000"] > 0)
    assert api.get_scores()["new-039"] == 0
    assert api.request_json("GET", "/v1/catalog")["waiting"]
    assert get_basis_version(server) == 1


def test_first_request_after_an_idle_period_projects_all_embeddings(server, batch_semaphore, monkeypatch):
    monkeypatch.setattr(snapshot_cache, "IDLE_THRESHOLD_SECONDS", 0)
    add_recipes(server.api, 40)
    batch_semaphore.release()
    wait_until(lambda: server.api.request_json("GET", "/v1/catalog")["waiting"] == 8)
    assert server.api.request_json("GET", "/v1/users/u/similar/new-000")["items"]


def test_basis_is_refitted_when_the_catalog_doubles_and_when_embedding_finishes(server, batch_semaphore):
    api = server.api
    add_recipes(api, 200)
    batch_semaphore.release(3)
    wait_until(lambda: api.get_scores() and get_basis_version(server) == 2)
    assert api.request_json("GET", "/v1/catalog")["waiting"]

    batch_semaphore.release(100)
    api.wait_for_embeddings()
    assert api.request_json("GET", "/v1/users/u/similar/new-199")["items"]
    assert get_basis_version(server) >= 3


@pytest.mark.parametrize("inline_entry_count", [7, 200])
def test_changes_are_read_across_multiple_pages(server, monkeypatch, inline_entry_count):
    monkeypatch.setattr(changes, "CHANGE_PAGE_SIZE", 30)
    monkeypatch.setattr(snapshot_cache, "MAX_INLINE_PARSE_ENTRIES", inline_entry_count)
    add_recipes(server.api, 120)
    assert len(server.api.get_scores()) == 72 + 120
