"""Photo decoding and resizing with Pillow."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from plateclick_embedding.inference.types import Pixels

SUPPORTED_FORMATS = ["JPEG", "PNG", "WEBP", "AVIF"]


class PhotoDecodeError(Exception):
    """A photo cannot be decoded."""


def decode_photo(photo: bytes, side_pixels: int) -> Image.Image:
    """Decode `photo` to RGB. A large JPEG is decoded at a reduced size of at least `2 * side_pixels` on each axis."""
    try:
        with Image.open(BytesIO(photo), formats=SUPPORTED_FORMATS) as image:
            image.draft(None, (2 * side_pixels, 2 * side_pixels))
            return image.convert("RGB")
    except Exception as error:  # each decoder raises its own exception types
        raise PhotoDecodeError(str(error)) from error


def preprocess_photos(photos: Sequence[bytes], side_pixels: int, resample: Image.Resampling) -> list[Pixels]:
    """Decode `photos` and resize each to `side_pixels` × `side_pixels` pixels with the filter `resample`."""
    return [
        np.asarray(decode_photo(photo, side_pixels).resize((side_pixels, side_pixels), resample)) for photo in photos
    ]
