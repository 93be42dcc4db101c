"""Tests for upload storage and the import job: size limit, cleanup, resumption and worker processes."""

import asyncio
import os
from datetime import timedelta

from plateclick_common.errors import ServiceUnavailableError
from plateclick_common.settings import Settings
from plateclick_gateway.proxy import uploads
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.imports.pipeline import analysis_pool
from plateclick_recipes.imports.pipeline.writer import BatchWriter
from plateclick_recipes.imports.uploads import ABANDONED_UPLOAD_TTL, UploadPart, UploadStore
from plateclick_recipes.object_store import ObjectStore
from tests.support.samples import build_recipes
from tests.support.server import run_embedded_server, wait_until
from tests.support.uploads import run_import, wait_for_import


def test_oversized_upload_is_rejected_with_or_without_content_length(api, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 10)
    responses = [api.post("/v1/imports", content=content) for content in (bytes(11), iter([bytes(11)]))]
    assert [response.status_code for response in responses] == [413, 413]


def test_cleanup_deletes_only_expired_parts_of_inactive_uploads(tmp_path):
    object_store = ObjectStore(Settings(data_dir=tmp_path))
    upload_store = UploadStore(object_store)
    for upload_id in ("upload_abandoned", "upload_queued", "upload_arriving"):
        upload_store.save_part(UploadPart(upload_id, 0, b"x"))
    expired_age_seconds = (ABANDONED_UPLOAD_TTL + timedelta(minutes=1)).total_seconds()
    for upload_id in ("upload_abandoned", "upload_queued"):
        [path] = tmp_path.glob(f"photos/*/{upload_id}.0")
        os.utime(path, (0, path.stat().st_mtime - expired_age_seconds))
    upload_store.delete_abandoned_parts({"upload_queued"})
    assert sorted(object_store.list_keys()) == ["upload_arriving.0", "upload_queued.0"]


def test_interrupted_import_resumes_after_a_restart_and_counts_each_row_once(tmp_path, monkeypatch):
    write_batch = BatchWriter.write_batch

    def write_only_first_batch(self, connection, batch):
        if batch.first_number:
            raise ServiceUnavailableError("The database is unavailable.")
        write_batch(self, connection, batch)

    monkeypatch.setattr("plateclick_recipes.imports.pipeline.batch.MAX_BATCH_ENTRIES", 10)
    with monkeypatch.context() as patch, run_embedded_server(tmp_path) as server:
        patch.setattr(BatchWriter, "write_batch", write_only_first_batch)
        job = server.api.post("/v1/imports", json=[*build_recipes(), build_recipes()[0]]).json()
        wait_until(lambda: server.api.request_json("GET", "/v1/catalog")["recipes"] == 10)
    with run_embedded_server(tmp_path) as server:
        counts = wait_for_import(server.api, job)["counts"]
    assert (counts["created"], counts["unchanged"], counts["rejected"]) == (72, 0, 1)


def test_only_changed_recipes_are_reanalyzed(api, monkeypatch):
    recipes = build_recipes(3)
    run_import(api, recipes)
    analyzed_ids = []
    build_attributes = RecipeAnalyzer.build_attributes

    def record_analysis(self, recipe_id, *arguments):
        analyzed_ids.append(recipe_id)
        return build_attributes(self, recipe_id, *arguments)

    monkeypatch.setattr(RecipeAnalyzer, "build_attributes", record_analysis)
    recipes[0]["ingredients"].append("peanuts")
    del recipes[1]["course"]
    assert run_import(api, recipes)["counts"] == {"updated": 2, "unchanged": 1}
    assert analyzed_ids == ["beef-curry", "chicken-curry"]


def test_worker_processes_produce_the_same_records_as_the_server(api, monkeypatch):
    to_thread = asyncio.to_thread

    def forbid_in_process_analysis(function, *arguments):
        assert function is not analysis_pool._analyze_recipes
        return to_thread(function, *arguments)

    monkeypatch.setattr(analysis_pool, "PROCESS_POOL_THRESHOLD", 0)
    monkeypatch.setattr(analysis_pool, "WORKER_COUNT", 1)
    monkeypatch.setattr(asyncio, "to_thread", forbid_in_process_analysis)
    assert run_import(api, [*build_recipes(), {"id": "untitled"}])["counts"] == {"created": 72, "rejected": 1}
    results = api.request_json("POST", "/v1/recipes", {"recipes": build_recipes()})["items"]
    assert {result["outcome"] for result in results} == {"unchanged"}
