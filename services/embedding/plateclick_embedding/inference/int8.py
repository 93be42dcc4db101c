"""Transformer layers whose matrix products run in 8-bit integers on x86, through the oneDNN library in torch.

Two techniques keep them accurate without calibration data. Each token has its own scale, so a vector never depends on
its batch. A Hadamard rotation distributes the few outlier activations over their block before quantization, and the
weights are rotated to match (QuaRot; Ashkboos et al., 2024).
"""

from collections.abc import Callable
from typing import Any

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

ROTATION_BLOCK_SIZE = 16
ROTATION_MATRIX: Tensor = torch.from_numpy(hadamard(ROTATION_BLOCK_SIZE)).float() / ROTATION_BLOCK_SIZE**0.5
ZERO_POINT = 128
MAX_INT8 = 127
MAX_INT7 = 63


def find_max_quantized_weight() -> int | None:
    """Return the largest integer weight that this CPU multiplies exactly, or None if it has no fast int8 kernels."""
    if not (torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")):
        return None
    # Without VNNI, pairs of products are summed in 16 bits, which 2 × 255 × 127 overflows.
    weights = _PackedWeights(torch.full((64, 64), MAX_INT8, dtype=torch.int8), torch.ones(64))
    products = weights.matmul(torch.full((64, 64), ZERO_POINT + MAX_INT8, dtype=torch.uint8))
    return MAX_INT8 if products.eq(64 * MAX_INT8 * MAX_INT8).all() else MAX_INT7


class _PackedWeights:
    """An int8 weight matrix in oneDNN's layout, with one scale for each output feature."""

    def __init__(self, quantized_weights: Tensor, scales: Tensor) -> None:
        self._packed = torch.ops.onednn.qlinear_prepack(quantized_weights, None)
        self._scales = scales
        self._zero_points = torch.zeros(len(scales), dtype=torch.long)

    def matmul(self, activations: Tensor) -> Tensor:
        """Multiply uint8 `activations`, in which ZERO_POINT represents 0, by the weights. The result is float32."""
        weights = (self._packed, self._scales, self._zero_points)
        products: Tensor = torch.ops.onednn.qlinear_pointwise(
            activations, 1.0, ZERO_POINT, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return products


class Int8Linear:
    """Computes the concatenated outputs of `layers`, which share an input, with weights of at most `max_weight`."""

    def __init__(self, *layers: nn.Linear, max_weight: int) -> None:
        weights = _rotate_blocks(torch.cat([layer.weight.detach() for layer in layers]))
        scales = _compute_scales(weights, max_weight)
        self._weights = _PackedWeights(weights.div_(scales).round_().to(torch.int8), scales.flatten())
        self._bias = torch.cat([layer.bias.detach() for layer in layers])

    def __call__(self, tokens: Tensor) -> Tensor:
        rows = _rotate_blocks(tokens)
        scales = _compute_scales(rows, MAX_INT8)
        products = self._weights.matmul(rows.div_(scales).add_(ZERO_POINT + 0.5).to(torch.uint8))  # the cast truncates
        return torch.addcmul(self._bias, products, scales, out=products).view(*tokens.shape[:-1], -1)


class Int8EncoderLayer(nn.Module):
    """Replaces transformers' SiglipEncoderLayer. SigLIP masks no tokens, so the attention mask is ignored."""

    def __init__(self, layer: Any, max_weight: int) -> None:
        super().__init__()
        attention = layer.self_attn
        self._head_count = attention.num_heads
        self._attention_norm = layer.layer_norm1
        self._qkv_projection = Int8Linear(attention.q_proj, attention.k_proj, attention.v_proj, max_weight=max_weight)
        self._output_projection = Int8Linear(attention.out_proj, max_weight=max_weight)
        self._mlp_norm = layer.layer_norm2
        self._fc1 = Int8Linear(layer.mlp.fc1, max_weight=max_weight)
        self._activation: Callable[[Tensor], Tensor] = layer.mlp.activation_fn
        self._fc2 = Int8Linear(layer.mlp.fc2, max_weight=max_weight)

    def forward(self, tokens: Tensor, *_: object, **__: object) -> Tensor:
        qkv = self._qkv_projection(self._attention_norm(tokens))
        queries, keys, values = qkv.unflatten(-1, (3, self._head_count, -1)).permute(2, 0, 3, 1, 4)
        attention_output = scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)
        tokens = self._output_projection(attention_output).add_(tokens)
        return self._fc2(self._activation(self._fc1(self._mlp_norm(tokens)))).add_(tokens)


def _rotate_blocks(rows: Tensor) -> Tensor:
    blocks = torch.unflatten(rows, -1, (-1, ROTATION_BLOCK_SIZE))
    return (blocks @ ROTATION_MATRIX).view(-1, rows.shape[-1])


def _compute_scales(rows: Tensor, max_integer: int) -> Tensor:
    """Return the scale of each row that maps its largest magnitude to `max_integer`."""
    max_magnitudes = torch.maximum(rows.amax(1, keepdim=True), rows.amin(1, keepdim=True).neg_())
    return max_magnitudes.clamp_min_(1e-12).div_(max_integer)
