"""The SQL tables of the recipes service.

SQL names must not change. Where a column has a `key`, Python code refers to the column by that key.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    String,
    Table,
    Text,
    text,
)

from plateclick_common.database import BinaryCollatedString, UtcDateTime

metadata = MetaData()
_STATUS_COLUMNS = "embedded_with", "analyzer_version", "photo_pending", "photo", "photo_flag", "deleted"
"""`deleted` is last because SQLite would otherwise choose this index to find active recipes by id."""
_HAS_UNKNOWN_WORDS = text("unknown IS NOT NULL")

recipes = Table(
    "recipes",
    metadata,
    Column("tenant_id", String, primary_key=True),
    Column("id", BinaryCollatedString, primary_key=True),
    Column("row", Integer, nullable=False),  # the recipe's permanent index in its tenant's catalog
    Column("revision", BigInteger, nullable=False),
    Column("deleted", Boolean, nullable=False),
    Column("photo", String),  # the photo's SHA-256 digest
    Column("photo_url", Text),
    Column("photo_pending", Boolean, nullable=False),  # whether photo_url has yet to be downloaded
    Column("photo_error", Text),
    Column("photo_flag", String),
    Column("embedded_with", String),  # the encoder of its vectors; null while an embedding is pending
    Column("judged_with", String, key="analyzer_version", nullable=False),  # it derived the next four columns
    Column("unknown", JSON(none_as_null=True), key="unknown_words"),  # each with its ingredient line
    Column("search_text", Text, nullable=False),
    Column("description", Text, key="embedding_text", nullable=False),
    Column("facts", Text, key="attributes_json", nullable=False),  # RecipeAttributes, sent to the learner unparsed
    Column("fields", JSON, nullable=False),  # RecipeFields, without default values
    Column("title_key", String),  # the title, normalized for matching references
    Column("sub_recipe_names", JSON(none_as_null=True)),  # the ids or titles that it refers to
    Column("sub_recipe_fields", JSON(none_as_null=True)),  # copies of those recipes' fields, including nested ones
    Index("ix_recipes_title_key", "title_key", "tenant_id"),
    Index("ix_recipes_rows", "tenant_id", "id", "row"),
    Index("ix_recipes_photo", "photo", "tenant_id"),
    Index("ix_recipes_changes", "tenant_id", "revision"),
    Index("ix_recipes_to_embed", "embedded_with", "tenant_id"),
    Index("ix_recipes_to_fetch", "photo_pending", "tenant_id"),
    Index("ix_recipes_to_judge", "analyzer_version", "tenant_id"),
    Index("ix_recipes_counted", "tenant_id", *_STATUS_COLUMNS),
    Index(
        "ix_recipes_unknown",
        "tenant_id",
        "deleted",
        sqlite_where=_HAS_UNKNOWN_WORDS,
        postgresql_where=_HAS_UNKNOWN_WORDS,
    ),
)

recipe_references = Table(
    "recipe_references",
    metadata,
    Column("tenant_id", String, primary_key=True),
    Column("recipe_id", String, primary_key=True),
    Column("name_key", String, primary_key=True),  # a name in the recipe's sub_recipe_fields, normalized
    Index("ix_recipe_references_name_key", "tenant_id", "name_key"),
)

catalogs = Table(
    "catalogs",
    metadata,
    Column("tenant_id", String, primary_key=True),
    Column("size", Integer, nullable=False),  # the number of rows, including tombstones
    Column("encoder", String, nullable=False),  # the active encoder; empty until there are vectors
)

vectors = Table(
    "recipe_vectors",
    metadata,
    Column("tenant_id", String, primary_key=True),
    Column("encoder", String, primary_key=True),
    Column("row", Integer, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("has_photo", Boolean, nullable=False),
    Column("text", LargeBinary, nullable=False),
    Column("photo", LargeBinary),
)

task_failures = Table(
    "stalls",
    metadata,
    Column("chore", String, key="task_name", primary_key=True),
    Column("problem", Text, key="message", nullable=False),
    Column("may_pass", Boolean, key="is_transient", nullable=False),
    Column("since", UtcDateTime, key="started_at", nullable=False),
    Column("last_seen", UtcDateTime, nullable=False),
)

users = Table(
    "users",
    metadata,
    Column("tenant_id", String, primary_key=True),
    Column("id", BinaryCollatedString, primary_key=True),
    Column("incarnation", String, nullable=False, index=True),
    Column("choices", JSON, key="settings", nullable=False),  # the fields of StoredUserSettings that have been set
    Column("event_count", Integer, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("incarnation", String, primary_key=True),
    Column("id", BinaryCollatedString, primary_key=True),
    Column("revision", BigInteger, nullable=False),  # the user's revision when the event was stored
    Column("recipe_id", String, nullable=False),
    Column("row", Integer, nullable=False),
    Column("kind", SmallInteger, nullable=False),  # an index into EVENT_TYPES
    Column("time", Double, nullable=False),  # seconds since the epoch
    sqlite_with_rowid=False,
)

imports = Table(
    "imports",
    metadata,
    Column("id", String, primary_key=True),  # the id of the import's job
    Column("options", JSON, nullable=False),
    Column("upload", String, nullable=False),  # the prefix of the file's keys in the object store
    Column("parts", Integer, nullable=False),
    Column("entries_done", Integer, nullable=False),  # the offset at which an interrupted import resumes
    Column("summary", JSON, nullable=False),
)

import_rows = Table(
    "import_rows",
    metadata,
    Column("import_id", String, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("file", Text),
    Column("line", Integer),
    Column("id", String),
    Column("title", Text),
    Column("outcome", String, nullable=False),
    Column("problem", Text),
    Column("warning", Text),
    Column("has_photo", Boolean),
    Column("photo_path", Text),
    Column("photo_url", Text),
    Index("ix_import_rows_id", "import_id", "id"),
    sqlite_with_rowid=False,
)
