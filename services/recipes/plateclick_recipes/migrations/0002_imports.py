"""Imports and their reports."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "imports",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("upload", sa.String, nullable=False),
        sa.Column("parts", sa.Integer, nullable=False),
        sa.Column("entries_done", sa.Integer, nullable=False),
        sa.Column("summary", sa.JSON, nullable=False),
    )
    op.create_table(
        "import_rows",
        sa.Column("import_id", sa.String, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("file", sa.Text),
        sa.Column("line", sa.Integer),
        sa.Column("id", sa.String),
        sa.Column("title", sa.Text),
        sa.Column("outcome", sa.String, nullable=False),
        sa.Column("problem", sa.Text),
        sa.Column("warning", sa.Text),
        sa.Column("has_photo", sa.Boolean),
        sa.Column("photo_path", sa.Text),
        sa.Column("photo_url", sa.Text),
        sa.Index("ix_import_rows_id", "import_id", "id"),
        sqlite_with_rowid=False,
    )
