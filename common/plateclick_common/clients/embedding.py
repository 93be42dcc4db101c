"""The typed client of the embedding service."""

from plateclick_common.clients.base import ServiceClient
from plateclick_common.concurrency import run_in_thread_if
from plateclick_common.messages.embedding import EmbeddingRequest, EmbeddingResponse


class EmbeddingClient(ServiceClient):
    service_name = "embedding"

    async def embed(self, request: EmbeddingRequest, timeout_seconds: float) -> EmbeddingResponse:
        """Return the vectors for `request`. Raises EncoderLoadingError while the service loads its model."""
        body = await run_in_thread_if(bool(request.photos), request.to_bytes)
        response = await self.fetch_body("POST", "/internal/embeddings", body=body, timeout_seconds=timeout_seconds)
        return EmbeddingResponse.model_validate_json(response)
