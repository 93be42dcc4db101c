import io
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from plateclick import ApiError, Client, Unreachable, models
from plateclick_client import connection
from tests.support.samples import build_recipes, create_photo
from tests.support.server import wait_until

JOB = {
    "id": "j",
    "kind": "train",
    "status": "queued",
    "progress": 0,
    "error": None,
    "created_at": 0,
    "finished_at": None,
}


@pytest.fixture
def client(api):
    with Client(api.url, api.secret) as api_client:
        yield api_client


@pytest.fixture
def sleep_durations(monkeypatch):
    """Replace the client's clock with one that advances only when it sleeps."""
    durations = []
    monkeypatch.setattr(
        connection, "time", type("Clock", (), {"sleep": durations.append, "monotonic": lambda: 1 + sum(durations)})
    )
    return durations


def create_mock_client(*responses):
    """Return a client that receives `responses` in order, and the list of the requests that it sends."""
    pending_responses = list(responses)
    sent_requests = []

    def handle_request(request):
        sent_requests.append(request)
        if isinstance(response := pending_responses.pop(0), Exception):
            raise response
        return response

    return Client("http://localhost", "key", transport=httpx.MockTransport(handle_request)), sent_requests


def build_error_response(status, **headers):
    return httpx.Response(status, json={"title": "", "status": status, "detail": "Not now."}, headers=headers)


def test_every_public_route_has_a_method_that_works(api, client):
    called_routes = set()
    client._http.event_hooks["request"].append(lambda request: called_routes.add((request.method, request.url.path)))
    user, pie, group = "ann é?#", "beef-pie", {"user_ids": ["ann é?#"]}

    client.put_many_recipes([models.IdentifiedRecipe(**recipe) for recipe in build_recipes()])
    job = client.start_import(io.BytesIO(b"id,name\nt,Tea"), models.ImportOptions(map=["title=name"], dry_run=True))
    wait_until(lambda: client.get_import(job.id).finished_at and not client.get_catalog_status().waiting)
    assert [row.title for job in client.list_imports() for row in client.list_import_rows(job.id)] == ["Tea"]
    assert client.put_recipe("x", models.RecipeInput(title="X", ingredients=["1 zorblax"])).unknown_lines
    assert [line.words for line in client.list_unknown_lines()] == ["zorblax"]
    assert client.put_review("x", models.Review(allergens=["milk"])).review and not client.delete_review("x").review
    assert client.put_photo("x", create_photo()).has_photo and client.get_photo("x")[:2] == client.get_catalog_map()[:2]
    assert [recipe.id for recipe in client.list_exported_recipes() if recipe.photo_hash] == ["x"]
    client.delete_recipe("x")
    assert client.get_recipe(pie).title == "Beef pie"
    assert len(list(client.list_recipes(models.RecipeQuery(limit=10)))) == 72

    client.put_user(user, models.UserSettings(allergens=["fish"], goals=models.Goals(calories="reduce")))
    assert client.put_user(user).allergens == client.get_user(user).allergens == ["fish"]
    assert client.create_token(user).user_id == client.merge_user(user, client.put_user("guest").id).id == user
    quiz = client.start_quiz(user, models.QuizOptions(rounds=3))
    assert (
        client.answer_question(quiz.id, models.Answer(round=1, liked=[])).round == client.get_quiz(quiz.id).round == 2
    )
    assert client.undo_answer(quiz.id, 1).round == client.get_quiz_statistics().started == 1
    assert client.record_events([{"id": "e", "user_id": user, "recipe_id": pie, "type": "cooked"}]).accepted == 1
    assert [event.id for event in client.list_events(user)] == [event.id for event in client.export_user(user).events]
    assert "beef" in client.get_ingredient_preferences(user).favourites
    assert client.get_profile(user).evidence.events == 1
    client.delete_event(user, "e")
    client.delete_events(user, models.EventFilter(type="viewed"))

    assert (
        len(list(client.iter_recommendations(user, models.FeedQuery(limit=7))))
        == 60
        <= len([*client.get_preferences(user)])
    )
    assert client.get_recommendations(user, models.FeedQuery(menu="lunch")).items
    assert client.rank_recipes(user, models.RankingRequest(recipe_ids=[pie, "salmon-pie"])).excluded
    assert client.search_by_words(user, models.SearchQuery(q="pie")).items
    assert isinstance(client.search_by_photo(user, create_photo()), models.Feed)
    assert client.get_similar(user, pie).items and client.get_alternatives(user, pie).empty_because
    assert client.make_plan(user, models.PlanRequest(courses=[None])).days
    assert client.recommend_to_group(models.GroupFeedRequest(**group)).items
    assert client.rank_for_group(models.GroupRankingRequest(**group, recipe_ids=[pie])).items
    assert client.make_group_plan(models.GroupPlanRequest(**group, courses=[None])).days
    assert client.get_job(client.start_job(models.JobRequest(kind="train")).id).kind == "train"
    assert client.erase_user(user) and not list(client.list_users())

    for path, operations in api.request_json("GET", "/openapi.json")["paths"].items():
        for method, operation in operations.items():
            pattern = re.sub(r"\{\w+\}", "[^/]+", path)
            assert hasattr(client, operation["operationId"])
            assert any(verb == method.upper() and re.fullmatch(pattern, url) for verb, url in called_routes), (
                method,
                path,
            )


