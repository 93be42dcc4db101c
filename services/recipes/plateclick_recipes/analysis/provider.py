"""Provides the current analyzer, and reloads it when the operator's taxonomy file changes."""

import logging
from pathlib import Path

from plateclick_common.errors import ConfigurationError
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.ingredients import InvalidTaxonomyError, Taxonomy

logger = logging.getLogger(__name__)


class AnalyzerProvider:
    """An invalid `foods_file` fails startup. A later invalid edit sets `reload_error`, and the analyzer is kept."""

    def __init__(self, foods_file: Path | None) -> None:
        self._foods_file = foods_file
        self.is_reloadable = foods_file is not None
        self._file_signature = self._read_file_signature()
        self.reload_error: str | None = None
        try:
            self._analyzer = RecipeAnalyzer(Taxonomy.load(foods_file))
        except InvalidTaxonomyError as error:
            raise ConfigurationError(f"PLATECLICK_FOODS_FILE is invalid: {error}") from error

    def get_analyzer(self) -> RecipeAnalyzer:
        if (file_signature := self._read_file_signature()) != self._file_signature:
            try:
                self._analyzer = RecipeAnalyzer(Taxonomy.load(self._foods_file))
                self.reload_error = None
            except InvalidTaxonomyError as error:
                self.reload_error = f"PLATECLICK_FOODS_FILE is invalid, so its last valid version is in use: {error}"
                logger.error("%s", self.reload_error)
            self._file_signature = file_signature
        return self._analyzer

    def _read_file_signature(self) -> tuple[int, int] | None:
        """Return the file's modification time and size, or None if it is not configured or not accessible."""
        if self._foods_file is None:
            return None
        try:
            file_status = self._foods_file.stat()
        except OSError:
            return None
        return file_status.st_mtime_ns, file_status.st_size
