"""The route that returns the catalog map."""

from typing import Annotated

from fastapi import Response

from plateclick_common.web.auth import ApiKeyCallerDep
from plateclick_common.web.routing import create_public_router, depend_on_app_state
from plateclick_recipes.catalog_map.service import CatalogMapService

CatalogMapServiceDep = Annotated[CatalogMapService, depend_on_app_state("catalog_map_service")]
JPEG_RESPONSE = {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}

router = create_public_router("Recipes")


@router.get("/catalog/map", response_class=Response, responses={200: JPEG_RESPONSE})
async def get_catalog_map(caller: ApiKeyCallerDep, service: CatalogMapServiceDep) -> Response:
    """Return a JPEG of up to 400 recipes, in which similar recipes are adjacent. Rendering takes several seconds."""
    return Response(await service.render_catalog_map(caller.tenant_id), media_type="image/jpeg")
