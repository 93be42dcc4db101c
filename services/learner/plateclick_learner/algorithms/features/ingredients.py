"""The ingredient features of Yang et al., which only the `plateclick` engine uses."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from plateclick_learner.algorithms.arrays import Floats

INGREDIENT_FEATURE_COUNT = 200


def build_ingredient_features(ingredient_lists: Sequence[Sequence[str]], is_active: Sequence[bool]) -> Floats:
    """Yang et al., §3 and Eq. 1, with a column for each of the most frequent ingredients of the active recipes."""
    counts = Counter(name for names in compress(ingredient_lists, is_active) for name in names)
    frequent_names = sorted(counts, key=lambda name: (-counts[name], name))[:INGREDIENT_FEATURE_COUNT]
    columns = {name: column for column, name in enumerate(frequent_names)}
    features = np.zeros((len(ingredient_lists), len(columns)), np.float32)
    for row, names in enumerate(ingredient_lists):
        features[row, [columns[name] for name in names if name in columns]] = 1 / max(1, len(names))
    return features
