"""Quizzes and learned models."""

import sqlalchemy as sa
from alembic import op

from plateclick_common.database import AutoIncrementInteger

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "quizzes",
        sa.Column("number", AutoIncrementInteger, primary_key=True),
        sa.Column("id", sa.String, nullable=False, unique=True),
        sa.Column("tenant_id", sa.String, nullable=False),
        sa.Column("user_id", sa.String, nullable=False),
        sa.Column("incarnation", sa.String, nullable=False, index=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("engine", sa.String, nullable=False),
        sa.Column("rounds", sa.JSON, nullable=False),
        sa.Column("answered", sa.Integer, nullable=False),
        sa.Column("total_rounds", sa.Integer, nullable=False),
        sa.Column("seed", sa.BigInteger, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Index("ix_quizzes_user", "tenant_id", "user_id"),
        sa.Index("ix_quizzes_latest", "tenant_id", "number"),
    )
    op.create_table(
        "learned_models",
        sa.Column("tenant_id", sa.String, primary_key=True),
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("arrays", sa.LargeBinary, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
