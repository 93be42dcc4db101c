"""Loads a sample of a tenant's recipes with their thumbnails, and renders the catalog map."""

import asyncio

from plateclick_common.database import Database
from plateclick_recipes.catalog_map.renderer import render_map
from plateclick_recipes.catalog_map.repository import sample_recipes
from plateclick_recipes.photos.store import PhotoStore

THUMBNAIL_SIZE = 320


class CatalogMapService:
    def __init__(self, database: Database, photo_store: PhotoStore) -> None:
        self._database = database
        self._photo_store = photo_store
        self._render_lock = asyncio.Lock()

    async def render_catalog_map(self, tenant_id: str) -> bytes:
        async with self._render_lock:
            sample = await self._database.read(sample_recipes, tenant_id)
            photo_hashes = {recipe.id: photo_hash for recipe, photo_hash in sample if photo_hash}
            thumbnails = await asyncio.gather(
                *(self._photo_store.read_photo(photo_hash, THUMBNAIL_SIZE) for photo_hash in photo_hashes.values())
            )
            thumbnails_by_id = dict(zip(photo_hashes, thumbnails, strict=True))
            recipes = [recipe for recipe, _ in sample]
            return await asyncio.to_thread(render_map, recipes, lambda recipe: thumbnails_by_id.get(recipe.id))
