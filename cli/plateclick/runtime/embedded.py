"""Assembles the services in one process. They exchange the same requests as over HTTP, through ASGI calls."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI
from starlette.types import ASGIApp

import plateclick_gateway.app
import plateclick_learner.app
import plateclick_recipes.app
from plateclick.runtime.api_key import get_or_create_api_key
from plateclick.runtime.data_directory import lock_data_directory
from plateclick.runtime.database import migrate_database, open_database
from plateclick_common.cache.memory import MemoryCache
from plateclick_common.clients.base import ServiceClient
from plateclick_common.clients.embedding import EmbeddingClient
from plateclick_common.clients.learner import LearnerClient
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.clients.transports import Transport, create_asgi_transport
from plateclick_common.settings import Settings
from plateclick_common.tasks.background import BackgroundTask, run_tasks
from plateclick_common.web.middleware import ObservabilityMiddleware
from plateclick_gateway.auth.tenants import set_startup_key


@asynccontextmanager
async def create_embedded_app(
    settings: Settings, demo: bool, embedding_transport: Transport
) -> AsyncIterator[tuple[ASGIApp, str]]:
    """Yield the gateway app and the default tenant's API key, while the services' background tasks run."""
    tasks_by_name: dict[str, BackgroundTask] = {}

    def notify_task(name: str) -> None:
        if name in tasks_by_name:
            tasks_by_name[name].notify()

    def create_client[Client: ServiceClient](client_type: type[Client], app: FastAPI) -> Client:
        return client_type(create_asgi_transport(app), max_in_flight=settings.max_requests)

    with lock_data_directory(settings.data_dir), closing(open_database(settings, create=True)) as database:
        migrate_database(database)
        api_key = get_or_create_api_key(settings)
        await database.write(set_startup_key, api_key)
        embedding_client = EmbeddingClient(embedding_transport, max_in_flight=settings.max_requests)
        recipes = plateclick_recipes.app.create_app(settings, database, embedding_client, notify_task)
        learner = plateclick_learner.app.create_app(
            settings, database, create_client(RecipesClient, recipes), MemoryCache(), notify_task
        )
        gateway = plateclick_gateway.app.create_app(
            settings, database, create_client(RecipesClient, recipes), create_client(LearnerClient, learner), demo
        )
        tasks_by_name |= {task.name: task for app in (recipes, learner, gateway) for task in app.state.tasks}
        async with run_tasks(*tasks_by_name.values()):
            yield ObservabilityMiddleware(plateclick_gateway.app.apply_cors(gateway, settings)), api_key
