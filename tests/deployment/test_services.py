"""Behavior specific to the separate services: the internal secret, Redis, replicas, logs, metrics and shutdown."""

import json
import signal
import socket
import time
from datetime import timedelta
from itertools import cycle

import httpx
import pytest
from sqlalchemy import select, update

from plateclick_common.database import utc_now
from plateclick_common.web.auth import Caller
from plateclick_gateway.tables import erasures
from plateclick_learner.tables import quizzes
from tests.support.samples import build_recipes
from tests.support.server import ApiClient, get_question_ids, wait_until
from tests.support.stack import APP_SERVICES


def get_state_cache_key(api, user, engine="adaptive"):
    return f"plateclick:taste:{api.request_json('GET', f'/v1/users/{user}')['incarnation']}:{engine}"


@pytest.mark.parametrize("service", ["recipes", "learner", "embedding"])
@pytest.mark.parametrize("secret_headers", [{}, {"x-plateclick-secret": "x" * 48}])
def test_internal_service_returns_401_without_internal_secret(server, service, secret_headers):
    headers = {**Caller(tenant_id="default").to_headers(), **secret_headers}
    for path in ("/v1/recipes", "/v1/users/u/recommendations", "/internal/embeddings", "/openapi.json"):
        response = httpx.get(f"http://{server.get_address(service)}:8000{path}", headers=headers, trust_env=False)
        assert response.status_code == 401


def test_gateway_with_wrong_internal_secret_returns_503_naming_the_setting(server, api):
    server.start("gateway3", PLATECLICK_INTERNAL_SECRET="y" * 48)
    server.wait_until_healthy("gateway3")
    response = ApiClient(f"http://{server.get_address('gateway3')}:8000", api.secret).get("/v1/recipes")
    assert (response.status_code, "PLATECLICK_INTERNAL_SECRET" in response.json()["detail"]) == (503, True)
    server.kill("gateway3")


@pytest.mark.parametrize("engine", ["adaptive", "plateclick"])
def test_redis_engine_state_has_ttl_is_used_and_is_validated(server, seeded_api, engine):
    seeded_api.complete_quiz("other", likes="tofu", engine=engine)
    seeded_api.complete_quiz(engine=engine)
    scores, cache_key = seeded_api.get_scores(), get_state_cache_key(seeded_api, "u", engine)
    assert 0 < server.redis.ttl(cache_key) <= 3600
    assert 'plateclick_hot_states_total{outcome="used"}' in server.fetch_metrics("learner")
    for invalid_value in (server.redis.get(get_state_cache_key(seeded_api, "other", engine)), b"", b"nonsense"):
        server.redis.set(cache_key, invalid_value)
        assert seeded_api.get_scores() == pytest.approx(scores, abs=1e-4)


def test_learner_replicas_agree_after_answers_undo_catalog_growth_and_training(server, api):
    server.start("learner2")
    server.start("gateway2", PLATECLICK_LEARNER_URL=f"http://{server.get_address('learner2')}:8000")
    server.wait_until_healthy("learner2", "gateway2")
    replica_api = ApiClient(f"http://{server.get_address('gateway2')}:8000", api.secret)

    def assert_replicas_agree():
        assert replica_api.get_scores() == pytest.approx(api.get_scores(), abs=1e-4)

    api.upsert_recipes(build_recipes(50))
    quiz, alternating_clients = api.start_quiz(), cycle([replica_api, api])
    # The replicas read the catalog at different sizes, so independent refits would give different projections.
    for catalog_size in (53, 56, 59, 62, 65, 72):
        api.upsert_recipes(build_recipes(catalog_size))
        quiz = next(alternating_clients).answer_question(
            quiz, [recipe_id for recipe_id in get_question_ids(quiz) if "beef" in recipe_id]
        )
    assert_replicas_agree()
    quiz = replica_api.request_json("DELETE", f"/v1/quizzes/{quiz['id']}/answers/{quiz['answered']}")
    next_question_ids = get_question_ids(api.answer_question(quiz, get_question_ids(quiz)[:1]))
    assert next_question_ids == get_question_ids(replica_api.request_json("GET", f"/v1/quizzes/{quiz['id']}"))
    scores_before = replica_api.get_scores()
    for user in "abcde":
        next(alternating_clients).complete_quiz(user, "salmon", seed=ord(user), rounds=4)
    assert api.run_training()["status"] == "succeeded"
    assert replica_api.get_scores() != pytest.approx(scores_before, abs=1e-2)
    assert_replicas_agree()
    for container in ("learner2", "gateway2"):
        server.kill(container)


