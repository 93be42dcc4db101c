"""A photo encoder for comparisons, from any transformers image model with a pooled output, such as DINOv2 or ResNet."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoImageProcessor, AutoModel

from plateclick_embedding.inference.batching import BatchRunner
from plateclick_embedding.inference.preprocessing import decode_photo
from plateclick_embedding.inference.siglip import silence_transformers
from plateclick_embedding.inference.types import Vectors

MAX_INPUT_SIDE = 384


class ImageModelEncoder:
    def __init__(self, model: str, revision: str, device: torch.device) -> None:
        silence_transformers()
        self._processor = AutoImageProcessor.from_pretrained(model, revision=revision)
        self._model: Any = AutoModel.from_pretrained(
            model, revision=revision, use_safetensors=True, dtype=torch.float32
        ).to(device)
        self._runner = BatchRunner(self._preprocess_photos, self._run_model, device, cpu_batch_size=4)
        # One forward pass makes an unsupported model fail while it is loaded.
        blank_image = np.zeros((MAX_INPUT_SIDE, MAX_INPUT_SIDE, 3), np.uint8)
        self._run_model(self._processor(images=blank_image, return_tensors="pt").pixel_values.to(device))

    def embed_photos(self, photos: Sequence[bytes]) -> Vectors:
        return self._runner(photos)

    def _preprocess_photos(self, photos: Sequence[bytes]) -> list[NDArray[np.float32]]:
        images = [decode_photo(photo, MAX_INPUT_SIDE) for photo in photos]
        return list(self._processor(images=images, return_tensors="np").pixel_values)

    def _run_model(self, pixel_values: Tensor) -> Tensor:
        pooled_output: Tensor = self._model(pixel_values=pixel_values).pooler_output
        return pooled_output.flatten(1)
