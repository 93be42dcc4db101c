"""Photo normalization: orientation, metadata, color modes, size and invalid input."""

import struct
from contextlib import suppress
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps

from plateclick_recipes.photos import normalization
from plateclick_recipes.photos.normalization import InvalidPhotoError, normalize_photo
from tests.support.samples import create_photo, encode_image

FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF"]


def open_normalized_photo(content):
    return Image.open(BytesIO(normalize_photo(content)))


@pytest.mark.parametrize("image_format", FORMATS)
def test_exif_orientation_is_applied_and_metadata_is_removed(image_format):
    rotated_image = Image.new("RGB", (80, 40), "blue")
    rotated_image.paste("red", (0, 0, 40, 40))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "private"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    content = encode_image(
        rotated_image, image_format, exif=exif.tobytes(), comment="private", xmp=b"private", icc_profile=profile
    )

    image = open_normalized_photo(content)
    assert (image.format, image.size) == ("JPEG", (40, 80))
    assert image.getpixel((20, 10)) == pytest.approx((255, 0, 0), abs=12)
    assert b"private" not in normalize_photo(content)
    assert not image.getexif()
    assert "icc_profile" not in image.info


@pytest.mark.parametrize("orientation", range(1, 9))
def test_each_exif_orientation_matches_pillow(orientation):
    image = Image.linear_gradient("L").rotate(30).resize((60, 40))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    content = encode_image(image, "PNG", exif=exif)
    expected = ImageOps.exif_transpose(Image.open(BytesIO(content)))
    assert np.abs(np.asarray(open_normalized_photo(content).convert("L"), int) - np.asarray(expected)).mean() < 3


def test_exif_tag_with_wrong_type_is_tolerated():
    entries = struct.pack("<HHII", 274, 3, 1, 6) + struct.pack("<HHI4s", 282, 2, 3, b"72")  # XResolution as ASCII
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + entries + bytes(4)
    assert open_normalized_photo(encode_image(Image.new("RGB", (80, 40)), exif=exif)).size == (40, 80)


@pytest.mark.parametrize(
    ("image", "image_format", "expected_color"),
    [
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "PNG", (255, 255, 255)),
        (Image.new("RGB", (9, 9), "red").convert("P"), "PNG", (255, 0, 0)),
        (Image.fromarray(np.full((9, 9), 0x8000, np.uint16)), "PNG", (128, 128, 128)),
        (Image.new("CMYK", (9, 9), (255, 0, 0, 0)), "JPEG", (0, 255, 255)),
    ],
)
def test_color_modes_are_converted_to_rgb(image, image_format, expected_color):
    assert open_normalized_photo(encode_image(image, image_format)).getpixel((4, 4)) == pytest.approx(
        expected_color, abs=4
    )


@pytest.mark.parametrize(
    ("size", "expected_size"), [((4000, 3000), (1600, 1200)), ((5000, 1), (1600, 1)), ((9, 9), (9, 9))]
)
def test_photo_is_downscaled_but_never_upscaled(size, expected_size):
    assert open_normalized_photo(create_photo(size=size)).size == expected_size


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<svg/>", "not a JPEG"),
        (create_photo(image_format="TIFF"), "not a JPEG"),
        (create_photo(size=(600, 600))[:2000], "damaged"),
        (encode_image(Image.new("1", (9000, 9000)), "PNG"), "80 megapixels"),
        (encode_image(Image.new("1", (14000, 14000)), "PNG"), "80 megapixels"),
        (bytes(31 * 2**20), "30 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_photo_error_names_the_cause(content, cause):
    with pytest.raises(InvalidPhotoError, match=cause):
        normalize_photo(content)


def test_heic_error_names_the_missing_extra(monkeypatch):
    monkeypatch.setattr(normalization, "SUPPORTED_FORMATS", FORMATS[:-1])
    with pytest.raises(InvalidPhotoError, match="`heic` extra"):
        normalize_photo(create_photo(image_format="HEIF"))


@pytest.mark.parametrize("image_format", FORMATS)
@given(byte_changes=st.lists(st.tuples(st.integers(0, 700), st.integers(0, 255)), max_size=6))
def test_corrupted_photo_is_normalized_or_rejected(image_format, byte_changes):
    content = bytearray(create_photo(image_format=image_format))
    for offset, value in byte_changes:
        content[offset % len(content)] = value
    with suppress(InvalidPhotoError):
        assert open_normalized_photo(bytes(content)).format == "JPEG"
