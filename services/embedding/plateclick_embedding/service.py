"""Answers embedding requests from the caches, and runs the encoder for the misses."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from plateclick_common.concurrency import lower_thread_priority
from plateclick_common.errors import ConflictError, EncoderLoadingError
from plateclick_common.messages.embedding import EmbeddingRequest, EmbeddingResponse
from plateclick_common.settings import Settings
from plateclick_embedding.cache import FoodLabelCache, VectorCache, compute_cache_key, serialize_vectors
from plateclick_embedding.inference.preprocessing import PhotoDecodeError
from plateclick_embedding.models.encoder import ClassifyingEncoder, Encoder

LOADING_TIMEOUT_SECONDS = 60
QUERY_CACHE_SIZE = 4096
HIGH_PRIORITY_THREAD_COUNT = 2

EncoderLoader = Callable[[Settings], Encoder]


class PhotoResult(NamedTuple):
    vector: bytes | None
    """None if the photo cannot be decoded."""
    shows_food: bool


class EmbeddingService:
    """Calls `load_encoder` on the first cache miss. High-priority requests have a thread pool of their own."""

    def __init__(self, settings: Settings, load_encoder: EncoderLoader) -> None:
        self._settings = settings
        self._load_encoder = load_encoder
        self._encoder: Encoder | None = None
        self._loading_lock = Lock()
        self._text_cache = VectorCache(settings.cache_dir, settings.encoder, "texts")
        self._photo_cache = VectorCache(settings.cache_dir, settings.encoder, "photos")
        self._food_label_cache = FoodLabelCache(settings.cache_dir, settings.encoder)
        self._get_query_vector = lru_cache(QUERY_CACHE_SIZE)(self._embed_query)
        self._high_priority_executor = ThreadPoolExecutor(HIGH_PRIORITY_THREAD_COUNT, "encoder-high-priority")
        self._low_priority_executor = ThreadPoolExecutor(settings.embedding_batches, "encoder", lower_thread_priority)

    async def embed(self, request: EmbeddingRequest) -> EmbeddingResponse:
        """Raises EncoderLoadingError if the encoder is still loading after LOADING_TIMEOUT_SECONDS."""
        if request.encoder != self._settings.encoder:
            raise ConflictError(
                f"The embedding service uses the encoder {self._settings.encoder}, but {request.encoder} was "
                "requested. Give all services the same PLATECLICK_ENCODER_* settings."
            )
        executor = self._high_priority_executor if request.high_priority else self._low_priority_executor
        future = asyncio.wrap_future(executor.submit(self._process_request, request))
        try:
            await asyncio.wait([future], timeout=LOADING_TIMEOUT_SECONDS)
            if not future.done() and self._loading_lock.locked():
                raise EncoderLoadingError("The encoder is still being loaded.")
            return await future
        finally:
            future.cancel()  # removes a queued request that has no caller left, but does not interrupt a running one

    def _get_encoder(self) -> Encoder:
        if self._encoder is None:
            with self._loading_lock:
                self._encoder = self._encoder or self._load_encoder(self._settings)
        return self._encoder

    def _process_request(self, request: EmbeddingRequest) -> EmbeddingResponse:
        photo_results = self._embed_photos(request.photos)
        if request.high_priority:
            text_vectors = [self._get_query_vector(text) for text in request.texts]
        else:
            text_vectors = self._embed_texts(request.texts)
        return EmbeddingResponse(
            texts=text_vectors,
            photos=[result.vector for result in photo_results],
            shows_food=[result.shows_food for result in photo_results],
        )

    def _embed_query(self, text: str) -> bytes:
        """Embed a search query without writing to the disk cache, which any user could otherwise fill."""
        cached_vector = self._text_cache.get(compute_cache_key(text))
        return cached_vector or serialize_vectors(self._get_encoder().embed_texts([text]))[0]

    def _embed_texts(self, texts: list[str]) -> list[bytes]:
        return self._text_cache.get_or_compute(texts, lambda misses: self._get_encoder().embed_texts(misses))

    def _embed_photos(self, photos: list[bytes]) -> list[PhotoResult]:
        keys = [compute_cache_key(photo) for photo in photos]
        results = {key: result for key in keys if (result := self._find_cached_result(key))}
        if misses := {key: photo for key, photo in zip(keys, photos, strict=True) if key not in results}:
            new_results = _compute_photo_results(self._get_encoder(), list(misses.values()))
            for key, result in zip(misses, new_results, strict=True):
                results[key] = result
                if result.vector:
                    self._photo_cache.put(key, result.vector)
                    self._food_label_cache.put(key, result.shows_food)
        return [results[key] for key in keys]

    def _find_cached_result(self, key: str) -> PhotoResult | None:
        if (vector := self._photo_cache.get(key)) and (shows_food := self._food_label_cache.get(key)) is not None:
            return PhotoResult(vector, shows_food)
        return None


def _compute_photo_results(encoder: Encoder, photos: list[bytes]) -> list[PhotoResult]:
    """Embed and classify `photos`. A batch that fails to decode is bisected, so only the corrupt photos fail."""
    try:
        if isinstance(encoder, ClassifyingEncoder):
            vectors, food_labels = encoder.embed_and_classify_photos(photos)
        else:
            vectors = encoder.embed_photos(photos)
            food_labels = [True] * len(photos)
    except PhotoDecodeError:
        if len(photos) == 1:
            return [PhotoResult(vector=None, shows_food=False)]
        midpoint = len(photos) // 2
        return _compute_photo_results(encoder, photos[:midpoint]) + _compute_photo_results(encoder, photos[midpoint:])
    return list(map(PhotoResult, serialize_vectors(vectors), food_labels, strict=True))
