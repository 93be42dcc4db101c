"""The inference package, on the CPU and on the accelerator if there is one."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import SiglipModel

from plateclick_embedding import inference
from plateclick_embedding.inference import siglip
from plateclick_embedding.inference.batching import BatchRunner
from plateclick_embedding.inference.preprocessing import PhotoDecodeError
from plateclick_embedding.inference.siglip import SiglipEncoder
from tests.support.models import DEVICES, create_noise_image

TEXTS = ["soup", "", "Green salad", "cake " * 100, "麻婆豆腐", "pie"]
PHOTOS = [create_noise_image(seed) for seed in range(5)]

MAX_RELATIVE_ERROR_SCRIPT = """
import torch
from plateclick_embedding.inference.int8 import Int8Linear, find_max_quantized_weight

torch.manual_seed(0)
layer = torch.nn.Linear(256, 64).requires_grad_(False)
tokens = torch.randn(2, 20, 256)
tokens[..., 7] *= 50
tokens[0, 0] *= 1000
tokens[0, 1] = 0
max_weight = find_max_quantized_weight()
quantized_layer = Int8Linear(layer, max_weight=max_weight) if max_weight else layer
print(((quantized_layer(tokens) - layer(tokens)).norm(dim=-1) / layer(tokens).norm(dim=-1)).max().item())
"""


def compute_min_cosine(actual, expected):
    return torch.cosine_similarity(torch.from_numpy(actual), torch.from_numpy(expected)).min()


@pytest.mark.parametrize("device", DEVICES)
def test_reduced_precision_vectors_match_float32_at_any_batch_size(small_siglip, device, monkeypatch):
    encoder = SiglipEncoder(small_siglip, "main", torch.device(device))
    monkeypatch.setattr(siglip, "find_max_quantized_weight", lambda: None)
    float32_encoder = SiglipEncoder(small_siglip, "main", torch.device("cpu"))
    assert float32_encoder.precision == "float32"
    for embed, inputs in ((SiglipEncoder.embed_texts, TEXTS), (SiglipEncoder.embed_photos, PHOTOS)):
        batched_vectors = embed(encoder, inputs)
        unbatched_vectors = np.concatenate([embed(encoder, [single_input]) for single_input in inputs])
        assert batched_vectors.dtype == np.float32
        assert compute_min_cosine(batched_vectors, embed(float32_encoder, inputs)) > 0.999
        assert compute_min_cosine(batched_vectors, unbatched_vectors) > 0.9999


def test_texts_are_lowercased_and_padded(small_siglip):
    token_ids = torch.tensor([[3, 1, 2] + [0] * 13])
    expected = SiglipModel.from_pretrained(small_siglip).get_text_features(token_ids).pooler_output.detach().numpy()
    actual = SiglipEncoder(small_siglip, "main", torch.device("cpu")).embed_texts(["CAB"])
    assert compute_min_cosine(actual, expected) > 0.999


@pytest.mark.parametrize("instruction_set", ["ALL", "AVX2"])
def test_int8_linear_is_accurate_on_outlier_activations_with_and_without_vnni(instruction_set):
    environment = {**os.environ, "ONEDNN_MAX_CPU_ISA": instruction_set}
    assert float(subprocess.check_output([sys.executable, "-c", MAX_RELATIVE_ERROR_SCRIPT], env=environment)) < 0.03


@pytest.mark.parametrize("device", DEVICES)
def test_truncated_photo_raises_photo_decode_error(small_siglip, device):
    with pytest.raises(PhotoDecodeError):
        SiglipEncoder(small_siglip, "main", torch.device(device)).embed_photos([PHOTOS[0], PHOTOS[1][:700]])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("run_method", ["_run_on_cpu", "_run_with_prefetch"])
def test_out_of_memory_reduces_the_batch_size_permanently(device, run_method, monkeypatch):
    monkeypatch.setattr(BatchRunner, "_run_on_cpu", getattr(BatchRunner, run_method))
    batch_sizes = []
    max_batch_size = 5

    def double_values(batch):
        batch_sizes.append(len(batch))
        if len(batch) > max_batch_size:
            raise torch.OutOfMemoryError
        return 2 * batch

    runner = BatchRunner(
        lambda numbers: [np.array([number]) for number in numbers],
        double_values,
        torch.device(device),
        cpu_batch_size=64,
    )
    assert runner(range(150)).ravel().tolist() == list(range(0, 300, 2))
    assert max(batch_sizes) == 64
    batch_sizes.clear()
    runner(range(20))
    assert max(batch_sizes) <= max_batch_size
    max_batch_size = 0
    with pytest.raises(torch.OutOfMemoryError):
        runner(range(20))


def test_package_has_python_3_12_syntax_and_imports_no_other_project_code():
    for path in Path(inference.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"), path, feature_version=(3, 12))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("plateclick"):
                assert node.module.startswith(inference.__name__), path
