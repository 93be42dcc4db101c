"""The application factory of the recipes service."""

from functools import partial

from fastapi import FastAPI

from plateclick_common import revisions
from plateclick_common.clients.embedding import EmbeddingClient
from plateclick_common.database import Database
from plateclick_common.settings import Settings
from plateclick_common.tasks.background import TaskNotifier
from plateclick_common.web.app import create_service_app
from plateclick_recipes import user_merge
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.catalog import endpoints as catalog_endpoints
from plateclick_recipes.catalog import image_endpoints
from plateclick_recipes.catalog.service import RecipeService
from plateclick_recipes.catalog_map import endpoints as catalog_map_endpoints
from plateclick_recipes.catalog_map.service import CatalogMapService
from plateclick_recipes.events import endpoints as event_endpoints
from plateclick_recipes.events.service import EventService
from plateclick_recipes.imports import endpoints as import_endpoints
from plateclick_recipes.imports.service import ImportService
from plateclick_recipes.object_store import ObjectStore
from plateclick_recipes.photos.store import PhotoStore
from plateclick_recipes.processing.service import RecipeProcessor
from plateclick_recipes.replication import endpoints as replication_endpoints
from plateclick_recipes.replication.service import ReplicationService
from plateclick_recipes.search import endpoints as search_endpoints
from plateclick_recipes.search.service import QueryEncoder
from plateclick_recipes.ueda import endpoints as ueda_endpoints
from plateclick_recipes.ueda.service import UedaService
from plateclick_recipes.users import endpoints as user_endpoints
from plateclick_recipes.users.service import UserService

ROUTERS = (
    image_endpoints.router,
    catalog_map_endpoints.router,
    catalog_endpoints.router,
    import_endpoints.router,
    import_endpoints.internal_router,
    user_endpoints.router,
    user_endpoints.internal_router,
    user_merge.internal_router,
    event_endpoints.router,
    event_endpoints.internal_router,
    ueda_endpoints.router,
    ueda_endpoints.internal_router,
    replication_endpoints.internal_router,
    search_endpoints.internal_router,
)


def create_app(
    settings: Settings, database: Database, embedding_client: EmbeddingClient, notify_task: TaskNotifier
) -> FastAPI:
    analyzer_provider = AnalyzerProvider(settings.foods_file)
    object_store = ObjectStore(settings)
    photo_store = PhotoStore(object_store)
    processor = RecipeProcessor(settings, database, analyzer_provider, photo_store, embedding_client, notify_task)
    import_service = ImportService(
        settings, database, analyzer_provider, photo_store, object_store, processor.notify_tasks, notify_task
    )
    app = create_service_app(
        "recipes",
        *ROUTERS,
        readiness_checks=[partial(database.read, revisions.read_revisions, "")],
        tasks=[*processor.tasks, *import_service.tasks],
    )
    app.state.database = database
    app.state.recipe_service = RecipeService(
        settings, database, analyzer_provider, photo_store, processor.notify_tasks, processor.find_active_failure
    )
    app.state.import_service = import_service
    app.state.catalog_map_service = CatalogMapService(database, photo_store)
    app.state.user_service = UserService(database, analyzer_provider)
    app.state.event_service = EventService(database)
    app.state.ueda_service = UedaService(settings, database)
    app.state.replication_service = ReplicationService(database, analyzer_provider)
    app.state.query_encoder = QueryEncoder(database, analyzer_provider, photo_store, embedding_client)
    return app
