"""SQL queries for a catalog's active encoder and its vectors. `processing.embeddings` writes them."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select

from plateclick_common.database import CompiledStatement
from plateclick_common.errors import EncoderChangedError
from plateclick_recipes.tables import catalogs, recipes, vectors

_SELECT_ACTIVE_ENCODER = CompiledStatement(select(catalogs.c.encoder).filter_by(tenant_id=bindparam("tenant_id")))
_SELECT_ONE_UNEMBEDDED = CompiledStatement(
    select(recipes.c.tenant_id).filter_by(tenant_id=bindparam("tenant_id"), embedded_with=None).limit(1)
)


def get_active_encoder(connection: Connection, tenant_id: str) -> str:
    """Return the encoder whose vectors are served for the tenant, or the empty string if it has no vectors yet."""
    catalog = _SELECT_ACTIVE_ENCODER.fetch_first(connection, tenant_id=tenant_id)
    return str(catalog.encoder) if catalog else ""


def has_unembedded_recipes(connection: Connection, tenant_id: str) -> bool:
    """Return whether any of the tenant's recipes has not been embedded since it was created or edited."""
    return _SELECT_ONE_UNEMBEDDED.fetch_first(connection, tenant_id=tenant_id) is not None


def read_vectors(connection: Connection, tenant_id: str, encoder: str, rows: Sequence[int]) -> bytes:
    """Return the text vector and the photo vector of each of `rows`, concatenated, with zeros for a missing one.

    Raises EncoderChangedError if `encoder` is not the active encoder.
    """
    if (active_encoder := get_active_encoder(connection, tenant_id)) != encoder:
        raise EncoderChangedError(f"The catalog's active encoder is {active_encoder!r}, not encoder={encoder!r}.")
    query = select(vectors.c.row, vectors.c.text, vectors.c.photo).filter_by(tenant_id=tenant_id, encoder=encoder)
    stored_vectors = connection.execute(query.where(vectors.c.row.in_(rows))).all()
    zero_vector = bytes(len(stored_vectors[0].text)) if stored_vectors else b""
    vectors_by_row = {row: (text_vector, photo_vector) for row, text_vector, photo_vector in stored_vectors}
    return b"".join(vector or zero_vector for row in rows for vector in vectors_by_row.get(row, (None, None)))
