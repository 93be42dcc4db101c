"""Zero-shot detection of photos that show no food (the outliers of Yang et al., §3), by similarity to captions."""

from collections.abc import Callable, Sequence

import torch
from torch.nn.functional import normalize

from plateclick_embedding.inference.food_captions import FOOD_CAPTIONS, MIN_FOOD_MARGIN, OTHER_CAPTIONS
from plateclick_embedding.inference.types import Vectors


class FoodClassifier:
    def __init__(self, embed_texts: Callable[[Sequence[str]], Vectors]) -> None:
        self._food_vectors = normalize(torch.from_numpy(embed_texts(FOOD_CAPTIONS)))
        self._other_vectors = normalize(torch.from_numpy(embed_texts(OTHER_CAPTIONS)))

    def classify(self, photo_vectors: Vectors) -> list[bool]:
        """Return whether each photo shows food."""
        unit_vectors = normalize(torch.from_numpy(photo_vectors))
        food_similarities = (unit_vectors @ self._food_vectors.T).amax(dim=1)
        other_similarities = (unit_vectors @ self._other_vectors.T).amax(dim=1)
        return (food_similarities - other_similarities >= MIN_FOOD_MARGIN).tolist()
