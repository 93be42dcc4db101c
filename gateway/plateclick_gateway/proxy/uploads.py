"""Forwards an import's file in parts, so that no process buffers all of it and each request is safe to retry."""

import asyncio
from collections.abc import AsyncIterator
from itertools import count

from fastapi import Request

from plateclick_client.schemas.imports import MAX_UPLOAD_BYTES
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.clients.transports import TransportResponse
from plateclick_common.errors import PayloadTooLargeError, RequestTimeoutError
from plateclick_common.ids import generate_id
from plateclick_common.messages.uploads import UPLOAD_HEADER
from plateclick_gateway.proxy.bodies import BODY_TIMEOUT_SECONDS, get_content_length

PART_BYTES = 4 * 2**20


async def forward_upload(
    recipes: RecipesClient, url: str, headers: dict[str, str], request: Request
) -> TransportResponse:
    """Store every part but the last, then send the last as the body of the POST to `url`, which starts the import."""
    _validate_upload_size(get_content_length(request))
    upload_id = generate_id("upload")
    query_string = url.partition("?")[2]
    chunks = request.stream()
    buffer = bytearray()
    for part_index in count():
        await _fill_buffer(buffer, chunks)
        _validate_upload_size(part_index * PART_BYTES + len(buffer))
        headers = {**headers, "content-type": "application/octet-stream", UPLOAD_HEADER: f"{upload_id} {part_index}"}
        if len(buffer) <= PART_BYTES:
            break
        response = await recipes.send_upload_part(query_string, headers, bytes(buffer[:PART_BYTES]))
        if response.is_error:
            return response
        del buffer[:PART_BYTES]
    return await recipes.send_request("POST", url, headers, bytes(buffer))


async def _fill_buffer(buffer: bytearray, chunks: AsyncIterator[bytes]) -> None:
    """Append chunks until `buffer` is longer than PART_BYTES or the stream ends."""
    try:
        async with asyncio.timeout(BODY_TIMEOUT_SECONDS):
            while len(buffer) <= PART_BYTES and (chunk := await anext(chunks, None)) is not None:
                buffer += chunk
    except TimeoutError as error:
        raise RequestTimeoutError(
            f"The next {PART_BYTES // 2**20} MiB of the file did not arrive within {BODY_TIMEOUT_SECONDS} seconds."
        ) from error


def _validate_upload_size(byte_count: int) -> None:
    if byte_count > MAX_UPLOAD_BYTES:
        raise PayloadTooLargeError(
            f"The file exceeds the limit of {MAX_UPLOAD_BYTES // 2**30} GiB. Split it into smaller files."
        )
