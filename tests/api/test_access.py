"""Authorization of every route in the OpenAPI document, so that a new route is covered automatically."""

import json

import pytest

from plateclick_common.web.auth import CALLER_HEADER
from tests.support.samples import build_recipes, create_photo
from tests.support.server import ApiClient

REQUEST_BODIES = {
    "put_recipe": {"title": "Overwritten"},
    "put_many_recipes": {"recipes": [{"id": "beef-curry", "title": "Overwritten"}]},
    "answer_question": {"round": 2, "liked": []},
    "rank_recipes": {"recipe_ids": ["beef-curry"]},
    "start_job": {"kind": "train"},
    "put_review": {"allergens": []},
    "record_events": {"events": [{"user_id": "owner", "recipe_id": "beef-curry", "type": "viewed"}]},
    "merge_user": {"from_user_id": "guest"},
    "make_plan": {"courses": [None]},
    "recommend_to_group": {"user_ids": ["owner"]},
    "rank_for_group": {"user_ids": ["owner"], "recipe_ids": ["beef-curry"]},
    "make_group_plan": {"user_ids": ["owner"], "courses": [None]},
}
QUERY_PARAMETERS = {"search_by_words": {"q": "curry"}}
ANY_TOKEN_OPERATIONS = {"get_recipe", "list_recipes"}
OWNER_TOKEN_OPERATIONS = ANY_TOKEN_OPERATIONS | {
    *("put_user", "get_user", "erase_user", "export_user", "get_recommendations", "rank_recipes", "get_preferences"),
    *("start_quiz", "get_quiz", "answer_question", "undo_answer", "get_profile", "make_plan"),
    *("record_events", "list_events", "delete_event", "delete_events", "get_ingredient_preferences"),
    *("search_by_words", "search_by_photo", "get_similar", "get_alternatives"),
}


@pytest.fixture
def call_all_routes(seeded_api):
    """A function that calls every route for the user "owner", deletions last, and returns responses by operation id."""
    quiz = seeded_api.answer_question(seeded_api.start_quiz("owner"), [])
    seeded_api.request_json("PUT", "/v1/users/owner", {"goals": {"calories": "reduce"}})
    seeded_api.request_json("PUT", "/v1/users/guest", {})
    job = seeded_api.request_json("POST", "/v1/jobs", {"kind": "train"})
    path_parameters = {
        "user_id": "owner",
        "recipe_id": "beef-curry",
        "quiz_id": quiz["id"],
        "job_id": job["id"],
        "round": 2,
    }
    path_parameters["event_id"] = "e"
    path_parameters["import_id"] = seeded_api.post("/v1/imports").json()["id"]
    seeded_api.put("/v1/recipes/beef-curry/image", content=create_photo())
    routes = [
        (method, path.format(**path_parameters), operation["operationId"], "requestBody" in operation)
        for path, operations in seeded_api.request_json("GET", "/openapi.json")["paths"].items()
        for method, operation in operations.items()
    ]

    def call_route(client, method, path, operation_id, has_body, **options):
        body = (
            {"content": create_photo()}
            if "photo" in operation_id
            else {"json": REQUEST_BODIES.get(operation_id, {})}
            if has_body
            else {}
        )
        return client.request(method, path, **body, **{"params": QUERY_PARAMETERS.get(operation_id), **options})

    call_order = {"put_recipe": 1, "put_many_recipes": 1, "put_photo": 1, "delete_recipe": 3, "erase_user": 4}
    routes.sort(key=lambda route: call_order.get(route[2], 2 * (route[0] == "delete")))
    return lambda client, **options: {route[2]: call_route(client, *route, **options) for route in routes}


def get_successful_operations(responses):
    error_responses = [response for response in responses.values() if response.is_error]
    assert {response.text for response in error_responses if response.status_code not in (403, 404, 409)} == set()
    return {operation_id for operation_id, response in responses.items() if response.is_success}


def test_api_key_authorizes_every_documented_route(seeded_api, call_all_routes):
    responses = call_all_routes(seeded_api)
    assert get_successful_operations(responses) == set(responses) > OWNER_TOKEN_OPERATIONS


@pytest.mark.parametrize("authorization", ["", "Bearer wrong", "Bearer pcu_wrong", "Basic abc"])
def test_every_route_returns_401_without_valid_credential(seeded_api, call_all_routes, authorization):
    for response in call_all_routes(seeded_api, headers={"Authorization": authorization}).values():
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


def test_token_authorizes_only_its_user_routes_and_recipe_reads(seeded_api, call_all_routes):
    assert get_successful_operations(call_all_routes(seeded_api.create_user_client("owner"))) == OWNER_TOKEN_OPERATIONS


def test_token_cannot_access_another_user_with_forged_caller_header(seeded_api, call_all_routes):
    owner_client = seeded_api.create_user_client("owner")
    forged_headers = {CALLER_HEADER: json.dumps({"tenant_id": "default"})}
    assert (
        get_successful_operations(call_all_routes(seeded_api.create_user_client("stranger"), headers=forged_headers))
        == ANY_TOKEN_OPERATIONS
    )
    assert owner_client.request_json("GET", "/v1/users/owner")["id"] == "owner"


def test_tenant_cannot_read_or_modify_another_tenant(server, seeded_api, call_all_routes):
    owner_client, scores_before = seeded_api.create_user_client("owner"), seeded_api.get_scores("owner")
    responses = call_all_routes(server.create_tenant())
    assert not get_successful_operations(responses) & {"get_quiz", "answer_question", "undo_answer", "get_job"}
    assert not any("Beef" in response.text or "tofu" in response.text for response in responses.values())
    assert owner_client.get_scores("owner") == scores_before
    assert seeded_api.request_json("GET", "/v1/recipes/beef-curry")["title"] == build_recipes()[0]["title"]


def test_every_route_rejects_unknown_query_parameter(seeded_api, call_all_routes):
    assert {response.status_code for response in call_all_routes(seeded_api, params={"alergens": "milk"}).values()} == {
        422
    }


@pytest.mark.parametrize("path", ["/internal/catalog/changes?since=0", "/v1/recipes/..%2F..%2Fopenapi.json", "/demo"])
def test_internal_routes_and_demo_page_return_404(api, path):
    assert api.get(path).status_code == 404


def test_guest_creation_returns_404_outside_demo_mode(api):
    assert api.post("/demo/guests").status_code == 404


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/docs", "/openapi.json", "/quiz"])
def test_public_pages_need_no_credential(server, path):
    assert ApiClient(server.url, "none").get(path).status_code == 200
