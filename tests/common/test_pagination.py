import pytest
from hypothesis import given
from hypothesis import strategies as st

from plateclick_common.web.pagination import InvalidCursorError, decode_cursor, decode_offset, encode_cursor, paginate


@given(st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"])))
def test_cursor_round_trips(position):
    assert decode_cursor(encode_cursor(position)) == position


@given(st.integers(0, 30), st.integers(1, 10))
def test_pages_cover_every_row_once_and_the_last_has_no_cursor(row_count, limit):
    rows = list(range(row_count))
    pages = []
    cursor = None
    while cursor or not pages:
        offset = decode_offset(cursor)
        page, cursor = paginate(rows[offset : offset + limit + 1], limit, lambda row: row + 1)
        pages.append(page)
    assert pages == [rows[start : start + limit] for start in range(0, row_count or 1, limit)]


@pytest.mark.parametrize("cursor", ["!", *map(encode_cursor, ["-1", "x", "\0", "1" * 10])])
def test_invalid_offset_cursor_names_the_parameter(cursor):
    with pytest.raises(InvalidCursorError, match=r"^cursor: "):
        decode_offset(cursor)
