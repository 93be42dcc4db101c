"""Character encoding detection."""

from functools import partial
from typing import IO

import chardet

CANDIDATE_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be",
    "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257",
    "cp874", "cp932", "cp949", "gb18030", "big5",
)  # fmt: skip
"""Unicode and the Windows code pages. With all of chardet's encodings, Windows-1252 is often taken for a rare one."""
BLOCK_BYTES = 2**12
SAMPLE_BYTES = 2**16


def detect_encoding(file: IO[bytes]) -> str:
    """Return the name of the encoding of `file`. Binary data is reported as UTF-8, for format detection to reject."""
    result = chardet.detect(_read_sample(file), include_encodings=CANDIDATE_ENCODINGS, no_match_encoding="utf-8")
    return result["encoding"] or "utf-8"


def _read_sample(file: IO[bytes]) -> bytes:
    """Read from the first block with a non-ASCII byte, which may be far into a large file, or else from the start."""
    file.seek(0)
    blocks = iter(partial(file.read, BLOCK_BYTES), b"")
    file.seek(BLOCK_BYTES * next((index for index, block in enumerate(blocks) if not block.isascii()), 0))
    return file.read(SAMPLE_BYTES)
