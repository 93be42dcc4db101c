"""Converts a text or photo query to a vector and keyword matches."""

import asyncio

import numpy as np

from plateclick_common.clients.embedding import EmbeddingClient
from plateclick_common.database import Database
from plateclick_common.errors import ApplicationError, InvalidRequestError, ServiceUnavailableError
from plateclick_common.messages.catalog import SearchRequest, SearchResponse
from plateclick_common.messages.embedding import VECTOR_DTYPE, EmbeddingRequest
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.catalog.vectors import get_active_encoder
from plateclick_recipes.ingredients import normalize_text
from plateclick_recipes.photos.normalization import InvalidPhotoError
from plateclick_recipes.photos.store import PhotoStore
from plateclick_recipes.search.keyword_index import KeywordIndex

TEXT_EMBEDDING_TIMEOUT_SECONDS = 3
PHOTO_EMBEDDING_TIMEOUT_SECONDS = 40
PROMPT_TEMPLATE = "a photo of {}, a dish of food"
BASELINE_QUERIES = ("food", "dish", "meal", "something", "thing", "recipe", "zzz", "tasty", "the", "anything")
"""Uninformative queries, whose mean vector is subtracted: a short query is otherwise similar to any short title."""


class QueryEncoder:
    def __init__(
        self,
        database: Database,
        analyzer_provider: AnalyzerProvider,
        photo_store: PhotoStore,
        embedding_client: EmbeddingClient,
    ) -> None:
        self._database = database
        self._analyzer_provider = analyzer_provider
        self._photo_store = photo_store
        self._embedding_client = embedding_client
        self._keyword_index = KeywordIndex(database)

    async def encode_query(self, tenant_id: str, request: SearchRequest) -> SearchResponse:
        encoder = await self._database.read(get_active_encoder, tenant_id)
        if request.photo is not None:
            return SearchResponse(encoder=encoder, vector=await self._embed_photo(encoder, request.photo))
        vector, matches = await asyncio.gather(
            self._embed_text(encoder, request.text),
            self._keyword_index.find_matches(tenant_id, self._build_query_variants(request.text)),
        )
        return SearchResponse(
            encoder=encoder,
            vector=vector,
            matching_rows=matches.rows.tobytes(),
            title_matching_rows=matches.title_rows.tobytes(),
        )

    def _build_query_variants(self, text: str) -> list[list[str]]:
        """Return the keywords of `text`, and those of its canonical food name, so that "aubergine" finds eggplant."""
        food_name = self._analyzer_provider.get_analyzer().taxonomy.find_food(text)
        return [normalize_text(variant).split() for variant in dict.fromkeys([text, food_name]) if variant]

    async def _embed_text(self, encoder: str, text: str) -> bytes | None:
        """Return the vector of `text` minus the baseline, or None if embedding fails and only keywords can be used."""
        prompts = [PROMPT_TEMPLATE.format(query) for query in (text, *BASELINE_QUERIES)]
        request = EmbeddingRequest(encoder=encoder, texts=prompts, high_priority=True)
        try:
            response = await self._embedding_client.embed(request, TEXT_EMBEDDING_TIMEOUT_SECONDS)
        except ApplicationError:
            return None
        query_vector, *baseline_vectors = (
            np.frombuffer(vector, VECTOR_DTYPE).astype(np.float32) for vector in response.texts
        )
        return bytes((query_vector - np.mean(baseline_vectors, axis=0)).astype(VECTOR_DTYPE).tobytes())

    async def _embed_photo(self, encoder: str, content: bytes) -> bytes | None:
        try:
            photo = await self._photo_store.normalize_photo(content)
        except InvalidPhotoError as error:
            raise InvalidRequestError(error.detail) from error
        request = EmbeddingRequest(encoder=encoder, photos=[photo], high_priority=True)
        try:
            response = await self._embedding_client.embed(request, PHOTO_EMBEDDING_TIMEOUT_SECONDS)
        except ApplicationError as error:
            raise ServiceUnavailableError(
                "The embedding service is unavailable, starting, or changing its encoder. Try again shortly."
            ) from error
        return response.photos[0]
