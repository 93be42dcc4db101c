"""Runs one service in its own process, with PostgreSQL, Redis and HTTP connections to the other services."""

import socket
from contextlib import AsyncExitStack, closing
from functools import cached_property
from typing import NoReturn

import httpx
from fastapi import FastAPI
from httpx_aiohttp import AiohttpTransport

from plateclick.runtime.broker import CeleryNotifier, create_celery_app
from plateclick.runtime.process import bind_socket, configure_process, exit_immediately, run_event_loop, serve_app
from plateclick_common.cache.redis import RedisCache
from plateclick_common.clients.base import ServiceClient
from plateclick_common.clients.embedding import EmbeddingClient
from plateclick_common.clients.learner import LearnerClient
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.clients.transports import create_http_transport
from plateclick_common.database import Database
from plateclick_common.database.postgres import PostgresDatabase
from plateclick_common.errors import ConfigurationError
from plateclick_common.settings import Settings
from plateclick_common.tasks.background import run_tasks
from plateclick_common.web.middleware import InternalAuthMiddleware, ObservabilityMiddleware
from plateclick_embedding.models.loading import load_encoder
lazy import plateclick_embedding.app
lazy import plateclick_gateway.app
lazy import plateclick_learner.app
lazy import plateclick_recipes.app


def get_required_setting(settings: Settings, name: str) -> str:
    """Return the value of the secret setting `name`, or raise ConfigurationError if it is unset."""
    if secret := getattr(settings, name):
        return str(secret.get_secret_value())
    raise ConfigurationError(
        f"Set PLATECLICK_{name.upper()}. Separate services require it; `plateclick serve` does not."
    )


class ServiceFactory:
    """Creates the services' apps, and registers the cleanup of their connections with `exit_stack`.

    Connections open on first use, so the services can start in any order. Each app is imported lazily, so a process
    loads only the service that it runs.
    """

    def __init__(self, settings: Settings, exit_stack: AsyncExitStack) -> None:
        self._settings = settings
        self._exit_stack = exit_stack
        self.internal_secret = get_required_setting(settings, "internal_secret")

    def create_app(self, service_name: str) -> FastAPI:
        factories = {
            "gateway": self._create_gateway_app,
            "recipes": self._create_recipes_app,
            "learner": self._create_learner_app,
            "embedding": self._create_embedding_app,
        }
        return factories[service_name]()

    def _create_gateway_app(self) -> FastAPI:
        recipes = self._create_client(RecipesClient)
        learner = self._create_client(LearnerClient)
        return plateclick_gateway.app.create_app(self._settings, self._database, recipes, learner)

    def _create_recipes_app(self) -> FastAPI:
        embedding = self._create_client(EmbeddingClient)
        return plateclick_recipes.app.create_app(self._settings, self._database, embedding, self._notifier.notify)

    def _create_learner_app(self) -> FastAPI:
        cache = RedisCache(get_required_setting(self._settings, "redis_url"))
        self._exit_stack.push_async_callback(cache.aclose)
        recipes = self._create_client(RecipesClient)
        return plateclick_learner.app.create_app(self._settings, self._database, recipes, cache, self._notifier.notify)

    def _create_embedding_app(self) -> FastAPI:
        return plateclick_embedding.app.create_app(self._settings, load_encoder)

    @cached_property
    def _database(self) -> Database:
        database_url = get_required_setting(self._settings, "database_url")
        return self._exit_stack.enter_context(closing(PostgresDatabase(database_url)))

    @cached_property
    def _notifier(self) -> CeleryNotifier:
        return CeleryNotifier(create_celery_app(get_required_setting(self._settings, "redis_url")))

    def _create_client[Client: ServiceClient](self, client_type: type[Client]) -> Client:
        # With many connections, this transport has five times the throughput of httpx's own connection pool.
        httpx_transport = AiohttpTransport(limits=httpx.Limits(max_connections=None, keepalive_expiry=15))
        self._exit_stack.push_async_callback(httpx_transport.aclose)
        transport = create_http_transport(httpx_transport, getattr(self._settings, f"{client_type.service_name}_url"))
        return client_type(transport, self.internal_secret, self._settings.max_requests)


def run_service(settings: Settings, service_name: str, host: str, port: int) -> NoReturn:
    with bind_socket(host, port) as listener:
        configure_process(settings, service_name)
        run_event_loop(_serve_service(settings, service_name, listener))
    exit_immediately()


async def _serve_service(settings: Settings, service_name: str, listener: socket.socket) -> None:
    async with AsyncExitStack() as exit_stack:
        factory = ServiceFactory(settings, exit_stack)
        app = factory.create_app(service_name)
        if service_name == "gateway":
            # The gateway runs its own tasks, so that erasures do not depend on the Celery broker.
            await exit_stack.enter_async_context(run_tasks(*app.state.tasks))
            wrapped_app = plateclick_gateway.app.apply_cors(app, settings)
        else:
            wrapped_app = InternalAuthMiddleware(app, factory.internal_secret)
        await serve_app(ObservabilityMiddleware(wrapped_app), listener)
