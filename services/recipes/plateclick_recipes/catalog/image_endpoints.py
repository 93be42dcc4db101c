"""The routes that serve photos and drawings.

They are unauthenticated so that they work in an <img> tag. A photo's URL has its digest, so it cannot be guessed.
"""

from hashlib import sha256
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Header, Path, Response

from plateclick_common.errors import InvalidRequestError, NotFoundError
from plateclick_recipes.catalog.endpoints import RecipeServiceDep
from plateclick_recipes.drawings import render_drawing

PHOTO_SIZES = (320, 640, 1280)
DEFAULT_PHOTO_SIZE = 640

router = APIRouter(include_in_schema=False)
IfNoneMatch = Annotated[str | None, Header()]


@router.get("/photos/{digest}.jpg")
async def get_resized_photo(
    digest: Annotated[str, Path(pattern="^[0-9a-f]{64}$")],
    service: RecipeServiceDep,
    size: int = DEFAULT_PHOTO_SIZE,
    if_none_match: IfNoneMatch = None,
) -> Response:
    if size not in PHOTO_SIZES:
        raise InvalidRequestError.for_field("size", f"must be one of {PHOTO_SIZES}, not {size}")
    content = await service.get_resized_photo(digest, size)
    return _build_cacheable_response(content, "image/jpeg", "public, max-age=31536000, immutable", if_none_match)


@router.get("/drawings/{name}.svg")
async def get_drawing(name: str, if_none_match: IfNoneMatch = None) -> Response:
    try:
        content = render_drawing(name).encode()
    except ValueError as error:
        raise NotFoundError("The name in the path is not a valid drawing name.") from error
    return _build_cacheable_response(content, "image/svg+xml", "public, max-age=86400", if_none_match)


def _build_cacheable_response(
    content: bytes, media_type: str, cache_control: str, if_none_match: str | None
) -> Response:
    headers = {"cache-control": cache_control, "etag": f'"{sha256(content).hexdigest()[:32]}"'}
    if headers["etag"] in (if_none_match or ""):
        return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
    return Response(content, headers=headers, media_type=media_type)
