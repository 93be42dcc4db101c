"""Converts an uploaded photo to an upright sRGB JPEG without metadata."""

from contextlib import suppress
from io import BytesIO
from tempfile import TemporaryFile

from PIL import ExifTags, Image, ImageCms, ImageMath, UnidentifiedImageError

from plateclick_client.schemas.recipes import MAX_PHOTO_BYTES

MAX_PIXELS = 80_000_000
MAX_STORED_SIDE = 1600
STORED_JPEG_QUALITY = 90
RESIZED_JPEG_QUALITY = 82
SUPPORTED_FORMATS = ["JPEG", "PNG", "WEBP", "AVIF"]
HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")
EXIF_TRANSPOSITIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

with suppress(ImportError):  # an optional extra, because its wheels are under the GPL
    import pillow_heif

    pillow_heif.register_heif_opener()
    SUPPORTED_FORMATS.append("HEIF")


class InvalidPhotoError(Exception):
    """A photo could not be downloaded or decoded. The message completes the sentence "The photo ..."."""

    @property
    def detail(self) -> str:
        """The message as a complete sentence."""
        return f"The photo {self}."


def normalize_photo(content: bytes) -> bytes:
    """Return the JPEG to store for an uploaded image, or raise InvalidPhotoError."""
    if len(content) > MAX_PHOTO_BYTES:
        raise InvalidPhotoError(f"is over the limit of {MAX_PHOTO_BYTES // 2**20} MiB")
    try:
        with Image.open(BytesIO(content), formats=SUPPORTED_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, _compute_scaled_size(image, MAX_STORED_SIDE))
            normalized_image = _convert_to_srgb(_apply_exif_orientation(image))
    except Image.DecompressionBombError as error:
        raise InvalidPhotoError(f"is over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        if content[4:12] in HEIC_BRANDS and "HEIF" not in SUPPORTED_FORMATS:
            raise InvalidPhotoError(
                "is HEIC, which needs the `heic` extra on the server: pip install pillow-heif"
            ) from error
        raise InvalidPhotoError("is not a JPEG, PNG, WebP or AVIF image" if content else "is empty") from error
    except Exception as error:  # each decoder raises different exception types
        raise InvalidPhotoError(f"is damaged ({error})") from error
    return _encode_jpeg(normalized_image, MAX_STORED_SIDE, STORED_JPEG_QUALITY)


def resize_photo(stored_photo: bytes, max_side: int) -> bytes:
    """Return a copy of `stored_photo` with at most `max_side` pixels on its longer side."""
    with Image.open(BytesIO(stored_photo)) as image:
        image.draft(None, _compute_scaled_size(image, max_side))
        return _encode_jpeg(image, max_side, RESIZED_JPEG_QUALITY)


def is_decodable(stored_photo: bytes) -> bool:
    try:
        with Image.open(BytesIO(stored_photo)) as image:
            image.draft(None, (1, 1))
            image.load()
    except OSError:
        return False
    return True


def _compute_scaled_size(image: Image.Image, max_side: int) -> tuple[int, int]:
    scale = min(1, max_side / max(image.size))
    return max(1, round(image.width * scale)), max(1, round(image.height * scale))


def _apply_exif_orientation(image: Image.Image) -> Image.Image:
    # ImageOps.exif_transpose also rewrites the EXIF block, which fails on the malformed tags of some cameras.
    transposition = EXIF_TRANSPOSITIONS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return image if transposition is None else image.transpose(transposition)


def _convert_to_srgb(image: Image.Image) -> Image.Image:
    icc_profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # 16-bit grayscale, which convert() would clip to white
        image = ImageMath.lambda_eval(lambda images: images["gray"] / 257, gray=image.convert("I")).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    if icc_profile:
        with suppress(ImageCms.PyCMSError):  # browsers also treat a photo with an invalid profile as sRGB
            srgb_profile = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, BytesIO(icc_profile), srgb_profile, outputMode="RGB") or image
    return image.convert("RGB")


def _encode_jpeg(image: Image.Image, max_side: int, quality: int) -> bytes:
    image = image.resize(_compute_scaled_size(image, max_side), Image.Resampling.LANCZOS, reducing_gap=3)
    image.info.clear()
    # Pillow holds the GIL while it encodes to memory. For a 1600×1200 photo, that blocks other threads for 24 ms,
    # compared with about 1 ms when it encodes to a file.
    with TemporaryFile() as file:
        image.save(file, "JPEG", quality=quality, optimize=True)
        file.seek(0)
        return file.read()
