"""Computes recipe features exactly as a server would, by importing the recipes into a temporary server."""

import asyncio
import os
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import FastAPI

import plateclick_embedding.app
import plateclick_recipes.app
from plateclick.runtime import process
from plateclick.runtime.database import open_database
from plateclick.runtime.embedded import create_embedded_app
from plateclick_common import revisions
from plateclick_common.clients.embedding import EmbeddingClient
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.clients.transports import create_asgi_transport
from plateclick_common.errors import CommandError
from plateclick_common.settings import DEFAULT_TENANT_ID, Settings
from plateclick_embedding.models.loading import load_encoder
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.catalog.snapshot_cache import SnapshotCache

INHERITED_SETTING_PREFIXES = ("cache_dir", "encoder_", "embedding_batches", "fetch_", "foods_file", "ueda")
"""The only settings that the temporary server inherits. None of them gives access to a real server's data."""


async def load_catalog(recipes_path: Path, settings: Settings) -> CatalogSnapshot:
    inherited_settings = {name: value for name, value in settings if name.startswith(INHERITED_SETTING_PREFIXES)}
    with TemporaryDirectory(prefix="plateclick-evaluate-") as data_directory:
        # model_construct reads no environment variables.
        server_settings = Settings.model_construct(
            data_dir=Path(data_directory), train_interval=0, **inherited_settings
        )
        await _import_recipes(recipes_path, server_settings)
        snapshot = await _load_snapshot(server_settings)
    if not len(snapshot.recipes) or not snapshot.is_embedded.all():
        raise CommandError(f"The recipes in {recipes_path} could not be imported and embedded. See the errors above.")
    return snapshot


async def _import_recipes(recipes_path: Path, settings: Settings) -> None:
    """Run `plateclick import`. Its exit status is ignored: it reports rejected rows, and the rest are evaluated."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        embedding_transport = create_asgi_transport(plateclick_embedding.app.create_app(settings, load_encoder))
        async with create_embedded_app(settings, False, embedding_transport) as (gateway_app, api_key):
            server = process.create_http_server(gateway_app)
            server_task = asyncio.create_task(server.serve([listener]))
            try:
                command = [sys.executable, "-P", "-m", "plateclick", "import", str(recipes_path)]
                environment = {**os.environ, "PLATECLICK_URL": url, "PLATECLICK_API_KEY": api_key}
                await asyncio.to_thread(subprocess.run, command, env=environment)
            finally:
                server.should_exit = True
                await server_task


async def _load_snapshot(settings: Settings) -> CatalogSnapshot:
    with closing(open_database(settings)) as database:
        unused_embedding_client = EmbeddingClient(create_asgi_transport(FastAPI()))
        recipes_app = plateclick_recipes.app.create_app(settings, database, unused_embedding_client, lambda _: None)
        snapshot_cache = SnapshotCache(database, RecipesClient(create_asgi_transport(recipes_app)))
        revision_state = await database.read(revisions.read_revisions, DEFAULT_TENANT_ID)
        return await snapshot_cache.get_complete_snapshot(DEFAULT_TENANT_ID, revision_state.version)
