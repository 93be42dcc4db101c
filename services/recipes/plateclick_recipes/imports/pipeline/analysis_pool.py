"""Validates and analyzes parsed recipes. That work holds the GIL, so a large import uses worker processes."""

import asyncio
import gc
import multiprocessing
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from plateclick_client.schemas.errors import format_field_errors, to_field_errors
from plateclick_client.schemas.recipes import IdentifiedRecipe
from plateclick_common.concurrency import exit_with_parent, lower_thread_priority
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.catalog.records import RecipeRecord, RecipeUpsert
from plateclick_recipes.imports.parsing.entries import RawRecipeFields

PROCESS_POOL_THRESHOLD = 1_500
"""An import of more recipes uses worker processes. Starting one takes 0.6 s, and analyzing this many takes 0.5 s."""
WORKER_COUNT = min(4, os.cpu_count() or 1)

type UpsertArguments = tuple[RecipeRecord, frozenset[str], str | None]
"""The fields of a RecipeUpsert except its analyzer, which is not sent between processes."""


class AnalysisRequest(NamedTuple):
    fields: RawRecipeFields
    stored_fields: dict[str, Any] | None
    """The fields of the stored recipe with the same id, if its analysis is current."""


class AnalysisPool:
    def __init__(self, analyzers: AnalyzerProvider, foods_file: Path | None, tenant_id: str) -> None:
        self._analyzers = analyzers
        self._foods_file = foods_file
        self._tenant_id = tenant_id
        self._executor: ProcessPoolExecutor | None = None
        self._recipe_count = 0

    async def build_upserts(self, requests: Sequence[AnalysisRequest]) -> list[RecipeUpsert | str]:
        """Return an upsert, or a validation error message, for each of `requests`."""
        analyzer = self._analyzers.get_analyzer()
        self._recipe_count += len(requests)
        results = None
        if self._recipe_count > PROCESS_POOL_THRESHOLD and not self._analyzers.reload_error:
            if self._executor is None:
                spawn_context = multiprocessing.get_context("spawn")
                self._executor = ProcessPoolExecutor(WORKER_COUNT, spawn_context, _initialize_worker)
            # If a worker is killed, for example when memory runs out, the import continues in this process.
            with suppress(BrokenProcessPool):
                future = self._executor.submit(_analyze_in_worker, self._foods_file, self._tenant_id, requests)
                results = await asyncio.wrap_future(future)
        if results is None:
            results = await asyncio.to_thread(_analyze_recipes, analyzer, self._tenant_id, requests)
        return [result if isinstance(result, str) else RecipeUpsert(*result, analyzer) for result in results]

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(wait=False, cancel_futures=True)


def _analyze_recipes(
    analyzer: RecipeAnalyzer, tenant_id: str, requests: Sequence[AnalysisRequest]
) -> list[UpsertArguments | str]:
    results = [_validate_recipe(request.fields) for request in requests]
    valid_recipes = [(result.id, result) for result in results if not isinstance(result, str)]
    stored_fields_by_id = {
        str(request.fields.id): request.stored_fields for request in requests if request.stored_fields
    }
    upsert_arguments = (
        (upsert.record, upsert.provided_fields, upsert.image)
        for upsert in RecipeUpsert.build_upserts(tenant_id, valid_recipes, analyzer, stored_fields_by_id)
    )
    return [result if isinstance(result, str) else next(upsert_arguments) for result in results]


def _validate_recipe(fields: RawRecipeFields) -> IdentifiedRecipe | str:
    """Return the recipe or an error message."""
    try:
        return IdentifiedRecipe.model_validate(fields.to_dict())
    except ValidationError as error:
        return format_field_errors(to_field_errors(error.errors()))


_get_worker_analyzers = cache(AnalyzerProvider)


def _analyze_in_worker(
    foods_file: Path | None, tenant_id: str, requests: Sequence[AnalysisRequest]
) -> list[UpsertArguments | str]:
    return _analyze_recipes(_get_worker_analyzers(foods_file).get_analyzer(), tenant_id, requests)


def _initialize_worker() -> None:
    lower_thread_priority()
    # Analysis creates no reference cycles. At the default threshold, garbage collection takes 5% to 8% of its CPU time.
    gc.set_threshold(50_000)
    exit_with_parent()
