import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from plateclick_common.vectors import MIN_NORM, l2_normalize


@given(arrays(np.float32, (4, 3), elements=st.floats(-100, 100, width=32)))
def test_normalized_vectors_keep_their_direction_or_become_zero(vectors):
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    normalized = l2_normalize(vectors)
    assert normalized.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(normalized, axis=1), norms[:, 0] > MIN_NORM, atol=1e-5)
    np.testing.assert_allclose(normalized * norms, vectors, atol=2 * MIN_NORM)
