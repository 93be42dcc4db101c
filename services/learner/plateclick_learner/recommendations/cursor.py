"""Pagination of a ranked list whose order may change between pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from plateclick_common.database import utc_now
from plateclick_common.web.pagination import InvalidCursorError, decode_cursor, paginate
from plateclick_learner.algorithms.arrays import Floats, Mask, select_top_k
from plateclick_learner.algorithms.ranking.diversity import rerank_for_diversity

MAX_CURSOR_ROWS = 400
MAX_TIMESTAMP = 2**32


class RankedPage(NamedTuple):
    rows: list[int]
    scores: list[float]
    next_cursor: str | None


@dataclass(frozen=True)
class FeedCursor:
    """Lists the first MAX_CURSOR_ROWS rows that were served, so that a change of order repeats or skips none."""

    started_at: datetime
    """When the first page was requested."""
    served_rows: tuple[int, ...] = ()
    offset: int = 0
    """The number of rows that were served after `served_rows`."""

    @classmethod
    def from_string(cls, cursor: str | None) -> FeedCursor:
        if not cursor:
            return cls(utc_now())
        try:
            timestamp, offset, *served_rows = decode_cursor(cursor).split(",")
            if not 0 < float(timestamp) < MAX_TIMESTAMP or len(served_rows) > MAX_CURSOR_ROWS:
                raise InvalidCursorError
            return cls(datetime.fromtimestamp(float(timestamp), UTC), tuple(map(int, served_rows)), abs(int(offset)))
        except ValueError as error:
            raise InvalidCursorError from error

    def select_page(
        self, scores: Floats, allowed_mask: Mask, limit: int, diversity_features: Floats | None = None
    ) -> RankedPage:
        """Return the next `limit` allowed rows by score, reranked for diversity if `diversity_features` is given."""
        candidates = np.flatnonzero(allowed_mask)
        served_rows = set(self.served_rows)
        count = min(len(candidates), len(served_rows) + self.offset + limit + 1)
        if diversity_features is None or not count:
            top_rows = select_top_k(scores, candidates, count)
            ranked_rows, ranked_scores = top_rows.tolist(), scores[top_rows].tolist()
        else:
            ranked_rows, ranked_scores = rerank_for_diversity(scores, diversity_features, candidates, count)
        scores_by_row = dict(zip(ranked_rows, ranked_scores, strict=True))
        remaining_rows = [row for row in ranked_rows if row not in served_rows][self.offset :]
        rows, next_cursor = paginate(remaining_rows, limit, lambda _: self._format_position(remaining_rows[:limit]))
        return RankedPage(rows, [scores_by_row[row] for row in rows], next_cursor)

    def _format_position(self, page_rows: Sequence[int]) -> str:
        """Return the position after `page_rows`, in the format that `from_string` parses."""
        served_rows = (*self.served_rows, *page_rows)
        offset = self.offset + max(0, len(served_rows) - MAX_CURSOR_ROWS)
        return ",".join(map(str, (self.started_at.timestamp(), offset, *served_rows[:MAX_CURSOR_ROWS])))
