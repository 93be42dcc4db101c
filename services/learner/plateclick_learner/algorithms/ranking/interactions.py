"""Events as arrays, and the weights that the ranking derives from them."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plateclick_client.schemas.events import EVENT_TYPES
from plateclick_common.ueda import REPEAT_DAYS, compute_recency_weight
from plateclick_learner.algorithms.arrays import Floats, Mask, Rows

SECONDS_PER_DAY = 86_400
MIN_HISTORY_WEIGHT = 1e-3
"""An event whose weight has decayed to this magnitude is dropped."""


class EventCode(IntEnum):
    """An event type's index in EVENT_TYPES."""

    SHOWN = EVENT_TYPES.index("shown")
    VIEWED = EVENT_TYPES.index("viewed")
    COOKED = EVENT_TYPES.index("cooked")
    ORDERED = EVENT_TYPES.index("ordered")
    LIKED = EVENT_TYPES.index("liked")
    DISLIKED = EVENT_TYPES.index("disliked")


_WEIGHTS_BY_TYPE = {"shown": 0, "viewed": 0.25, "cooked": 1, "ordered": 1, "liked": 1.5, "disliked": -1.5}
"""The evidence that an event gives for its recipe, relative to one meal."""
_WEIGHTS_BY_CODE = np.array([_WEIGHTS_BY_TYPE[event_type] for event_type in EVENT_TYPES])


@dataclass(frozen=True)
class Interactions:
    """Events as parallel arrays, in any order. Equal timestamps are ordered by array index."""

    rows: Rows
    codes: NDArray[np.integer]
    """Values of EventCode."""
    timestamps: NDArray[np.float64]
    """Seconds since the epoch."""

    @classmethod
    def from_array(cls, events: NDArray[Any]) -> Interactions:
        """`events` is a structured array with the fields `row`, `kind` and `time`."""
        return cls(events["row"].astype(np.intp), events["kind"].copy(), events["time"].copy())

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_meal(self) -> Mask:
        """Whether each event is of the type `cooked` or `ordered`."""
        is_meal: Mask = (self.codes == EventCode.COOKED) | (self.codes == EventCode.ORDERED)
        return is_meal

    def filter(self, mask: Mask) -> Interactions:
        return self if mask.all() else Interactions(self.rows[mask], self.codes[mask], self.timestamps[mask])


@dataclass(frozen=True)
class SparseWeights:
    """A weight for each of some distinct recipes."""

    rows: Rows
    weights: Floats


def compute_event_weights(interactions: Interactions, pair_keys: NDArray[np.integer]) -> Floats:
    """Return each event's weight. Events with equal `pair_keys` have the same user and the same recipe.

    Only a pair's latest like or dislike counts. If it is a dislike, the pair's other events have a weight of zero.
    """
    codes = interactions.codes
    is_rating = (codes == EventCode.LIKED) | (codes == EventCode.DISLIKED)
    ratings = np.flatnonzero(is_rating)
    newest_first = ratings[np.argsort(interactions.timestamps[ratings], kind="stable")[::-1]]
    _, first_indices = np.unique(pair_keys[newest_first], return_index=True)
    latest_ratings = newest_first[first_indices]
    is_dislike = codes[latest_ratings] == EventCode.DISLIKED
    latest_dislikes = latest_ratings[is_dislike]
    disliked_keys = pair_keys[latest_dislikes]
    is_counted = ~is_rating & ~np.isin(pair_keys, disliked_keys)
    is_counted[latest_ratings] = True
    weights: Floats = _WEIGHTS_BY_CODE[codes] * is_counted
    return weights


def find_disliked_rows(interactions: Interactions) -> Rows:
    """Return the recipes whose latest rating in one user's `interactions` is a dislike."""
    if not len(interactions):
        return interactions.rows
    return interactions.rows[compute_event_weights(interactions, interactions.rows) < 0]


def compute_history_weights(interactions: Interactions, half_life: float) -> SparseWeights:
    """Return the sum of one user's decayed event weights for each recipe.

    A weight halves with every `half_life` of later event weight, not with time, so inactivity erases nothing.
    """
    newest_first = np.argsort(interactions.timestamps, kind="stable")[::-1]
    weights = compute_event_weights(interactions, interactions.rows)[newest_first]
    decayed_weights = weights * 0.5 ** ((np.abs(weights).cumsum() - np.abs(weights)) / half_life)
    is_significant = np.abs(decayed_weights) > MIN_HISTORY_WEIGHT
    return _sum_by_row(interactions.rows[newest_first[is_significant]], decayed_weights[is_significant])


def compute_recency_weights(interactions: Interactions, now: datetime) -> SparseWeights:
    """Return the sum of Ueda et al.'s Eq. 7 over each recipe's meals, by calendar days in the time zone of `now`."""
    midnights = [
        datetime.combine(now.date() - timedelta(days), time(), now.tzinfo).timestamp()
        for days in range(REPEAT_DAYS, -1, -1)
    ]
    days_ago = len(midnights) - np.searchsorted(midnights, interactions.timestamps, side="right")
    is_recent_meal = interactions.is_meal & (days_ago <= REPEAT_DAYS)
    return _sum_by_row(interactions.rows[is_recent_meal], compute_recency_weight(days_ago[is_recent_meal]))


def count_ignored_impressions(interactions: Interactions, now: datetime, half_life_days: float) -> SparseWeights:
    """Count each recipe's `shown` events since its last event of another type, with exponential decay by age."""
    timestamps = interactions.timestamps
    distinct_rows, inverse = np.unique(interactions.rows, return_inverse=True)
    is_impression = interactions.codes == EventCode.SHOWN
    last_engagement = np.full(len(distinct_rows), -np.inf)
    np.maximum.at(last_engagement, inverse[~is_impression], timestamps[~is_impression])
    is_ignored = is_impression & (timestamps > last_engagement[inverse])
    age_days = np.maximum(now.timestamp() - timestamps[is_ignored], 0) / SECONDS_PER_DAY
    return _sum_by_row(interactions.rows[is_ignored], 0.5 ** (age_days / half_life_days))


def _sum_by_row(rows: Rows, weights: Floats) -> SparseWeights:
    distinct_rows, inverse = np.unique(rows, return_inverse=True)
    return SparseWeights(distinct_rows, np.bincount(inverse, weights, len(distinct_rows)).astype(np.float32))
