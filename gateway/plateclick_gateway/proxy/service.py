"""Forwards each request to the service that owns its route. Only that service validates the query and the body."""

from collections.abc import Awaitable, Callable
from functools import partial

from fastapi import Request, Response
from starlette.routing import Match, Route
from starlette.types import Scope

from plateclick_common.clients.base import ServiceClient
from plateclick_common.clients.learner import LearnerClient
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.clients.transports import TransportResponse
from plateclick_common.errors import InvalidRequestError
from plateclick_common.ids import generate_id
from plateclick_common.web.auth import Caller
from plateclick_gateway.proxy.bodies import MAX_BODY_BYTES, MAX_USER_TOKEN_BODY_BYTES, read_body
from plateclick_gateway.proxy.paths import build_upstream_url
from plateclick_gateway.proxy.routes import LEARNER_ROUTES, PUBLIC_IMAGE_PATHS, RECIPES_ROUTES
from plateclick_gateway.proxy.uploads import forward_upload

FORWARDED_REQUEST_HEADERS = {"content-type", "idempotency-key", "if-none-match"}
FORWARDED_RESPONSE_HEADERS = {"cache-control", "content-type", "etag", "retry-after", "www-authenticate"}

type Authenticator = Callable[[Request], Awaitable[Caller]]


class ProxyRoute(Route):
    """Sets `scope["route"]` for logs and metrics, which FastAPI does only for an APIRoute."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, child_scope = super().matches(scope)
        return match, child_scope if match == Match.NONE else {**child_scope, "route": self}


class ReverseProxy:
    def __init__(
        self, recipes_client: RecipesClient, learner_client: LearnerClient, authenticate: Authenticator
    ) -> None:
        self._recipes_client = recipes_client
        self._learner_client = learner_client
        self._authenticate = authenticate

    def build_routes(self) -> list[ProxyRoute]:
        api_routes = [
            ProxyRoute(path_template, partial(self._forward_api_request, upstream, path_template), methods=methods)
            for upstream, routes in ((self._learner_client, LEARNER_ROUTES), (self._recipes_client, RECIPES_ROUTES))
            for path_template, methods in routes.items()
        ]
        image_routes = [
            ProxyRoute(path_template, partial(self._forward_image_request, path_template), methods=["GET"])
            for path_template in PUBLIC_IMAGE_PATHS
        ]
        return api_routes + image_routes

    async def _forward_api_request(self, upstream: ServiceClient, path_template: str, request: Request) -> Response:
        headers = _build_upstream_headers(request)
        caller = await self._authenticate(request)
        headers |= caller.to_headers()
        method = "GET" if request.method == "HEAD" else request.method
        if (method, path_template) == ("POST", "/v1/imports"):
            caller.require_api_key()
            url = build_upstream_url(path_template, request)
            return _to_response(await forward_upload(self._recipes_client, url, headers, request))
        url = build_upstream_url(path_template, request)
        body = b"" if method == "GET" else await read_body(request, _get_max_body_bytes(caller, path_template))
        return _to_response(await upstream.send_request(method, url, headers, body))

    async def _forward_image_request(self, path_template: str, request: Request) -> Response:
        headers = _build_upstream_headers(request)
        url = build_upstream_url(path_template, request)
        return _to_response(await self._recipes_client.send_request("GET", url, headers))


def _build_upstream_headers(request: Request) -> dict[str, str]:
    """Return the headers to forward. A POST always gets an idempotency key, because the gateway may retry it."""
    headers = {"idempotency-key": generate_id("gateway")} if request.method == "POST" else {}
    for name, value in request.headers.items():
        if name in FORWARDED_REQUEST_HEADERS:
            if not (value.isascii() and value.isprintable()):
                raise InvalidRequestError.for_field(name, "must be printable ASCII")
            headers[name] = value
    return headers


def _get_max_body_bytes(caller: Caller, path_template: str) -> int:
    if caller.user_id and not path_template.endswith("/photo-search"):
        return MAX_USER_TOKEN_BODY_BYTES
    return MAX_BODY_BYTES


def _to_response(upstream_response: TransportResponse) -> Response:
    headers = {name: value for name, value in upstream_response.headers.items() if name in FORWARDED_RESPONSE_HEADERS}
    headers["x-content-type-options"] = "nosniff"
    return Response(upstream_response.content, upstream_response.status, headers)
