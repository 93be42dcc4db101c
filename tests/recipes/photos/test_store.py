"""Deletion of unused photos."""

import asyncio
import os

from plateclick_common.settings import Settings
from plateclick_recipes.object_store import ObjectStore
from plateclick_recipes.photos.store import PhotoStore
from tests.support.samples import create_photo


def test_only_unused_photos_past_the_grace_period_are_deleted(tmp_path):
    store = PhotoStore(ObjectStore(Settings(data_dir=tmp_path)))
    used_digest, unused_digest, reuploaded_digest = (
        asyncio.run(store.add_photo(create_photo(color))) for color in ("red", "green", "blue")
    )
    asyncio.run(store.read_photo(unused_digest, 320))
    for path in tmp_path.glob("photos/*/*"):
        os.utime(path, (0, 0))
    asyncio.run(store.add_photo(create_photo("blue")))
    store.delete_unused_photos({used_digest})
    assert {path.stem for path in tmp_path.glob("photos/*/*")} == {used_digest, reuploaded_digest}
