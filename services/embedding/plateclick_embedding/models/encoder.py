"""The protocols that encoders implement."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from plateclick_embedding.inference.types import Vectors


class PhotoEncoder(Protocol):
    def embed_photos(self, photos: Sequence[bytes]) -> Vectors:
        """Return one vector for each photo. Raises PhotoDecodeError if any of them cannot be decoded."""
        ...


class Encoder(PhotoEncoder, Protocol):
    """A thread-safe encoder whose photo and text vectors have the same dimension. They need not have unit norm."""

    def embed_texts(self, texts: Sequence[str]) -> Vectors: ...


@runtime_checkable
class ClassifyingEncoder(Protocol):
    """An encoder that also detects photos that show no food. With any other encoder, every photo counts as food."""

    def embed_and_classify_photos(self, photos: Sequence[bytes]) -> tuple[Vectors, list[bool]]:
        """Return the result of `embed_photos`, and whether each photo shows food."""
        ...
