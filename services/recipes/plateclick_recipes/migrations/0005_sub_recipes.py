"""References between recipes. Re-analysis fills the new columns of existing recipes."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("recipes", sa.Column("title_key", sa.String))
    op.add_column("recipes", sa.Column("sub_recipe_names", sa.JSON))
    op.add_column("recipes", sa.Column("sub_recipe_fields", sa.JSON))
    op.create_index("ix_recipes_title_key", "recipes", ["title_key", "tenant_id"])
    op.create_table(
        "recipe_references",
        sa.Column("tenant_id", sa.String, primary_key=True),
        sa.Column("recipe_id", sa.String, primary_key=True),
        sa.Column("name_key", sa.String, primary_key=True),
    )
    op.create_index("ix_recipe_references_name_key", "recipe_references", ["tenant_id", "name_key"])
