"""Rate limits, body size limits, load shedding, CORS and request ids."""

import asyncio

import httpx
import pytest

from tests.support.samples import build_recipes
from tests.support.server import ApiClient

ALLOWED_ORIGIN = "https://app.example"


@pytest.fixture(scope="module")
def limited_server(run_server, tmp_path_factory):
    settings = {
        "user_rate_limit": 5,
        "failed_login_limit": 3,
        "cors_origins": [ALLOWED_ORIGIN],
        "api_key": "chosen-by-an-operator",
    }
    with run_server(tmp_path_factory.mktemp("limited-server"), **settings) as server:
        yield server


def test_rate_limit_applies_per_user_across_tokens(limited_server):
    token_clients, other_client = (
        [limited_server.api.create_user_client("busy") for _ in range(2)],
        limited_server.api.create_user_client("calm"),
    )
    responses = [token_clients[index % 2].get("/v1/users/busy") for index in range(7)]
    assert [response.status_code for response in responses] == [200] * 5 + [429] * 2
    assert responses[-1].headers["retry-after"]
    assert "5 requests a minute" in responses[-1].json()["detail"]
    assert other_client.get("/v1/users/calm").is_success
    assert all(limited_server.api.get("/v1/users/busy").is_success for _ in range(10))


def test_failed_login_limit_does_not_block_valid_credentials_from_same_address(limited_server):
    user_client, tenant_client = limited_server.api.create_user_client("neighbour"), limited_server.create_tenant()
    status_codes = [
        ApiClient(limited_server.url, secret).get("/v1/catalog").status_code
        for secret in ("a", "pcu_b", "c", "d", "pcu_e")
    ]
    assert status_codes == [401] * 3 + [429] * 2
    assert all(client.get("/v1/recipes").is_success for client in (limited_server.api, user_client, tenant_client))


def test_cors_headers_are_sent_to_allowed_origin_on_preflight_and_error(limited_server):
    preflight_headers = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, content-type",
    }
    for origin, expected_origin in ((ALLOWED_ORIGIN, ALLOWED_ORIGIN), ("https://other.example", None)):
        preflight_response = httpx.options(
            f"{limited_server.url}/v1/users/u/quizzes", headers={"Origin": origin, **preflight_headers}, trust_env=False
        )
        error_response = limited_server.api.get("/v1/users/nobody", headers={"Origin": origin})
        assert [
            response.headers.get("access-control-allow-origin") for response in (preflight_response, error_response)
        ] == [expected_origin] * 2


def test_cors_allows_no_origin_by_default(api):
    assert "access-control-allow-origin" not in api.get("/v1/recipes", headers={"Origin": ALLOWED_ORIGIN}).headers


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("path, limit", [("/v1/users/u/tokens", "64 KiB"), ("/v1/users/u/rankings", "2 MiB")])
def test_oversized_body_returns_413_with_size_limit(api, path, limit, chunked):
    body = b" " * (2 * 2**20 + 1)
    response = api.create_user_client("u").post(path, content=iter([body]) if chunked else body)
    assert (response.status_code, limit in response.json()["detail"]) == (413, True)


def test_request_id_is_generated_unless_caller_provides_valid_one(api):
    def get_request_id(provided_id):
        return api.get("/v1/recipes", headers={"X-Request-Id": provided_id}).headers["x-request-id"]

    assert get_request_id("0123456789abcdef" * 2) == "0123456789abcdef" * 2
    assert len({api.secret, get_request_id(api.secret), get_request_id(api.secret)}) == 3


def test_metrics_are_not_served_on_public_port(api):
    assert api.get("/metrics").status_code == 404


def test_requests_beyond_max_requests_return_503_and_others_succeed(run_server, tmp_path):
    async def send_burst(api):
        async with httpx.AsyncClient(base_url=api.url, headers=api.headers, timeout=60, trust_env=False) as client:
            return await asyncio.gather(
                *(client.post(f"/v1/users/u{index}/quizzes") for index in range(60)), client.get("/readyz")
            )

    with run_server(tmp_path, max_requests=2) as server:
        server.api.upsert_recipes(build_recipes(12))
        *responses, readiness_response = asyncio.run(send_burst(server.api))
        assert ({response.status_code for response in responses}, readiness_response.status_code) == ({201, 503}, 200)
        assert all(response.is_success or response.headers["retry-after"] for response in responses)
        assert server.api.complete_quiz()[0]["done"]
