"""Real architectures with small random weights, and labeled photos, for tests that run without a model hub."""

import json
import string

import numpy as np
import torch
from PIL import Image
from tokenizers import Tokenizer, models
from transformers import SiglipConfig, SiglipModel

from tests.support.samples import encode_image

ACCELERATOR = torch.accelerator.current_accelerator(check_available=True)
DEVICES = ["cpu", *([ACCELERATOR.type] if ACCELERATOR else [])]
SMALL_SIGLIP_EMBEDDING_SIZE = 64


def write_small_siglip(directory):
    transformer_config = {
        "hidden_size": SMALL_SIGLIP_EMBEDDING_SIZE,
        "intermediate_size": 128,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
    }
    vocabulary = {token: token_id for token_id, token in enumerate(["<pad>", *string.ascii_lowercase])}
    text_config = {"vocab_size": len(vocabulary), "max_position_embeddings": 16, "bos_token_id": 0, "eos_token_id": 0}
    vision_config = {"image_size": 32, "patch_size": 8}
    config = SiglipConfig(
        text_config=transformer_config | text_config, vision_config=transformer_config | vision_config
    )
    torch.manual_seed(0)
    SiglipModel(config).save_pretrained(directory)
    Tokenizer(models.BPE(vocabulary, [])).save(str(directory / "tokenizer.json"))
    (directory / "tokenizer_config.json").write_text(json.dumps({"pad_token": "<pad>"}))
    preprocessor_config = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3, "resample": 2}
    (directory / "preprocessor_config.json").write_text(json.dumps(preprocessor_config))
    return directory


def create_noise_image(seed, size=(96, 64), tint=0):
    """Return a JPEG of low-frequency color noise, with `tint` added to its RGB values."""
    colors = np.random.default_rng(seed).integers(0, 200, (4, 4, 3)) + tint
    return encode_image(Image.fromarray(colors.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC))


def write_labeled_photos(directory, class_count=4, photos_per_class=12):
    """Write a dataset of noise images whose classes differ only by a faint tint."""
    for label in range(class_count):
        class_directory = directory / f"class{label}"
        class_directory.mkdir(parents=True)
        tint = 55 * np.array([label & 1, label >> 1 & 1, label >> 2 & 1])
        for index in range(photos_per_class):
            (class_directory / f"{index:02}.jpg").write_bytes(create_noise_image([label, index], tint=tint))
    return directory
