"""The FastAPI app of the embedding service, which has one internal route."""

from fastapi import FastAPI, Request

from plateclick_common.messages.embedding import EmbeddingRequest, EmbeddingResponse
from plateclick_common.settings import Settings
from plateclick_common.web.app import create_service_app
from plateclick_common.web.routing import create_internal_router
from plateclick_embedding.service import EmbeddingService, EncoderLoader


def create_app(settings: Settings, load_encoder: EncoderLoader) -> FastAPI:
    service = EmbeddingService(settings, load_encoder)
    router = create_internal_router()

    @router.post("/embeddings")
    async def create_embeddings(request: Request) -> EmbeddingResponse:
        return await service.embed(EmbeddingRequest.from_bytes(await request.body()))

    return create_service_app("embedding", router)
