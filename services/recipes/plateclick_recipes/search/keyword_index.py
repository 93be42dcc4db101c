"""An inverted index that is built lazily, one keyword at a time.

The first search for a keyword scans the whole catalog. Later searches scan only the recipes that have changed since.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from plateclick_common import revisions
from plateclick_common.database import Database
from plateclick_recipes.catalog.repository import IS_ACTIVE, build_keyword_conditions
from plateclick_recipes.tables import recipes

type RowArray = NDArray[np.int32]
"""Catalog rows, sorted and unique."""

CACHE_SIZE_BYTES = 32 * 2**20
CACHE_ENTRY_OVERHEAD_BYTES = 1_000
_NO_ROWS = np.zeros(0, np.int32)


class KeywordMatches(NamedTuple):
    rows: RowArray = _NO_ROWS
    """The recipes that match anywhere in their search text."""
    title_rows: RowArray = _NO_ROWS
    """The subset of `rows` that matches in the title."""


class _PostingList(NamedTuple):
    """The matches of one keyword, as of a catalog revision."""

    revision: int = 0
    matches: KeywordMatches = KeywordMatches()

    def estimate_size_bytes(self) -> int:
        return CACHE_ENTRY_OVERHEAD_BYTES + sum(rows.nbytes for rows in self.matches)


class KeywordIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._postings: LRUCache[tuple[str, str], _PostingList] = LRUCache(
            CACHE_SIZE_BYTES, getsizeof=_PostingList.estimate_size_bytes
        )

    async def find_matches(self, tenant_id: str, query_variants: Sequence[Sequence[str]]) -> KeywordMatches:
        """Return the recipes that contain every keyword of any of `query_variants`, as a whole word or its plural."""
        revision_state = await self._database.read_batched(
            revisions.read_revisions_per_user, (tenant_id, revisions.CATALOG_COUNTER)
        )
        matches = KeywordMatches()
        for keywords in query_variants:
            variant_matches = await self._match_all_keywords(tenant_id, keywords, revision_state.version.catalog)
            matches = KeywordMatches._make(map(_unite_rows, matches, variant_matches, strict=True))
        return matches

    async def _match_all_keywords(self, tenant_id: str, keywords: Sequence[str], revision: int) -> KeywordMatches:
        matches = None
        # Cached keywords come first: once the intersection is empty, no further keyword needs a catalog scan.
        for keyword in sorted(dict.fromkeys(keywords), key=lambda keyword: (tenant_id, keyword) not in self._postings):
            keyword_matches = await self._match_keyword(tenant_id, keyword, revision)
            if matches is None:
                matches = keyword_matches
            else:
                matches = KeywordMatches._make(map(_intersect_rows, matches, keyword_matches, strict=True))
            if not len(matches.rows):
                break
        return matches or KeywordMatches()

    async def _match_keyword(self, tenant_id: str, keyword: str, revision: int) -> KeywordMatches:
        """Return the matches of `keyword` as of `revision` or later."""
        postings = self._postings.get((tenant_id, keyword), _PostingList())
        if postings.revision < revision:
            postings = await self._database.read(_update_posting_list, tenant_id, keyword, postings)
            self._postings[tenant_id, keyword] = postings
        return postings.matches


def _update_posting_list(connection: Connection, tenant_id: str, keyword: str, postings: _PostingList) -> _PostingList:
    """Return a copy of `postings` that reflects the recipes that have changed since its revision."""
    changes_query = select(recipes.c.row).filter_by(tenant_id=tenant_id).where(recipes.c.revision > postings.revision)
    candidates_query = changes_query.add_columns(recipes.c.search_text).where(
        IS_ACTIVE, *build_keyword_conditions([keyword])
    )
    # The lookbehind follows the keyword so that the pattern has a literal prefix, which is 13 times as fast to find.
    pattern = re.compile(rf"{re.escape(keyword)}(?<![a-z].{{{len(keyword)}}})(?:e?s)?(?![a-z])")
    rows = []
    title_rows = []
    for row, search_text in connection.execute(candidates_query):
        if match := pattern.search(search_text):
            rows.append(row)
            if "\n" not in search_text[: match.start()]:  # the title is the first line
                title_rows.append(row)
    changed_rows = np.array(connection.scalars(changes_query).all() if len(postings.matches.rows) else [], np.int32)
    matches = KeywordMatches._make(
        _unite_rows(_subtract_rows(cached_rows, changed_rows), np.array(new_rows, np.int32))
        for cached_rows, new_rows in zip(postings.matches, (rows, title_rows), strict=True)
    )
    return _PostingList(revisions.read_revisions(connection, tenant_id).version.catalog, matches)


# np.intersect1d and np.union1d deduplicate their inputs. For 30,000 rows, they take 7 ms and these take 0.3 to 0.6 ms.
def _intersect_rows(rows: RowArray, other_rows: RowArray) -> RowArray:
    return rows[np.isin(rows, other_rows, kind="table")]


def _subtract_rows(rows: RowArray, other_rows: RowArray) -> RowArray:
    return rows[np.isin(rows, other_rows, kind="table", invert=True)]


def _unite_rows(rows: RowArray, other_rows: RowArray) -> RowArray:
    return np.sort(np.concatenate([rows, _subtract_rows(other_rows, rows)]))
