"""The operations behind the recipe and catalog routes."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial

from sqlalchemy import ColumnElement

from plateclick_client.schemas.base import Page, PaginationParams
from plateclick_client.schemas.recipes import (
    BatchOutcome,
    CatalogStatus,
    ExportedRecipe,
    Recipe,
    RecipeBatch,
    RecipeInput,
    RecipeQuery,
    Review,
    UnknownLine,
    Upserted,
)
from plateclick_common.database import Database
from plateclick_common.errors import InvalidRequestError, NotFoundError
from plateclick_common.settings import Settings
from plateclick_common.web.auth import Caller
from plateclick_common.web.pagination import decode_cursor, decode_offset, paginate
from plateclick_recipes.analysis.evidence import REVIEW_FIELD
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.catalog import repository, responses
from plateclick_recipes.catalog.records import RecipeRecord, RecipeUpsert
from plateclick_recipes.catalog.repository import UpdateResults
from plateclick_recipes.photos.normalization import InvalidPhotoError
from plateclick_recipes.photos.store import PhotoStore


class RecipeService:
    """Calls `notify_processor` after each write, and reports the result of `find_processor_failure` in the status."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        analyzer_provider: AnalyzerProvider,
        photo_store: PhotoStore,
        notify_processor: Callable[[], None],
        find_processor_failure: Callable[[], Awaitable[str | None]],
    ) -> None:
        self._settings = settings
        self._database = database
        self._analyzer_provider = analyzer_provider
        self._photo_store = photo_store
        self._notify_processor = notify_processor
        self._find_processor_failure = find_processor_failure

    async def put_recipe(self, caller: Caller, recipe_id: str, recipe: RecipeInput) -> Recipe:
        if recipe.id not in (None, recipe_id):
            raise InvalidRequestError.for_field("id", f"{recipe.id!r} differs from {recipe_id!r} in the path; omit it")
        results = await self._upsert_recipes(caller.tenant_id, {recipe_id: recipe})
        _, record = results[recipe_id]
        return await asyncio.to_thread(self._to_recipe, caller, record)

    async def put_recipes(self, caller: Caller, batch: RecipeBatch) -> BatchOutcome:
        [(recipe_id, occurrence_count)] = Counter(recipe.id for recipe in batch.recipes).most_common(1)
        if occurrence_count > 1:
            raise InvalidRequestError.for_field("recipes", f"has the id {recipe_id!r} more than once")
        results = await self._upsert_recipes(caller.tenant_id, {recipe.id: recipe for recipe in batch.recipes})
        analyzer = self._analyzer_provider.get_analyzer()
        return BatchOutcome(
            items=[
                Upserted(id=record.id, outcome=outcome, image_url=record.to_card(caller.origin, analyzer).image_url)
                for outcome, record in results.values()
            ]
        )

    async def get_recipe(self, caller: Caller, recipe_id: str) -> Recipe:
        records = await self._database.read(repository.find_recipes, caller.tenant_id, [recipe_id])
        return await asyncio.to_thread(
            self._to_recipe, caller, _require_active_record(recipe_id, records.get(recipe_id))
        )

    async def list_recipes(self, caller: Caller, query: RecipeQuery) -> Page[Recipe]:
        conditions = repository.build_query_conditions(query)
        return await self._read_page(caller, query, conditions, partial(self._to_recipe, caller))

    async def list_exported_recipes(self, caller: Caller, query: PaginationParams) -> Page[ExportedRecipe]:
        return await self._read_page(caller, query, [], responses.to_exported_recipe)

    async def delete_recipe(self, caller: Caller, recipe_id: str) -> None:
        analyzer = self._analyzer_provider.get_analyzer()
        await self._update_if_active(caller, recipe_id, lambda record: record.to_tombstone(analyzer))

    async def set_review(self, caller: Caller, recipe_id: str, review: Review | None) -> Recipe:
        """Set the recipe's review, or remove it if `review` is None."""
        analyzer = self._analyzer_provider.get_analyzer()
        review_fields = review and review.model_dump(exclude_defaults=True)
        updated_record = await self._update_if_active(
            caller, recipe_id, lambda record: record.with_field(REVIEW_FIELD, review_fields, analyzer)
        )
        return await asyncio.to_thread(self._to_recipe, caller, _require_active_record(recipe_id, updated_record))

    async def set_photo(self, caller: Caller, recipe_id: str, content: bytes) -> Recipe:
        try:
            digest = await self._photo_store.add_photo(content)
        except InvalidPhotoError as error:
            raise InvalidRequestError(error.detail) from error
        updated_record = await self._update_if_active(
            caller, recipe_id, lambda record: record.with_photo(digest), is_batched=True
        )
        return await asyncio.to_thread(self._to_recipe, caller, _require_active_record(recipe_id, updated_record))

    async def get_photo(self, caller: Caller, recipe_id: str) -> bytes:
        records = await self._database.read(repository.find_recipes, caller.tenant_id, [recipe_id])
        record = records.get(recipe_id)
        if record and record.photo and (content := await self._photo_store.read_photo(record.photo)):
            return content
        raise NotFoundError(f"There is no photo for recipe_id={recipe_id!r}.")

    async def get_resized_photo(self, digest: str, max_side: int) -> bytes:
        is_in_use = await self._database.read(repository.is_photo_in_use, digest)
        if is_in_use and (content := await self._photo_store.read_photo(digest, max_side)):
            return content
        raise NotFoundError(f"No recipe has the photo {digest!r}.")

    async def get_status(self, caller: Caller) -> CatalogStatus:
        counts = await self._database.read(
            repository.count_recipes,
            caller.tenant_id,
            self._settings.encoder,
            self._analyzer_provider.get_analyzer().version,
            self._settings.fetch_images,
        )
        failure_message = await self._find_processor_failure() if counts.waiting else None
        return CatalogStatus(
            **counts._asdict(),
            fetches_photos=self._settings.fetch_images,
            problem=failure_message or self._analyzer_provider.reload_error,
        )

    async def list_unknown_lines(self, caller: Caller, query: PaginationParams) -> Page[UnknownLine]:
        offset = decode_offset(query.cursor)
        unknown_words = await self._database.read(repository.list_unknown_words, caller.tenant_id)
        lines = await asyncio.to_thread(_aggregate_unknown_lines, unknown_words)
        items, next_cursor = paginate(lines[offset:], query.limit, lambda _: offset + query.limit)
        return Page(items=items, next_cursor=next_cursor)

    async def _read_page[Item](
        self,
        caller: Caller,
        query: PaginationParams,
        conditions: list[ColumnElement[bool]],
        to_item: Callable[[RecipeRecord], Item],
    ) -> Page[Item]:
        records = await self._database.read(
            repository.list_recipes, caller.tenant_id, decode_cursor(query.cursor), conditions, query.limit + 1
        )
        page_records, next_cursor = paginate(records, query.limit, lambda record: record.id)
        items = await asyncio.to_thread(lambda: [to_item(record) for record in page_records])
        return Page(items=items, next_cursor=next_cursor)

    async def _upsert_recipes(self, tenant_id: str, recipes: Mapping[str, RecipeInput]) -> UpdateResults:
        analyzer = self._analyzer_provider.get_analyzer()
        upserts = await asyncio.to_thread(RecipeUpsert.build_upserts, tenant_id, list(recipes.items()), analyzer)
        return await self._apply_updates(tenant_id, {upsert.record.id: upsert.apply_to for upsert in upserts})

    async def _update_if_active(
        self,
        caller: Caller,
        recipe_id: str,
        update_record: Callable[[RecipeRecord], RecipeRecord],
        is_batched: bool = False,
    ) -> RecipeRecord | None:
        """Store and return the result of `update_record`, or return None if the recipe is missing or deleted."""
        updates = {recipe_id: lambda record: update_record(record) if record and not record.deleted else None}
        results = await self._apply_updates(caller.tenant_id, updates, is_batched)
        return next((record for _, record in results.values()), None)

    async def _apply_updates(
        self, tenant_id: str, updates: Mapping[str, repository.RecipeUpdate], is_batched: bool = False
    ) -> UpdateResults:
        write = self._database.write_batched if is_batched else self._database.write
        results = await write(repository.apply_updates, tenant_id, updates)
        self._notify_processor()
        return results

    def _to_recipe(self, caller: Caller, record: RecipeRecord) -> Recipe:
        return responses.to_recipe(record, caller, self._settings.encoder, self._analyzer_provider.get_analyzer())


def _require_active_record(recipe_id: str, record: RecipeRecord | None) -> RecipeRecord:
    if record is None or record.deleted:
        raise NotFoundError(f"There is no recipe {recipe_id!r}. Create it with PUT /v1/recipes/{{recipe_id}}.")
    return record


def _aggregate_unknown_lines(unknown_words: Iterable[tuple[str, dict[str, str]]]) -> list[UnknownLine]:
    """Group the result of `repository.list_unknown_words` by the unrecognized words, most frequent first."""
    lines: dict[str, UnknownLine] = {}
    for recipe_id, lines_by_words in unknown_words:
        for words, example in lines_by_words.items():
            if words not in lines:
                lines[words] = UnknownLine(words=words, recipes=0, sole_cause=0, example=example, recipe_id=recipe_id)
            lines[words].recipes += 1
            lines[words].sole_cause += len(lines_by_words) == 1
    return sorted(lines.values(), key=lambda line: (-line.recipes, -line.sole_cause, line.words))
