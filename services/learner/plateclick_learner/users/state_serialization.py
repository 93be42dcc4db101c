"""The binary format of an engine state: a JSON line with each array's dtype and shape, followed by the arrays."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic_core import from_json, to_json

ALIGNMENT_BYTES = 8


def serialize_state(state: Any, header: bytes = b"") -> bytes:
    """Return `header` followed by `state`, a dataclass of arrays and of mappings from a row to a number."""
    arrays = [np.array(list(value.items())) if isinstance(value, Mapping) else value for value in vars(state).values()]
    layout = to_json([(array.dtype.str, array.shape) for array in arrays])
    padding = b" " * (-(len(header) + len(layout) + 1) % ALIGNMENT_BYTES)
    return b"".join([header, layout, padding, b"\n", *(np.ascontiguousarray(array).data for array in arrays)])


def deserialize_state[State](data: bytes, template: State, header_size: int = 0) -> State:
    """Return the state in `data`, which has the same class as `template`. Its arrays are read-only views."""
    offset = data.index(b"\n", header_size) + 1
    layout = from_json(data[header_size:offset])
    values: list[Any] = []
    for template_value, (dtype, shape) in zip(vars(template).values(), layout, strict=True):
        array = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape)
        is_mapping = isinstance(template_value, Mapping)
        values.append({int(row): value for row, value in array.tolist()} if is_mapping else array)
        offset += array.nbytes
    return type(template)(*values)
