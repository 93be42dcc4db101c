"""The array types that the encoders take and return."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""One RGB image, with the shape (height, width, 3)."""

Vectors = NDArray[np.float32]
"""One embedding vector per row."""
