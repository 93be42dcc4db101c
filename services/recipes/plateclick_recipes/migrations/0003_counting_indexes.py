"""Indexes from which a catalog is counted without reading its recipes."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    counted = ["tenant_id", "embedded_with", "judged_with", "photo_pending", "photo", "photo_flag", "deleted"]
    op.create_index("ix_recipes_counted", "recipes", counted)
    has_unknown = sa.text("unknown IS NOT NULL")
    op.create_index(
        "ix_recipes_unknown",
        "recipes",
        ["tenant_id", "deleted"],
        sqlite_where=has_unknown,
        postgresql_where=has_unknown,
    )
