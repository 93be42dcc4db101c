"""Stores recipe embeddings and flags unusable photos.

A new encoder's vectors are stored beside those of the active encoder, and replace them atomically once all exist.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select, update

from plateclick_client.schemas.recipes import PhotoFlag
from plateclick_common import revisions
from plateclick_common.database import bulk_insert
from plateclick_recipes.catalog.records import RecipeRecord
from plateclick_recipes.catalog.repository import apply_updates
from plateclick_recipes.catalog.vectors import get_active_encoder
from plateclick_recipes.ingredients import tokenize
from plateclick_recipes.processing.pending import find_pending_embeddings
from plateclick_recipes.tables import catalogs, recipes, vectors

UNREADABLE_PHOTO_MESSAGE = "The photo's file on the server is missing or damaged. Upload the photo again."
MIN_PLACEHOLDER_RECIPE_COUNT = 5
"""A photo that this many recipes use is a placeholder, unless their titles share a word, as a pizza's sizes do."""
PLACEHOLDER_TITLE_SAMPLE_SIZE = 100


class RecipeEmbedding(NamedTuple):
    record: RecipeRecord
    """The record that the vectors were computed from."""
    text_vector: bytes
    photo_vector: bytes | None = None
    """None if the recipe has no photo, or if its photo could not be read."""
    photo_shows_food: bool = True


def save_embeddings(
    connection: Connection, tenant_id: str, encoder: str, embeddings: Mapping[str, RecipeEmbedding]
) -> None:
    """Store `embeddings`, by recipe id. A recipe whose text or photo has changed since it was read stays pending."""
    revisions.lock_revisions(connection, tenant_id, revisions.CATALOG_COUNTER)
    digests = {embedding.record.photo for embedding in embeddings.values() if embedding.record.photo}
    placeholders = _find_placeholder_photos(connection, tenant_id, digests) if digests else set()

    def mark_embedded(record: RecipeRecord | None) -> RecipeRecord | None:
        if record is None:
            return None
        embedding = embeddings[record.id]
        if (record.embedding_text, record.photo) != (embedding.record.embedding_text, embedding.record.photo):
            return None
        is_photo_unreadable = record.photo and not embedding.photo_vector
        return replace(
            record,
            embedded_with=encoder,
            photo_error=UNREADABLE_PHOTO_MESSAGE if is_photo_unreadable else record.photo_error,
            photo_flag=_select_photo_flag(embedding, placeholders),
        )

    if results := apply_updates(connection, tenant_id, dict.fromkeys(embeddings, mark_embedded)):
        current_embeddings = [embeddings[record.id]._replace(record=record) for _, record in results.values()]
        _write_vectors(connection, tenant_id, encoder, current_embeddings)
    if placeholders:
        _invalidate_unflagged_embeddings(connection, tenant_id, placeholders)
    _activate_encoder_if_complete(connection, tenant_id, encoder)


def _select_photo_flag(embedding: RecipeEmbedding, placeholders: Collection[str]) -> PhotoFlag | None:
    if embedding.record.photo in placeholders:
        return "placeholder"
    return None if embedding.photo_shows_food else "no_food"


def _write_vectors(connection: Connection, tenant_id: str, encoder: str, embeddings: Sequence[RecipeEmbedding]) -> None:
    """Replace the stored vectors of `embeddings`. The vector of a flagged photo is not stored."""
    revision = revisions.read_revisions(connection, tenant_id).version.catalog
    column_values = []
    for embedding in embeddings:
        photo_vector = None if embedding.record.photo_flag else embedding.photo_vector
        column_values.append(
            {
                "tenant_id": tenant_id,
                "encoder": encoder,
                "row": embedding.record.row,
                "revision": revision,
                "text": embedding.text_vector,
                "photo": photo_vector,
                "has_photo": photo_vector is not None,
            }
        )
    rows = [embedding.record.row for embedding in embeddings]
    connection.execute(delete(vectors).filter_by(tenant_id=tenant_id, encoder=encoder).where(vectors.c.row.in_(rows)))
    bulk_insert(connection, vectors, column_values)


def _invalidate_unflagged_embeddings(connection: Connection, tenant_id: str, placeholders: Collection[str]) -> None:
    """Schedule embedding again for the recipes that were embedded before their photo became one of `placeholders`."""
    query = select(recipes.c.id).where(
        recipes.c.photo.in_(placeholders),
        recipes.c.photo_flag.is_(None),
        recipes.c.tenant_id == tenant_id,
        recipes.c.embedded_with.is_not(None),
    )
    updates = dict.fromkeys(connection.scalars(query), lambda record: record and replace(record, embedded_with=None))
    apply_updates(connection, tenant_id, updates)


def _activate_encoder_if_complete(connection: Connection, tenant_id: str, encoder: str) -> None:
    """Make `encoder` the tenant's active encoder if it has embedded every recipe, or if there is no active encoder."""
    active_encoder = get_active_encoder(connection, tenant_id)
    if active_encoder == encoder:
        return
    if active_encoder and any(work.tenant_id == tenant_id for work in find_pending_embeddings(connection, encoder)):
        return
    connection.execute(update(catalogs).filter_by(tenant_id=tenant_id).values(encoder=encoder))
    connection.execute(delete(vectors).where(vectors.c.tenant_id == tenant_id, vectors.c.encoder != encoder))
    revisions.increment_catalog_revision(connection, tenant_id)


def _find_placeholder_photos(connection: Connection, tenant_id: str, digests: Collection[str]) -> set[str]:
    shared_photos_query = (
        select(recipes.c.photo)
        .where(recipes.c.photo.in_(digests), recipes.c.tenant_id == tenant_id)
        .group_by(recipes.c.photo)
        .having(func.count() >= MIN_PLACEHOLDER_RECIPE_COUNT)
    )
    shared_digests = connection.scalars(shared_photos_query).all()
    return {digest for digest in shared_digests if not _has_common_title_word(connection, tenant_id, digest)}


def _has_common_title_word(connection: Connection, tenant_id: str, digest: str) -> bool:
    """Return whether the titles of the recipes with the photo `digest` have a word in common."""
    query = select(recipes.c.fields).filter_by(photo=digest, tenant_id=tenant_id).order_by(recipes.c.row)
    recipe_fields = connection.scalars(query.limit(PLACEHOLDER_TITLE_SAMPLE_SIZE))
    return bool(set.intersection(*(set(tokenize(fields["title"])) for fields in recipe_fields)))