def test_api_error_carries_the_problem_document(client):
    with pytest.raises(ApiError, match="requires `menu`") as raised:
        client.start_import(b"", models.ImportOptions(prune=True))
    assert (raised.value.status, raised.value.problem.errors[0].field) == (422, "prune")


@pytest.mark.parametrize("event_id", ["", ".", ".."])
def test_id_that_would_select_another_route_is_rejected(event_id):
    with pytest.raises(ValueError, match="an id cannot"):
        create_mock_client()[0].delete_event("ann", event_id)


def test_retries_keep_one_idempotency_key_and_honor_retry_after(sleep_durations):
    success = httpx.Response(202, json=JOB)
    client, sent_requests = create_mock_client(
        httpx.ReadError("dropped"), build_error_response(429, **{"retry-after": "7"}), success, success
    )
    for _ in range(2):
        assert client.start_job(models.JobRequest(kind="train")).id == "j"
    keys = [request.headers["idempotency-key"] for request in sent_requests]
    assert (len(set(keys[:3])), len(set(keys)), sleep_durations[0] < 7 <= sleep_durations[1]) == (1, 2, True)


def test_retry_resends_the_whole_file_and_a_422_is_not_retried(sleep_durations):
    client, sent_requests = create_mock_client(build_error_response(503), build_error_response(422))
    with pytest.raises(ApiError):
        client.start_import(io.BytesIO(b"title\nTea"))
    assert [request.content for request in sent_requests] == [b"title\nTea"] * 2


def test_retries_stop_after_retry_seconds(sleep_durations):
    with pytest.raises(ApiError, match="Not now"):
        create_mock_client(*[build_error_response(503)] * 50)[0].get_job("j")
    assert 10 < sum(sleep_durations) <= 15
    with pytest.raises(Unreachable, match="not as"):
        create_mock_client(httpx.Response(200, text="<html>"))[0].get_job("j")


def test_help_and_the_services_import_no_file_parsers():
    slow_modules = "{'openpyxl', 'recipe_scrapers', 'bs4', 'plateclick.models'}"
    code = "import sys, plateclick.main, plateclick_recipes.app; "
    code += f"sys.exit(sorted({slow_modules} & set(sys.modules)) or None)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_documented_example_runs(seeded_api, capsys):
    guide = (Path(__file__).parents[2] / "docs/client.md").read_text("utf-8")
    exec(guide.split("```python")[1].split("```")[0], {"url": seeded_api.url, "key": seeded_api.secret})
    *titles, error = capsys.readouterr().out.splitlines()
    assert (len(titles), error[:20]) == (5, "404 There is no user")


def test_unreachable_server_fails_within_the_initial_connect_timeout(sleep_durations):
    with pytest.raises(Unreachable, match="No answer from http://localhost"):
        create_mock_client(*[httpx.ConnectError("refused")] * 50)[0].get_job("j")
    assert 0 < sum(sleep_durations) <= connection.INITIAL_CONNECT_TIMEOUT_SECONDS


def test_key_is_stripped_and_an_invalid_one_is_not_quoted(api):
    with Client(api.url, f"{api.secret}\n") as client:
        assert client.get_catalog_status().recipes == 0
    with pytest.raises(ValueError, match="control characters") as raised:
        Client(api.url, f"{api.secret}\nsecond line")
    assert api.secret not in str(raised.value)


def test_dict_instead_of_a_model_names_the_cause():
    with pytest.raises(TypeError, match="not a dict"):
        create_mock_client()[0].put_user("ann", {"allergens": ["sesame"]})
