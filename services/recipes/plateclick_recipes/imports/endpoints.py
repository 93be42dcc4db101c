"""The routes for imports and for uploading a file in parts."""

from typing import Annotated

from fastapi import Query, Request

from plateclick_client.schemas.base import Id, Page, PaginationParams
from plateclick_client.schemas.imports import Import, ImportOptions, ImportRow, RowQuery
from plateclick_common.messages.uploads import UPLOAD_HEADER
from plateclick_common.web.auth import ApiKeyCallerDep, IdempotencyKey
from plateclick_common.web.routing import create_internal_router, create_public_router, depend_on_app_state
from plateclick_recipes.imports.service import ImportService
from plateclick_recipes.imports.uploads import UploadPart

BINARY_CONTENT = {"schema": {"type": "string", "format": "binary"}}
FILE_REQUEST_BODY = {"required": True, "content": {"application/octet-stream": BINARY_CONTENT}}

ImportServiceDep = Annotated[ImportService, depend_on_app_state("import_service")]
ImportOptionsQuery = Annotated[ImportOptions, Query()]

router = create_public_router("Imports")
internal_router = create_internal_router()


@router.post("/imports", status_code=202, openapi_extra={"requestBody": FILE_REQUEST_BODY})
async def start_import(
    options: ImportOptionsQuery,
    request: Request,
    caller: ApiKeyCallerDep,
    service: ImportServiceDep,
    idempotency_key: IdempotencyKey = None,
) -> Import:
    """Import recipes, photos or an event history. The body is the file, of up to 2 GiB, in any supported format."""
    return await service.start_import(caller.tenant_id, options, await _read_upload_part(request), idempotency_key)


@router.get("/imports")
async def list_imports(
    query: Annotated[PaginationParams, Query()], caller: ApiKeyCallerDep, service: ImportServiceDep
) -> Page[Import]:
    """List the imports of the last 30 days, newest first."""
    return await service.list_imports(caller.tenant_id, query)


@router.get("/imports/{import_id}")
async def get_import(import_id: Id, caller: ApiKeyCallerDep, service: ImportServiceDep) -> Import:
    """Get an import's status, progress and counts."""
    return await service.get_import(caller.tenant_id, import_id)


@router.get("/imports/{import_id}/rows")
async def list_import_rows(
    import_id: Id, query: Annotated[RowQuery, Query()], caller: ApiKeyCallerDep, service: ImportServiceDep
) -> Page[ImportRow]:
    """List the outcome of each row, in the file's order. For an event history, only rejected rows are listed."""
    return await service.list_report_rows(caller.tenant_id, import_id, query)


@internal_router.put("/uploads", status_code=204)
async def save_upload_part(
    options: ImportOptionsQuery, request: Request, caller: ApiKeyCallerDep, service: ImportServiceDep
) -> None:
    await service.save_part(options, await _read_upload_part(request))


async def _read_upload_part(request: Request) -> UploadPart:
    upload_id, part_number = request.headers[UPLOAD_HEADER].split()
    return UploadPart(upload_id, int(part_number), await request.body())
