"""The query that samples embedded recipes for the catalog map."""

from sqlalchemy import Connection, select

from plateclick_recipes.catalog.vectors import get_active_encoder
from plateclick_recipes.catalog_map.renderer import MAX_RECIPES, MapRecipe
from plateclick_recipes.tables import recipes, vectors

MIN_PHOTO_RECIPES = MAX_RECIPES // 2
"""If this many recipes have photos, only those are sampled."""


def sample_recipes(connection: Connection, tenant_id: str) -> list[tuple[MapRecipe, str | None]]:
    """Return up to MAX_RECIPES embedded recipes, evenly spaced in id order, each with its photo's hash."""
    encoder = get_active_encoder(connection, tenant_id)
    join_condition = (
        (vectors.c.tenant_id == tenant_id) & (vectors.c.encoder == encoder) & (vectors.c.row == recipes.c.row)
    )
    id_query = (
        select(recipes.c.id, vectors.c.has_photo)
        .select_from(recipes.join(vectors, join_condition))
        .where(recipes.c.tenant_id == tenant_id)
        .order_by(recipes.c.id)
    )
    rows = connection.execute(id_query.where(~recipes.c.deleted)).all()
    photo_rows = [row for row in rows if row.has_photo]
    candidates = photo_rows if len(photo_rows) >= MIN_PHOTO_RECIPES else rows
    if not candidates:
        return []
    recipe_ids = [candidates[index * len(candidates) // MAX_RECIPES].id for index in range(MAX_RECIPES)]
    sample_query = id_query.where(recipes.c.id.in_(recipe_ids)).add_columns(
        recipes.c.fields, recipes.c.photo, vectors.c.text, vectors.c.photo.label("photo_vector")
    )
    return [
        (MapRecipe(row.id, row.fields["title"], row.text, row.photo_vector), row.photo if row.has_photo else None)
        for row in connection.execute(sample_query)
    ]
