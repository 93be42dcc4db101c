"""Seeds the catalog for `plateclick serve --demo`."""

import asyncio
from importlib.resources.abc import Traversable

import httpx
from starlette.types import ASGIApp

from plateclick.terminal import create_progress_bars
from plateclick.upload.embedding_progress import POLL_INTERVAL_SECONDS, EmbeddingProgress
from plateclick_client.schemas.errors import ProblemDocument
from plateclick_client.schemas.imports import Import
from plateclick_client.schemas.recipes import CatalogStatus
from plateclick_common.errors import CommandError

MIN_EMBEDDED_RECIPE_COUNT = 200
"""The demo starts once this many recipes are embedded, so that a large pending import does not delay it."""


class InProcessGatewayClient(httpx.AsyncClient):
    """Calls the gateway app through ASGI, because the server does not listen until the catalog is seeded."""

    def __init__(self, gateway: ASGIApp, api_key: str) -> None:
        headers = {"authorization": f"Bearer {api_key}"}
        super().__init__(base_url="http://localhost/v1", headers=headers, transport=httpx.ASGITransport(gateway))

    async def get_catalog_status(self) -> CatalogStatus:
        return CatalogStatus.model_validate_json(_get_body(await self.get("/catalog")))

    async def start_import(self, file: Traversable) -> Import:
        response = await self.post("/imports", params={"name": file.name}, content=file.read_bytes())
        return Import.model_validate_json(_get_body(response))

    async def get_import(self, import_id: str) -> Import:
        return Import.model_validate_json(_get_body(await self.get(f"/imports/{import_id}")))


async def seed_demo_catalog(gateway: ASGIApp, api_key: str, menu_file: Traversable) -> None:
    """Import `menu_file` if the catalog is empty, and wait until enough recipes are embedded."""
    async with InProcessGatewayClient(gateway, api_key) as client:
        if not (await client.get_catalog_status()).recipes:
            job = await client.start_import(menu_file)
            while not job.finished_at:
                await asyncio.sleep(POLL_INTERVAL_SECONDS)
                job = await client.get_import(job.id)
            if job.error:
                raise CommandError(job.error)
        with create_progress_bars() as progress:
            embedding_progress = EmbeddingProgress(progress, MIN_EMBEDDED_RECIPE_COUNT)
            while True:
                status = await client.get_catalog_status()
                embedding_progress.update_bar(status)
                if not (delay_seconds := embedding_progress.compute_poll_delay(status)):
                    return
                await asyncio.sleep(delay_seconds)


def _get_body(response: httpx.Response) -> bytes:
    if response.is_error:
        raise CommandError(ProblemDocument.model_validate_json(response.content).detail)
    return response.content
