"""SigLIP 2 (Tschannen et al., 2025), or another fixed-resolution SigLIP checkpoint, optimized for the device."""

import json
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import PreTrainedConfig, SiglipConfig, SiglipModel
from transformers import logging as transformers_logging
from transformers.utils.hub import cached_file

from plateclick_embedding.inference.batching import BatchRunner
from plateclick_embedding.inference.food_classifier import FoodClassifier
from plateclick_embedding.inference.int8 import Int8EncoderLayer, find_max_quantized_weight
from plateclick_embedding.inference.preprocessing import preprocess_photos
from plateclick_embedding.inference.types import Vectors


def silence_transformers() -> None:
    """Turn off transformers' warnings and progress bars."""
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()


def is_siglip(model: str, revision: str) -> bool:
    config, _ = PreTrainedConfig.get_config_dict(model, revision=revision)
    return bool(config.get("model_type") == SiglipConfig.model_type)


class SiglipEncoder:
    """Embeds photos and texts with `model`, a name on the Hugging Face Hub or a directory, at `revision`."""

    def __init__(self, model: str, revision: str, device: torch.device) -> None:
        def get_path(filename: str) -> str:
            return str(cached_file(model, filename, revision=revision))

        def read_json(filename: str) -> Any:
            return json.loads(Path(get_path(filename)).read_bytes())

        silence_transformers()
        model_type = read_json("config.json").get("model_type")
        if model_type != SiglipConfig.model_type:
            raise ValueError(f"model_type is {model_type!r}, but only SigLIP models can be served")
        self.device = device
        self._model: Any = SiglipModel.from_pretrained(
            model, revision=revision, use_safetensors=True, dtype=torch.float32
        )
        self.precision = self._reduce_precision()
        config: Any = self._model.config
        self.embedding_size: int = config.vision_config.hidden_size

        # transformers' processor computes the same inputs, but takes seconds longer to load and is not thread-safe.
        sequence_length = config.text_config.max_position_embeddings
        pad_token = read_json("tokenizer_config.json")["pad_token"]
        self._tokenizer = Tokenizer.from_file(get_path("tokenizer.json"))
        self._tokenizer.enable_truncation(sequence_length)
        self._tokenizer.enable_padding(length=sequence_length, pad_id=self._tokenizer.token_to_id(pad_token))
        self._text_runner = BatchRunner(self._tokenize_texts, self._run_text_model, device, cpu_batch_size=4)

        image_config = read_json("preprocessor_config.json")
        self._pixel_mean = 255 * torch.tensor(image_config["image_mean"], device=device)
        self._pixel_std = 255 * torch.tensor(image_config["image_std"], device=device)
        side = config.vision_config.image_size
        preprocess = partial(preprocess_photos, side_pixels=side, resample=Image.Resampling(image_config["resample"]))
        self._photo_runner = BatchRunner(preprocess, self._run_vision_model, device, cpu_batch_size=1)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        return self._text_runner(texts)

    def embed_photos(self, photos: Sequence[bytes]) -> Vectors:
        return self._photo_runner(photos)

    def embed_and_classify_photos(self, photos: Sequence[bytes]) -> tuple[Vectors, list[bool]]:
        vectors = self.embed_photos(photos)
        return vectors, self._food_classifier.classify(vectors)

    @cached_property
    def _food_classifier(self) -> FoodClassifier:
        return FoodClassifier(self.embed_texts)

    def _reduce_precision(self) -> str:
        """Convert the model to the fastest number format that the device supports, and return the format's name."""
        if self.device.type != "cpu":
            self._model.to(self.device, torch.float16)
            return "float16"
        max_weight = find_max_quantized_weight()
        if max_weight is None:
            return "float32"
        for encoder in (self._model.text_model.encoder, self._model.vision_model.encoder):
            encoder.layers = nn.ModuleList(Int8EncoderLayer(layer, max_weight) for layer in encoder.layers)
        return "int8"

    def _tokenize_texts(self, texts: Sequence[str]) -> list[NDArray[np.int64]]:
        # The text model was trained on lowercase text padded to full length, and it pools the last position even if
        # that is padding.
        return [np.array(self._tokenizer.encode(text.lower()).ids, np.int64) for text in texts]

    def _run_text_model(self, token_ids: Tensor) -> Tensor:
        vectors: Tensor = self._model.text_model(token_ids).pooler_output
        return vectors

    def _run_vision_model(self, pixels: Tensor) -> Tensor:
        pixel_values = ((pixels - self._pixel_mean) / self._pixel_std).permute(0, 3, 1, 2)
        vectors: Tensor = self._model.vision_model(pixel_values).pooler_output
        return vectors
