"""The internal route that encodes a search query for the learner."""

from typing import Annotated

from fastapi import Request

from plateclick_common.messages.catalog import SearchRequest, SearchResponse
from plateclick_common.web.auth import ApiKeyCallerDep
from plateclick_common.web.routing import create_internal_router, depend_on_app_state
from plateclick_recipes.search.service import QueryEncoder

internal_router = create_internal_router()
QueryEncoderDep = Annotated[QueryEncoder, depend_on_app_state("query_encoder")]


@internal_router.post("/catalog/queries")
async def encode_search_query(
    request: Request, caller: ApiKeyCallerDep, query_encoder: QueryEncoderDep
) -> SearchResponse:
    # FastAPI would validate the body in Python mode, which does not decode the photo's base64.
    return await query_encoder.encode_query(caller.tenant_id, SearchRequest.model_validate_json(await request.body()))
