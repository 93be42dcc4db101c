"""Requests to the embedding service, and its responses."""

import msgspec

from plateclick_common.messages.base import InternalModel

VECTOR_DTYPE = "<f2"


class EmbeddingRequest(InternalModel):
    encoder: str
    """The encoder id that the caller will store with the vectors."""
    texts: list[str] = []
    photos: list[bytes] = []
    high_priority: bool = False
    """A user is waiting for the result, so it is processed before any import."""

    def to_bytes(self) -> bytes:
        """Serialize as MessagePack, because base64-encoding megabytes of photos would stall other requests."""
        return msgspec.msgpack.encode(vars(self))

    @classmethod
    def from_bytes(cls, body: bytes) -> EmbeddingRequest:
        return cls(**msgspec.msgpack.decode(body))


class EmbeddingResponse(InternalModel):
    """Unit vectors of VECTOR_DTYPE, in the order of the request."""

    texts: list[bytes]
    photos: list[bytes | None]
    """None for a photo that cannot be decoded."""
    shows_food: list[bool]
    """One for each photo."""
