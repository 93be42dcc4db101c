"""Fast fake encoders. Texts that share words get similar vectors, and so do photos with similar colors."""

import os
import re
import zlib

import numpy as np
from PIL import Image, ImageDraw

from plateclick_embedding.inference.preprocessing import decode_photo
from tests.support.samples import encode_image

EMBEDDING_SIZE = 48


class FakeEncoder:
    def __init__(self):
        self.texts, self.photos = [], []

    def embed_texts(self, texts):
        self.texts += texts
        return np.array(
            [sum(map(_embed_word, re.findall(r"\w+", text.lower())), np.ones(EMBEDDING_SIZE)) for text in texts]
        )

    def embed_photos(self, photos):
        self.photos += photos
        return np.array([np.asarray(decode_photo(photo, 1000).resize((4, 4)), float).ravel() + 1 for photo in photos])


class FakeClassifyingEncoder(FakeEncoder):
    """Classifies a photo that has both black and white, such as `create_text_page_image`, as not food."""

    def embed_and_classify_photos(self, photos):
        vectors = self.embed_photos(photos)
        return vectors, [bool(np.ptp(decode_photo(photo, 1000).convert("L")) < 200) for photo in photos]


class CrashingEncoder(FakeEncoder):
    """Exits its process when it embeds the text FATAL. The class also serves as an encoder loader."""

    FATAL = "out of memory"

    def __init__(self, _):
        super().__init__()

    def embed_texts(self, texts):
        return os._exit(1) if self.FATAL in texts else super().embed_texts(texts)


def create_text_page_image():
    page = Image.new("RGB", (400, 300), "white")
    lines = ["Terms of use", *["By using this site you agree to the terms below."] * 10]
    ImageDraw.Draw(page).multiline_text((20, 15), "\n".join(lines), "black", font_size=16)
    return encode_image(page)


def _embed_word(word):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=EMBEDDING_SIZE)
