"""The learner's SQL tables."""

from sqlalchemy import JSON, BigInteger, Column, Index, Integer, LargeBinary, MetaData, String, Table

from plateclick_common.database import AutoIncrementInteger, UtcDateTime

metadata = MetaData()

quizzes = Table(
    "quizzes",
    metadata,
    Column("number", AutoIncrementInteger, primary_key=True),  # the order of creation
    Column("id", String, nullable=False, unique=True),
    Column("tenant_id", String, nullable=False),
    Column("user_id", String, nullable=False),
    Column("incarnation", String, nullable=False, index=True),
    Column("version", Integer, nullable=False),  # incremented by every update, for optimistic locking
    Column("engine", String, nullable=False),
    Column("rounds", JSON, nullable=False),  # every question shown, with its answer
    Column("answered", Integer, nullable=False),
    Column("total_rounds", Integer, nullable=False),
    Column("seed", BigInteger, nullable=False),
    Column("options", JSON, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
    Index("ix_quizzes_user", "tenant_id", "user_id"),
    Index("ix_quizzes_latest", "tenant_id", "number"),
)

learned_models = Table(
    "learned_models",
    metadata,
    Column("tenant_id", String, primary_key=True),
    Column("kind", String, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("arrays", LargeBinary, nullable=False),  # NumPy's .npz, without pickle
    Column("created_at", UtcDateTime, nullable=False),
)
