"""Synthetic catalogs, photos and events of any size, and an encoder that returns random vectors."""

import json
import os
import random
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from io import BytesIO
from itertools import cycle, islice
from zipfile import ZipFile

import numpy as np
from PIL import Image

STARTER_RECIPES = [
    json.loads(line) for line in (files("plateclick") / "starter_menu.jsonl").read_text("utf-8").splitlines()
]
EVENT_TYPE_POOL = ("shown", "viewed", "viewed", "cooked", "cooked", "ordered", "liked")
EMBEDDING_SIZE = 768
ENCODER_RATE_VARIABLE = "BENCHMARK_TEXTS_PER_SECOND"
"""The environment variable that throttles `RandomEncoder` to a real encoder's throughput, without using the CPU."""


class RandomEncoder:
    """Returns random vectors of the real encoder's size. As in real embeddings, the variance differs by dimension."""

    def __init__(self, _settings: object) -> None:
        self._rng = np.random.default_rng(0)

    def embed_texts(self, texts: Sequence[object]) -> np.ndarray:
        time.sleep(len(texts) / float(os.environ.get(ENCODER_RATE_VARIABLE, "inf")))
        return self._rng.normal(size=(len(texts), EMBEDDING_SIZE)) / np.sqrt(np.arange(1, EMBEDDING_SIZE + 1))

    embed_photos = embed_texts


def generate_recipes(recipe_count: int) -> Iterator[dict]:
    """Repeat the starter recipes with unique titles, and with the ids "0", "1" and so on."""
    for index, recipe in enumerate(islice(cycle(STARTER_RECIPES), recipe_count)):
        yield {**recipe, "id": str(index), "title": f"{recipe['title']} {index}"}


def generate_photo() -> bytes:
    buffer = BytesIO()
    Image.effect_noise((80, 60), 60).resize((800, 600)).convert("RGB").save(buffer, "JPEG")
    return buffer.getvalue()


def generate_import_archive(recipe_count: int) -> bytes:
    """Return a zip file of `recipe_count` recipes with new ids, each with a distinct photo."""
    recipes = [
        {**recipe, "id": f"new-{recipe['id']}", "photo_file": f"{recipe['id']}.jpg"}
        for recipe in generate_recipes(recipe_count)
    ]
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("recipes.jsonl", "\n".join(map(json.dumps, recipes)))
        for recipe in recipes:
            archive.writestr(recipe["photo_file"], generate_photo())
    return buffer.getvalue()


def generate_events(user_id: str, event_count: int, catalog_size: int) -> list[dict]:
    """Return events from the last 1,000 days, with a long-tailed distribution over the recipes."""
    now = datetime.now(UTC)
    return [
        {
            "user_id": user_id,
            "recipe_id": str(int(catalog_size * random.random() ** 3)),
            "type": random.choice(EVENT_TYPE_POOL),
            "at": (now - timedelta(days=1_000 * random.random())).isoformat(),
        }
        for _ in range(event_count)
    ]
