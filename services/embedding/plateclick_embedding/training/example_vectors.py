"""Embeds labeled photos through the same disk cache as the server."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from plateclick_common.messages.embedding import VECTOR_DTYPE
from plateclick_common.settings import Settings
from plateclick_embedding.cache import VectorCache
from plateclick_embedding.inference.types import Vectors
from plateclick_embedding.models.loading import load_photo_encoder
from plateclick_embedding.models.reference import ModelReference
from plateclick_embedding.training.dataset import Example
from plateclick_embedding.training.progress import ProgressTracker

EMBEDDING_BATCH_SIZE = 128


def embed_examples(
    examples: Sequence[Example], reference: ModelReference, settings: Settings, track_progress: ProgressTracker
) -> Vectors:
    """Return the unit vector of each example. The model `reference` is loaded only if a photo is not cached."""
    settings = settings.model_copy(update={"encoder_model": reference.model, "encoder_revision": reference.revision})
    photo_cache = VectorCache(settings.cache_dir, settings.encoder, "photos")
    get_encoder = cache(lambda: load_photo_encoder(settings))
    vectors = []
    offsets = range(0, len(examples), EMBEDDING_BATCH_SIZE)
    for offset in track_progress(offsets, description=f"Embedding with {reference.model}"):
        photos = [example.path.read_bytes() for example in examples[offset : offset + EMBEDDING_BATCH_SIZE]]
        vectors += photo_cache.get_or_compute(photos, lambda misses: get_encoder().embed_photos(misses))
    return np.array([np.frombuffer(vector, VECTOR_DTYPE) for vector in vectors], np.float32)
