"""An index from which a batch of events finds its recipes' rows without reading the recipes."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_index("ix_recipes_rows", "recipes", ["tenant_id", "id", "row"])
