"""Recipes, their vectors, users and their events."""

import sqlalchemy as sa
from alembic import op

from plateclick_common.database import BinaryCollatedString

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "recipes",
        sa.Column("tenant_id", sa.String, primary_key=True),
        sa.Column("id", BinaryCollatedString, primary_key=True),
        sa.Column("row", sa.Integer, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.Column("photo", sa.String),
        sa.Column("photo_url", sa.Text),
        sa.Column("photo_pending", sa.Boolean, nullable=False),
        sa.Column("photo_error", sa.Text),
        sa.Column("photo_flag", sa.String),
        sa.Column("embedded_with", sa.String),
        sa.Column("judged_with", sa.String, nullable=False),
        sa.Column("unknown", sa.JSON(none_as_null=True)),
        sa.Column("search_text", sa.Text, nullable=False),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("facts", sa.Text, nullable=False),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.Index("ix_recipes_photo", "photo", "tenant_id"),
        sa.Index("ix_recipes_changes", "tenant_id", "revision"),
        sa.Index("ix_recipes_to_embed", "embedded_with", "tenant_id"),
        sa.Index("ix_recipes_to_fetch", "photo_pending", "tenant_id"),
        sa.Index("ix_recipes_to_judge", "judged_with", "tenant_id"),
    )
    op.create_table(
        "catalogs",
        sa.Column("tenant_id", sa.String, primary_key=True),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("encoder", sa.String, nullable=False),
    )
    op.create_table(
        "recipe_vectors",
        sa.Column("tenant_id", sa.String, primary_key=True),
        sa.Column("encoder", sa.String, primary_key=True),
        sa.Column("row", sa.Integer, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("has_photo", sa.Boolean, nullable=False),
        sa.Column("text", sa.LargeBinary, nullable=False),
        sa.Column("photo", sa.LargeBinary),
    )
    op.create_table(
        "stalls",
        sa.Column("chore", sa.String, primary_key=True),
        sa.Column("problem", sa.Text, nullable=False),
        sa.Column("may_pass", sa.Boolean, nullable=False),
        sa.Column("since", sa.DateTime, nullable=False),
        sa.Column("last_seen", sa.DateTime, nullable=False),
    )
    op.create_table(
        "users",
        sa.Column("tenant_id", sa.String, primary_key=True),
        sa.Column("id", BinaryCollatedString, primary_key=True),
        sa.Column("incarnation", sa.String, nullable=False, index=True),
        sa.Column("choices", sa.JSON, nullable=False),
        sa.Column("event_count", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "events",
        sa.Column("incarnation", sa.String, primary_key=True),
        sa.Column("id", BinaryCollatedString, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("recipe_id", sa.String, nullable=False),
        sa.Column("row", sa.Integer, nullable=False),
        sa.Column("kind", sa.SmallInteger, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