@pytest.mark.parametrize("unavailable_service", ["learner", "redis"])
def test_pending_erasure_completes_after_dependency_outage_and_gateway_crash(server, seeded_api, unavailable_service):
    user_client = seeded_api.create_user_client("halfway")
    user_client.complete_quiz("halfway")
    cache_key = get_state_cache_key(seeded_api, "halfway")
    server.redis.save()  # Simulates a Redis with persistence enabled.
    with server.simulate_outage(unavailable_service):
        assert seeded_api.delete("/v1/users/halfway").status_code == 202
        assert (seeded_api.get("/v1/users/halfway").status_code, user_client.get("/v1/recipes").status_code) == (
            404,
            401,
        )
        server.kill("gateway")
    assert server.redis.exists(cache_key)
    server.start("gateway")
    server.wait_until_healthy("gateway")
    seeded_api.complete_quiz("halfway", rounds=1)  # A new user reuses the id.
    wait_until(lambda: not server.redis.exists(cache_key))
    query = select(quizzes).filter_by(user_id="halfway")
    assert len(server.run_in_transaction(lambda connection: connection.execute(query).all())) == 1
    seeded_api.request_json("DELETE", "/v1/users/halfway")


def test_second_erasure_pass_deletes_late_cache_write_and_erasure_row(server, seeded_api):
    seeded_api.complete_quiz("late")
    cache_key = get_state_cache_key(seeded_api, "late")
    assert seeded_api.delete("/v1/users/late").status_code == 204
    assert not server.redis.exists(cache_key)
    server.redis.set(cache_key, b"written late")
    statement = update(erasures).values(due_at=utc_now() - timedelta(seconds=1))
    server.run_in_transaction(lambda connection: connection.execute(statement))
    wait_until(lambda: cache_key.split(":")[2].encode() not in server.dump_database(), poll_interval_seconds=0.5)


def test_requests_succeed_while_redis_is_unresponsive(server, seeded_api):
    server.processes["redis"].send_signal(signal.SIGSTOP)
    try:
        seeded_api.request_json("PUT", "/v1/recipes/new", {"title": "New"})
        assert seeded_api.complete_quiz()[0]["done"]
    finally:
        server.processes["redis"].send_signal(signal.SIGCONT)
    seeded_api.wait_for_embeddings()


def test_request_id_propagates_and_json_logs_contain_no_secrets_or_user_ids(server, seeded_api):
    response = seeded_api.post("/v1/users/secret-person/quizzes", json={})
    user_client = seeded_api.create_user_client("secret-person")
    user_client.get("/v1/recipes", params={"token": user_client.secret})
    user_client.get(f"/{user_client.secret}")
    for service in ("gateway", "learner", "recipes"):
        wait_until(lambda service=service: response.headers["x-request-id"] in server.read_log(service))
    secret_values = [
        value for name, value in server.get_environment("cli").items() if name.endswith(("SECRET", "PASSWORD", "KEY"))
    ]
    for service in APP_SERVICES:
        log = server.read_log(service)
        assert all({"time", "level", "service", "message"} <= json.loads(line).keys() for line in log.splitlines())
        assert not any(
            secret in log + server.fetch_metrics(service)
            for secret in (seeded_api.secret, user_client.secret, "secret-person", *secret_values)
        )
    assert 'route="/v1/users/{user_id}/quizzes",status="201"' in server.fetch_metrics("gateway")
    assert 'plateclick_chore_steps_total{chore="embed",outcome="worked"}' in server.fetch_metrics("worker")


def test_sigterm_completes_in_flight_request_and_every_service_exits_with_zero(server, api):
    preamble = f"PUT /v1/users/u HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {api.secret}\r\n"
    with socket.create_connection((server.get_address("gateway"), 8000)) as connection:
        connection.sendall(
            f"{preamble}Content-Type: application/json\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n".encode()
        )
        assert b"100 Continue" in connection.recv(1000)
        server.processes["gateway"].terminate()
        time.sleep(0.5)
        connection.sendall(b"{}")
        assert b"200 OK" in connection.recv(1000)
    for service in APP_SERVICES[1:]:
        server.processes[service].terminate()
    assert [server.processes[service].wait(20) for service in APP_SERVICES] == [0] * len(APP_SERVICES)
    with server.simulate_outage(*APP_SERVICES):
        pass
