"""Errors that affect a whole file. A parser raises ValueError for an error that affects only one row."""


class FileParseError(Exception):
    """The file, or the remainder of it, cannot be parsed. The message names the cause and the remedy."""


class UnsupportedContentError(FileParseError):
    """The file contains no recipes or events. Inside an archive, such a file is skipped."""


class UploadRejectedError(FileParseError):
    """The whole upload is rejected, even if the cause is in one member of an archive."""
