"""EmbeddingService: caching, corrupt photos and request priority."""

import asyncio
import os
import shutil
import sys
import threading
from hashlib import sha256

import numpy as np
import pytest

from plateclick_common.concurrency import BACKGROUND_NICENESS
from plateclick_common.errors import ConflictError
from plateclick_common.messages.embedding import VECTOR_DTYPE, EmbeddingRequest
from plateclick_common.settings import Settings
from plateclick_embedding.inference.food_captions import CAPTIONS_VERSION
from plateclick_embedding.service import EmbeddingService
from tests.support.fake_encoder import FakeClassifyingEncoder, FakeEncoder, create_text_page_image
from tests.support.samples import create_photo

INPUTS = {"texts": ["soup", "cake", "soup"], "photos": [create_photo("red"), create_photo("blue")]}


def embed_inputs(cache_directory, encoder, inputs=INPUTS, **overrides):
    """Send one request to a new service. With `encoder=None`, any cache miss fails."""
    settings = Settings(cache_dir=cache_directory, **overrides)
    service = EmbeddingService(settings, lambda _: encoder)
    return asyncio.run(service.embed(EmbeddingRequest(encoder=settings.encoder, **inputs)))


def test_vectors_have_unit_norm_and_each_input_is_embedded_once(tmp_path):
    encoder = FakeEncoder()
    response = embed_inputs(tmp_path, encoder)
    norms = [np.linalg.norm(np.frombuffer(vector, VECTOR_DTYPE)) for vector in response.texts + response.photos]
    assert norms == pytest.approx([1] * 5, abs=2e-3)
    assert encoder.texts == ["soup", "cake"]
    assert embed_inputs(tmp_path, None) == response


def test_cache_is_keyed_by_encoder_revision(tmp_path):
    encoder = FakeEncoder()
    for revision in "ab":
        embed_inputs(tmp_path, encoder, encoder_revision=revision)
    assert len(encoder.photos) == 4


def test_cache_paths_are_the_sha256_of_the_encoder_name_and_the_content(tmp_path):
    photo = create_photo("red")
    inputs = {"texts": ["crème"], "photos": [photo]}
    response = embed_inputs(tmp_path, FakeEncoder(), inputs, encoder_model="model", encoder_revision="1")
    directory = tmp_path / "vectors" / sha256(b"model@1").hexdigest()[:16]
    text_key = sha256("crème".encode()).hexdigest()
    photo_key = sha256(photo).hexdigest()
    assert (directory / "texts" / text_key[:2] / text_key).read_bytes() == response.texts[0]
    assert (directory / "photos" / photo_key[:2] / photo_key).read_bytes() == response.photos[0]
    assert (directory / f"food-{CAPTIONS_VERSION}" / photo_key[:2] / photo_key).read_bytes() == b"y"


def test_deleted_or_unwritable_cache_does_not_fail_the_request(tmp_path):
    expected = embed_inputs(tmp_path / "cache", FakeEncoder())
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    assert embed_inputs(tmp_path / "cache", FakeEncoder()) == expected


def test_request_for_another_encoder_is_rejected(tmp_path):
    service = EmbeddingService(Settings(cache_dir=tmp_path), lambda _: FakeEncoder())
    with pytest.raises(ConflictError, match="PLATECLICK_ENCODER"):
        asyncio.run(service.embed(EmbeddingRequest(encoder="other@main", **INPUTS)))


@pytest.mark.parametrize(
    "corrupt_entry",
    [lambda _: b"", lambda entry: entry[:-21], lambda entry: entry[:20], lambda entry: bytes(len(entry))],
    ids=["empty", "odd length", "truncated", "zeroed"],
)
def test_corrupt_cache_entries_are_recomputed(tmp_path, corrupt_entry):
    expected = embed_inputs(tmp_path, FakeClassifyingEncoder())
    for path in tmp_path.glob("vectors/*/*/*/*"):
        path.write_bytes(corrupt_entry(path.read_bytes()))
    assert embed_inputs(tmp_path, FakeClassifyingEncoder()) == expected
    assert embed_inputs(tmp_path, None) == expected


def test_corrupt_photos_do_not_fail_their_batch(tmp_path):
    photos = [create_photo(color) for color in ("red", "green", "blue")]
    mixed_photos = [b"", photos[0], photos[1], photos[0][:200], photos[2], b""]
    response = embed_inputs(tmp_path / "mixed", FakeEncoder(), {"photos": mixed_photos})
    red, green, blue = embed_inputs(tmp_path / "valid", FakeEncoder(), {"photos": photos}).photos
    assert response.photos == [None, red, green, None, blue, None]
    assert response.shows_food == [False, True, True, False, True, False]


def test_food_labels_are_cached(tmp_path):
    inputs = {"photos": [create_photo("white"), create_text_page_image(), create_photo("black")]}
    response = embed_inputs(tmp_path, FakeClassifyingEncoder(), inputs)
    assert response.shows_food == [True, False, True]
    assert all(response.photos)
    assert embed_inputs(tmp_path, None, inputs) == response


def test_high_priority_request_does_not_wait_for_a_low_priority_request(tmp_path):
    import_started = threading.Event()
    search_finished = threading.Event()
    niceness_by_text = {}
    load_calls = []

    class BlockingEncoder(FakeEncoder):
        def embed_texts(self, texts):
            niceness_by_text[texts[0]] = os.nice(0)
            if texts == ["import"]:
                import_started.set()
                assert search_finished.wait(30)
            return super().embed_texts(texts)

    def load_encoder(settings):
        load_calls.append(settings)
        return encoder

    async def search_during_import():
        import_task = asyncio.create_task(service.embed(EmbeddingRequest(encoder=settings.encoder, texts=["import"])))
        await asyncio.to_thread(import_started.wait, 30)
        for _ in range(2):
            await service.embed(EmbeddingRequest(encoder=settings.encoder, texts=["search"], high_priority=True))
        search_finished.set()
        await import_task

    encoder = BlockingEncoder()
    settings = Settings(cache_dir=tmp_path)
    service = EmbeddingService(settings, load_encoder)
    asyncio.run(search_during_import())

    default_niceness = os.nice(0)
    niceness_increment = BACKGROUND_NICENESS if sys.platform == "linux" else 0
    assert encoder.texts == ["search", "import"]
    assert len(load_calls) == 1
    assert niceness_by_text == {"search": default_niceness, "import": min(19, default_niceness + niceness_increment)}
    assert len(list(tmp_path.glob("vectors/*/texts/*/*"))) == 1
