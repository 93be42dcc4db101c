"""The outcome of one import, as terminal output and as the JSON lines of `--report`."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import IO

from plateclick.terminal import print_message
from plateclick_client.schemas.imports import Import, ImportOptions, ImportRow
from plateclick_client.schemas.recipes import PhotoFlag

MAX_PRINTED_DRY_RUN_ROWS = 200
MAX_PRINTED_ROWS_WHEN_NONE_ACCEPTED = 3
MAX_PRINTED_WARNINGS = 10
PHOTO_FLAG_DESCRIPTIONS = {"no_food": "seems to show no food", "placeholder": "seems to be a placeholder"}
_QUERY_PARAMETER_PATTERN = re.compile(f"`({'|'.join(ImportOptions.model_fields)})`")


@dataclass
class UploadReport:
    location: str
    job: Import
    rows: list[ImportRow] = field(default_factory=list)
    """At least the rows that have a problem, a warning or a photo."""
    photo_flags: dict[str, PhotoFlag | None] = field(default_factory=dict)
    """By recipe id."""

    @property
    def accepted_row_count(self) -> int:
        return self.job.counts.created + self.job.counts.updated + self.job.counts.unchanged

    @property
    def has_recipes(self) -> bool:
        return self.accepted_row_count > 0 and self.job.format != "history"

    @property
    def has_failures(self) -> bool:
        return self.job.status != "succeeded" or any(row.problem for row in self.rows)

    @property
    def is_small_dry_run(self) -> bool:
        """Whether this is a dry run with few enough rows to print each of them."""
        return self.job.dry_run and self.accepted_row_count <= MAX_PRINTED_DRY_RUN_ROWS

    def print_summary(self) -> None:
        job = self.job
        self._print_rows()
        if self.accepted_row_count:
            self._print_totals()
        if job.error:
            print_message(f"{self.location}: {_translate_option_names(job.error)}", "red", error=True)
        elif not job.finished_at:
            message = f"the import continues on the server. Its status is at /v1/imports/{job.id}."
            print_message(f"{self.location}: {message}", "yellow", error=True)
        if job.unused_columns:
            columns = ", ".join(f"{name} ({count:,} rows)" for name, count in job.unused_columns.items())
            self._print_warning(f"columns kept as notes: {columns}. Use --map FIELD=COLUMN to import one as a field.")
        for note in job.notes:
            self._print_warning(_translate_option_names(note))
        if recipe_count := job.counts.with_unknown_lines:
            self._print_warning(
                f"{recipe_count:,} recipes have unrecognized ingredient lines. Unless reviewed, they are withheld "
                "from users with allergens or diets. GET /v1/catalog/unknown-lines lists the lines."
            )

    def write_rows(self, file: IO[str]) -> None:
        for row in self.rows:
            fields = row.model_dump(include={"line", "id", "title", "outcome", "problem", "warning"})
            photo_flag = self.photo_flags.get(row.id or "")
            file.write(json.dumps({"file": self._get_file_path(row), **fields, "photo_flag": photo_flag}) + "\n")

    def _print_totals(self) -> None:
        counts = self.job.counts.model_dump()
        totals = [f"{counts[outcome]:,} {outcome}" for outcome in ("created", "updated", "unchanged", "rejected")]
        optional_counts = {
            "pruned": counts["pruned"],
            "skipped": counts["skipped"],
            "with a warning": counts["warnings"],
            "whose photo failed": sum(bool(row.problem) and row.outcome != "rejected" for row in self.rows),
        }
        totals += [f"{count:,} {label}" for label, count in optional_counts.items() if count]
        suffix = ". This was a dry run: nothing was changed." if self.job.dry_run else ""
        print_message(f"{self.location} ({self.job.format}): {', '.join(totals)}{suffix}")

    def _print_rows(self) -> None:
        warning_counts = Counter[str]()
        for row in self.rows if self.accepted_row_count else self.rows[:MAX_PRINTED_ROWS_WHEN_NONE_ACCEPTED]:
            prefix = self._format_row_prefix(row)
            if row.outcome == "pruned":
                print_message(f"{prefix}: {'would be pruned' if self.job.dry_run else 'pruned'}: {row.title}")
            elif self.is_small_dry_run and row.title and row.outcome != "rejected":
                print_message(f"{prefix}: would be {row.outcome}: {row.title}")
            if row.problem:
                label = "rejected" if row.outcome == "rejected" else "imported, but not its photo"
                print_message(f"{prefix}: {label}: {_translate_option_names(row.problem)}", "red", error=True)
            if row.warning:
                label = "skipped" if row.outcome == "skipped" else "warning"
                warning_counts[label] += 1
                if warning_counts[label] <= MAX_PRINTED_WARNINGS:
                    print_message(f"{prefix}: {label}: {_translate_option_names(row.warning)}", "yellow")
            if photo_flag := self.photo_flags.get(row.id or ""):
                description = PHOTO_FLAG_DESCRIPTIONS[photo_flag]
                print_message(f"{prefix}: its photo {description}, and is excluded from quizzes", "yellow")
        if omitted_count := sum(max(0, count - MAX_PRINTED_WARNINGS) for count in warning_counts.values()):
            self._print_warning(f"{omitted_count:,} more warnings and skipped files, which --report lists")

    def _print_warning(self, message: str) -> None:
        print_message(f"{self.location}: {message}", "yellow")

    def _format_row_prefix(self, row: ImportRow) -> str:
        line_text = f", line {row.line}" if row.line and row.outcome != "skipped" else ""
        id_text = f" ({row.id})" if row.id else ""
        return f"{self._get_file_path(row)}{line_text}{id_text}"

    def _get_file_path(self, row: ImportRow) -> str:
        return f"{self.location.rstrip('/')}/{row.file}" if row.file else self.location


def _translate_option_names(message: str) -> str:
    """Replace the query parameters in a server's `message` with their options, such as `dry_run` with --dry-run."""
    return _QUERY_PARAMETER_PATTERN.sub(lambda match: "--" + match[1].replace("_", "-"), message)
