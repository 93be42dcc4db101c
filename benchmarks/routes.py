"""The median latency of each route under sequential requests, for users with 0, 100 and 10,000 events."""

import statistics
from collections.abc import Callable
from functools import partial
from io import BytesIO

from deployment import Deployment
from load_generator import time_quiz
from PIL import Image
from synthetic_data import generate_events, generate_recipes

DEFAULT_SAMPLE_COUNT = 11
EVENT_COUNTS = (0, 100, 10_000)
UNCACHED_QUERIES = ("rice", "soup", "lemon", "beef", "saffron")
BOUNDED_PLAN_REQUEST = {"courses": ["main", "main"], "daily_nutrients": ["calories_kcal<=1200", "protein_g>=50"]}


def print_latencies(label: str, *latencies: float) -> None:
    """Print one row in milliseconds. The `latencies` are in seconds."""
    print(f"{label:<38}", *(f"{latency * 1e3:9.1f}" for latency in latencies), "ms", flush=True)


def measure_routes(deployment: Deployment, catalog_size: int) -> None:
    api = deployment.api

    def time_route(
        method: str,
        path: str,
        body: object = None,
        sample_count: int = DEFAULT_SAMPLE_COUNT,
        setup: Callable[[int], None] | None = None,
    ) -> float:
        """Return the median latency in seconds. `setup` is called, untimed, with the index of each sample."""
        body_argument = {"content": body} if isinstance(body, bytes) else {"json": body}
        latencies = []
        for sample_index in range(sample_count):
            if setup:
                setup(sample_index)
            latencies.append(api.request(method, path, **body_argument).elapsed.total_seconds())
        return statistics.median(latencies)

    def record_event(user_id: str, _sample_index: int) -> None:
        api.post("/v1/events", json={"events": generate_events(user_id, 1, catalog_size)})

    def edit_recipe(sample_index: int) -> None:
        api.put("/v1/recipes/0", json={**next(generate_recipes(1)), "tags": [str(sample_index)]})

    for engine in ("adaptive", "plateclick"):
        quiz_latencies = [time_quiz(api, f"{engine}-{index}", engine=engine) for index in range(DEFAULT_SAMPLE_COUNT)]
        start_latencies = [latencies[0] for latencies in quiz_latencies]
        answer_latencies = [latency for latencies in quiz_latencies for latency in latencies[1:]]
        print_latencies(f"start a quiz, {engine}", statistics.median(start_latencies))
        print_latencies(f"answer, {engine}", statistics.median(answer_latencies))

    user_ids = [f"with-{event_count}" for event_count in EVENT_COUNTS]
    for user_id, event_count in zip(user_ids, EVENT_COUNTS, strict=True):
        time_quiz(api, user_id)
        api.put(f"/v1/users/{user_id}", json={"allergens": ["peanut"], "goals": {"calories": "reduce"}})
        api.post("/v1/events", json={"events": generate_events(user_id, event_count, catalog_size)})
    photo_buffer = BytesIO()
    Image.effect_noise((640, 480), 60).convert("RGB").save(photo_buffer, "JPEG")
    for label, method, path, body in [
        ("20 recommendations", "GET", "recommendations", None),
        ("20 recommendations, ueda", "GET", "recommendations?strategy=ueda", None),
        ("rank 300 recipes", "POST", "rankings", {"recipe_ids": [str(index) for index in range(300)]}),
        ("profile", "GET", "profile", None),
        ("1,000 preferences", "GET", "preferences", None),
        ("search, cached query", "GET", "search?q=chicken", None),
        ("search by photo", "POST", "photo-search", photo_buffer.getvalue()),
        ("similar recipes", "GET", "similar/1", None),
        ("alternatives", "GET", "alternatives/1", None),
        ("plan a week", "POST", "plans", {}),
        ("plan a week within daily bounds", "POST", "plans", BOUNDED_PLAN_REQUEST),
        ("list 50 events", "GET", "events", None),
        ("export a user", "GET", "export", None),
    ]:
        latencies = [time_route(method, f"/v1/users/{user_id}/{path}", body, sample_count=5) for user_id in user_ids]
        print_latencies(label, *latencies)

    latencies = [
        time_route("GET", f"/v1/users/{user_ids[0]}/search?q={query}", sample_count=1) for query in UNCACHED_QUERIES
    ]
    print_latencies("search, uncached query", statistics.median(latencies))
    latencies = [
        time_route("GET", f"/v1/users/{user_id}/recommendations", setup=partial(record_event, user_id))
        for user_id in user_ids
    ]
    print_latencies("recommendations after an event", *latencies)

    for label, method, path, body in [
        ("recommendations for a group of three", "POST", "/v1/groups/recommendations", {"user_ids": user_ids}),
        ("record an event", "POST", "/v1/events", {"events": [{"user_id": "e", "recipe_id": "1", "type": "viewed"}]}),
        ("update a user", "PUT", "/v1/users/e", {"avoid": ["dill"]}),
        ("issue a token", "POST", "/v1/users/e/tokens", {}),
    ]:
        print_latencies(label, time_route(method, path, body))
    for path in ("recipes/1", "recipes", "recipes?q=zzz", "catalog", "catalog/unknown-lines", "quiz-statistics"):
        print_latencies(f"GET /v1/{path}", time_route("GET", f"/v1/{path}", sample_count=5))
    print_latencies("GET /v1/catalog/map", time_route("GET", "/v1/catalog/map", sample_count=1))
    latency = time_route("GET", f"/v1/users/{user_ids[0]}/recommendations", setup=edit_recipe)
    print_latencies("recommendations after an edit", latency)
