"""Runs one import, from its upload to its report. Parsing, analysis and writing overlap across several batches."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256
from tempfile import TemporaryFile
from typing import IO, Any

from sqlalchemy import Row

from plateclick_client.schemas.imports import ImportCounts, ImportOptions
from plateclick_common.database import Database
from plateclick_common.errors import InvalidRequestError
from plateclick_common.settings import Settings
from plateclick_common.tasks.jobs import ProgressReporter
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.imports import repository
from plateclick_recipes.imports.parsing.entries import ParsedRecipe, get_dependency_rank
from plateclick_recipes.imports.parsing.errors import FileParseError
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.recipe_ids import is_content_id
from plateclick_recipes.imports.pipeline.analysis_pool import WORKER_COUNT, AnalysisPool, AnalysisRequest
from plateclick_recipes.imports.pipeline.batch import MAX_BATCH_ENTRIES, BatchReader, ImportBatch
from plateclick_recipes.imports.pipeline.matching import RecipeLookup, SameTitleAllergenIndex, is_on_menu
from plateclick_recipes.imports.pipeline.report import sanitize_text
from plateclick_recipes.imports.pipeline.writer import BatchWriter
from plateclick_recipes.imports.uploads import UploadStore
from plateclick_recipes.photos.normalization import InvalidPhotoError
from plateclick_recipes.photos.store import MAX_CONCURRENT_DECODES, PhotoStore

MAX_PENDING_BATCHES = WORKER_COUNT + 1
MAX_IMPORT_DECODES = max(1, MAX_CONCURRENT_DECODES - 1)
"""Leaves one photo decoder, and so one core, for requests."""
MAX_RUNNING_PROGRESS = 0.99
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")


class ImportPipeline:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        analyzers: AnalyzerProvider,
        photo_store: PhotoStore,
        upload_store: UploadStore,
        on_recipes_changed: Callable[[], None],
        import_record: Row[Any],
        report_progress: ProgressReporter,
    ) -> None:
        self._database = database
        self._analyzers = analyzers
        self._photo_store = photo_store
        self._upload_store = upload_store
        self._on_recipes_changed = on_recipes_changed
        self._import_record = import_record
        self._report_progress = report_progress
        self._import_id: str = import_record.id
        self._tenant_id: str = import_record.tenant_id
        self._options = ImportOptions(**import_record.options)
        self._writer = BatchWriter(self._tenant_id, self._import_id, self._options)
        self._analysis_pool = AnalysisPool(analyzers, settings.foods_file, self._tenant_id)
        self._recipe_lookup: RecipeLookup | None = None
        self._lookup_rank = 0
        self._allergen_index = SameTitleAllergenIndex([], None)
        self._pending_batches = deque[asyncio.Task[ImportBatch]]()
        self._decode_semaphore = asyncio.Semaphore(MAX_IMPORT_DECODES)

    async def run(self) -> None:
        """Import the file, resuming at the stored checkpoint. Raise InvalidRequestError if the import fails."""
        rows = await self._database.read(repository.list_recipes_with_stated_allergens, self._tenant_id)
        self._allergen_index = await asyncio.to_thread(SameTitleAllergenIndex, rows, self._options.menu)
        reader = await self._import_entries()
        await self._raise_if_failed(reader.parse_error)
        if self._options.prune and set(reader.diagnostics.formats) != {"history"}:
            await self._prune_menu(self._options.menu or "", reader)

    async def _import_entries(self) -> BatchReader:
        """Parse the upload in a thread and write every batch. Return the exhausted reader."""
        parser_thread = ThreadPoolExecutor(1, "import")
        # The parser thread closes the file, because it may still be reading when this task is canceled.
        file = TemporaryFile()  # noqa: SIM115
        try:
            with closing(self._analysis_pool):
                reader = await asyncio.wrap_future(parser_thread.submit(self._open_upload, file))
                batches = reader.iter_batches()
                while batch := await asyncio.wrap_future(parser_thread.submit(next, batches, None)):
                    await self._resolve_references(batch)
                    self._pending_batches.append(asyncio.create_task(self._prepare_batch(batch)))
                    await self._write_pending_batches(MAX_PENDING_BATCHES)
                await self._write_pending_batches(0)
        finally:
            for task in self._pending_batches:
                task.cancel()
            parser_thread.submit(file.close)
            parser_thread.shutdown(wait=False)
        return reader

    def _open_upload(self, file: IO[bytes]) -> BatchReader:
        self._upload_store.copy_to_file(self._import_record.upload, self._import_record.parts, file)
        return BatchReader(InputFile.from_upload(file, self._options), self._import_record.entries_done)

    async def _resolve_references(self, batch: ImportBatch) -> None:
        """Match patches and events to stored recipes, including those from earlier batches of this import."""
        if not (rank := max(map(get_dependency_rank, batch.entries), default=0)):
            return
        if self._recipe_lookup is None or rank > self._lookup_rank:
            self._lookup_rank = rank
            await self._write_pending_batches(0)
            rows = await self._database.read(repository.list_recipe_titles, self._tenant_id)
            self._recipe_lookup = await asyncio.to_thread(RecipeLookup, rows, self._options.menu)
        for number, entry in batch.enumerate_entries():
            try:
                self._recipe_lookup.resolve_references(entry)
            except ValueError as error:
                batch.reject_entry(number, str(error))

    async def _prepare_batch(self, batch: ImportBatch) -> ImportBatch:
        """Validate and analyze the batch's recipes, and store their photos."""
        numbered_recipes = batch.list_recipes()
        requests = await self._build_analysis_requests([recipe for _, recipe in numbered_recipes])
        results = await self._analysis_pool.build_upserts(requests)
        for (number, recipe), result in zip(numbered_recipes, results, strict=True):
            if isinstance(result, str):
                batch.reject_entry(number, result, None if is_content_id(recipe.recipe_id) else recipe.recipe_id)
            else:
                batch.upserts[number] = result
        with_photos = [(number, recipe) for number, recipe in batch.list_recipes() if recipe.photo is not None]
        await asyncio.gather(*(self._store_photo(batch, number, recipe) for number, recipe in with_photos))
        return batch

    async def _build_analysis_requests(self, recipes: list[ParsedRecipe]) -> list[AnalysisRequest]:
        for recipe in recipes:
            self._allergen_index.restore_legacy_id(recipe)
        recipe_ids = [sanitize_text(recipe.recipe_id) for recipe in recipes]
        stored_fields_by_id = await self._database.read(
            repository.find_analyzed_fields, self._tenant_id, recipe_ids, self._analyzers.get_analyzer().version
        )
        requests = []
        for recipe_id, recipe in zip(recipe_ids, recipes, strict=True):
            if self._options.menu:
                _add_to_menu(recipe, self._options.menu)
            stored_fields = stored_fields_by_id.get(recipe_id)
            if stored_fields is None:
                self._allergen_index.apply_to(recipe)
            requests.append(AnalysisRequest(recipe.fields, stored_fields))
        return requests

    async def _store_photo(self, batch: ImportBatch, number: int, recipe: ParsedRecipe) -> None:
        content = recipe.photo or b""
        recipe.photo = None
        try:
            async with self._decode_semaphore:
                if self._options.dry_run:
                    await self._photo_store.normalize_photo(content)
                    batch.photo_hashes[number] = sha256(content).hexdigest()
                else:
                    batch.photo_hashes[number] = await self._photo_store.add_photo(content)
        except InvalidPhotoError as error:
            message = f"The photo {error}."
            is_photo_only = recipe.is_patch and recipe.fields.to_dict().keys() <= {
                "id",
                "title",
                "menus",
                "allergen_codes",
            }
            if is_photo_only:
                del batch.upserts[number]
                batch.reject_entry(number, message, recipe.recipe_id)
            else:
                batch.photo_errors[number] = message

    async def _write_pending_batches(self, max_remaining: int) -> None:
        """Write batches in order until at most `max_remaining` are pending and the oldest is still being prepared."""
        pending = self._pending_batches
        while pending and (len(pending) > max_remaining or pending[0].done()):
            batch = await pending[0]
            pending.popleft()
            await asyncio.gather(
                self._database.write(self._writer.write_batch, batch),
                self._report_progress(min(batch.progress, MAX_RUNNING_PROGRESS)),
            )
            self._on_recipes_changed()

    async def _raise_if_failed(self, parse_error: FileParseError | None) -> None:
        summary = await self._database.read(repository.get_summary, self._import_id)
        counts = ImportCounts(**summary.get("counts", {}))
        if counts.created + counts.updated + counts.unchanged:
            if parse_error:
                raise InvalidRequestError(sanitize_text(f"The import stopped partway. {parse_error}"))
            return
        if parse_error:
            reason = str(parse_error)
        elif row := await self._database.read(repository.find_first_rejected_row, self._import_id):
            location = f"{row.file}, line {row.line}" if row.file else f"line {row.line}"
            reason = f"Every row was rejected. The first is {location}: {row.problem}"
        else:
            reason = "The file contains no recipes, photos or events."
        raise InvalidRequestError(sanitize_text(f"Nothing was imported. {reason}"))

    async def _prune_menu(self, menu: str, reader: BatchReader) -> None:
        """Remove the recipes that the file does not list from `menu`."""
        if blocker := await self._find_prune_blocker():
            reader.diagnostics.add_note(f"Nothing was pruned, because {blocker}.")
            await self._database.write(self._writer.write_batch, reader.create_batch([]))
            return
        rows = await self._database.read(repository.list_recipes_not_in_import, self._tenant_id, self._import_id)
        recipe_ids = [recipe_id for recipe_id, menus in rows if is_on_menu(menu, menus)]
        for offset in range(0, len(recipe_ids), MAX_BATCH_ENTRIES):
            await self._database.write(
                self._writer.prune_recipes,
                reader.entry_count + offset,
                recipe_ids[offset : offset + MAX_BATCH_ENTRIES],
                menu,
                self._analyzers.get_analyzer(),
            )
        self._on_recipes_changed()

    async def _find_prune_blocker(self) -> str | None:
        """Return the reason why the set of recipes in the file is not fully known, if there is one."""
        if row := await self._database.read(repository.find_first_rejected_row, self._import_id, without_id=True):
            return f"line {row.line} was rejected and could be any recipe"
        for path in await self._database.read(repository.list_skipped_files, self._import_id):
            if path.lower().endswith(_TABLE_SUFFIXES):
                return f"{path} was skipped and could contain any recipe"
        return None


def _add_to_menu(recipe: ParsedRecipe, menu: str) -> None:
    menus = recipe.fields.menus or []
    if isinstance(menus, list) and not is_on_menu(menu, map(str, menus)):
        recipe.fields.menus = [*menus, menu]
