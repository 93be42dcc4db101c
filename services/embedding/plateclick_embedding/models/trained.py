"""Encoders for the networks that `plateclick encoder train` writes. SigLIP still embeds texts and classifies photos."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load

from plateclick_common.vectors import l2_normalize
from plateclick_embedding.inference.batching import BatchRunner
from plateclick_embedding.inference.networks import FoodCnn, PrototypeHead
from plateclick_embedding.inference.siglip import SiglipEncoder
from plateclick_embedding.inference.types import Vectors
from plateclick_embedding.models.encoder import Encoder
from plateclick_embedding.models.reference import WEIGHTS_FILE, Backbone


def load_trained_encoder(directory: Path, backbone: Backbone, siglip: SiglipEncoder) -> Encoder:
    return HeadEncoder(directory, siglip) if backbone == Backbone.HEAD else FoodCnnEncoder(directory, siglip)


class TrainedHead:
    """Applies the PrototypeHead in `directory` to SigLIP's photo vectors."""

    def __init__(self, directory: Path) -> None:
        weights = load((directory / WEIGHTS_FILE).read_bytes())
        class_count, embedding_size = weights["prototypes"].shape
        self._network = PrototypeHead(embedding_size, class_count).eval()
        self._network.load_state_dict(weights)

    def __call__(self, vectors: Vectors) -> Vectors:
        with torch.inference_mode():
            outputs: Vectors = self._network(torch.from_numpy(l2_normalize(vectors))).numpy()
        return outputs


class HeadEncoder:
    """SigLIP with a head on its photo vectors. The output is in SigLIP's space, so text vectors are unchanged."""

    def __init__(self, directory: Path, siglip: SiglipEncoder) -> None:
        self._head = TrainedHead(directory)
        self._siglip = siglip

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        return self._siglip.embed_texts(texts)

    def embed_photos(self, photos: Sequence[bytes]) -> Vectors:
        return self._head(self._siglip.embed_photos(photos))

    def embed_and_classify_photos(self, photos: Sequence[bytes]) -> tuple[Vectors, list[bool]]:
        vectors, food_labels = self._siglip.embed_and_classify_photos(photos)
        return self._head(vectors), food_labels


class FoodCnnEncoder:
    """FoodCnn for photos and SigLIP for texts.

    The two share no vector space, so they use disjoint dimensions. Their sum is then the concatenation of §4.2.
    """

    def __init__(self, directory: Path, siglip: SiglipEncoder) -> None:
        with torch.device("meta"):
            network = FoodCnn()
        network.load_state_dict(load((directory / WEIGHTS_FILE).read_bytes()), assign=True)
        network.to(siglip.device).eval()
        self._photo_runner = BatchRunner(FoodCnn.preprocess_photos, network, siglip.device, cpu_batch_size=8)
        self._siglip = siglip

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        return np.pad(self._siglip.embed_texts(texts), ((0, 0), (FoodCnn.EMBEDDING_SIZE, 0)))

    def embed_photos(self, photos: Sequence[bytes]) -> Vectors:
        return np.pad(self._photo_runner(photos), ((0, 0), (0, self._siglip.embedding_size)))

    def embed_and_classify_photos(self, photos: Sequence[bytes]) -> tuple[Vectors, list[bool]]:
        _, food_labels = self._siglip.embed_and_classify_photos(photos)
        return self.embed_photos(photos), food_labels
