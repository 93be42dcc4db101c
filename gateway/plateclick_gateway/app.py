"""The gateway's app factory and CORS middleware."""

from functools import partial

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from plateclick_common.clients.learner import LearnerClient
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.database import Database
from plateclick_common.observability.logging import REQUEST_ID_HEADER
from plateclick_common.settings import Settings
from plateclick_common.web.app import ReadinessCheck, create_service_app
from plateclick_gateway.auth import endpoints as auth_endpoints
from plateclick_gateway.auth.repository import find_api_keys
from plateclick_gateway.auth.service import AuthService
from plateclick_gateway.openapi import add_openapi_routes
from plateclick_gateway.pages.endpoints import add_page_routes
from plateclick_gateway.proxy.service import ReverseProxy
from plateclick_gateway.user_data import endpoints as user_data_endpoints
from plateclick_gateway.user_data.service import UserDataService

CORS_PREFLIGHT_TTL_SECONDS = 7200


def create_app(
    settings: Settings, database: Database, recipes: RecipesClient, learner: LearnerClient, demo: bool = False
) -> FastAPI:
    auth_service = AuthService(settings, database, recipes)
    user_data_service = UserDataService(database, recipes, learner)
    # Quizzes need the database, the recipes service and the learner. They need neither Redis nor the encoder.
    readiness_checks: list[ReadinessCheck] = [
        recipes.check_readiness,
        learner.check_readiness,
        partial(database.read, find_api_keys, [""]),
    ]
    app = create_service_app(
        "gateway",
        auth_endpoints.router,
        user_data_endpoints.router,
        readiness_checks=readiness_checks,
        tasks=[user_data_service.erasure_task],
        openapi_url=None,
    )
    app.state.auth_service = auth_service
    app.state.user_data_service = user_data_service
    # Routes are matched in order, and the proxied ones receive nearly all requests.
    app.router.routes[:0] = ReverseProxy(recipes, learner, auth_service.identify_caller).build_routes()
    add_openapi_routes(app, [recipes, learner])
    add_page_routes(app, demo)
    return app


def apply_cors(app: ASGIApp, settings: Settings) -> ASGIApp:
    """Wrap `app` from outside, so that its 500 responses get CORS headers too. The API uses no cookies."""
    if not settings.cors_origins:
        return app
    return CORSMiddleware(
        app,
        allow_origins=settings.cors_origins,
        allow_methods=["GET", "POST", "PUT", "DELETE"],
        allow_headers=["authorization", "idempotency-key", REQUEST_ID_HEADER],
        expose_headers=["retry-after", REQUEST_ID_HEADER],
        max_age=CORS_PREFLIGHT_TTL_SECONDS,
    )
