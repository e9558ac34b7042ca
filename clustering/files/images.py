"""Decoding image files, for every command."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from clustering.errors import InputError

MAX_PIXELS = 170_000_000  # just under the size at which Pillow itself refuses
SUFFIXES = frozenset(
    {".bmp", ".gif", ".jp2", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
    | {".pbm", ".pgm", ".pnm", ".ppm"}
)
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000")


def read_image(path: str | os.PathLike[str], page: int = 0) -> Image.Image:
    """The picture as a viewer shows it, in mode L, LA, RGB or RGBA."""
    # Given a name, Pillow maps an uncompressed TIFF into memory, and garbles a rotated one.
    with _naming(path), open(path, "rb") as file, Image.open(file, formats=FORMATS) as image:
        if page:
            image.seek(page)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        return as_viewed(image)


def as_viewed(image: Image.Image) -> Image.Image:
    """Upright and 8 bits deep, with any kind of transparency as an alpha channel."""
    image.load()
    white_is_zero = getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == 0
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode == "F":
        raise InputError("floating-point pixels have no agreed white; save it with 8 or 16 bits")
    if image.mode.startswith("I"):
        grey = _from_16_bits(image)
        return ImageOps.invert(grey) if white_is_zero else grey  # Pillow does so up to 8 bits
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode == mode else image.convert(mode)


def to_grey(image: Image.Image) -> np.ndarray:
    """The grey levels of an image from `as_viewed`, laid on white paper."""
    if image.mode.endswith("A"):
        paper = Image.new(image.mode[:-1], image.size, "white")
        paper.paste(image.convert(paper.mode), mask=image.getchannel("A"))
        image = paper
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _from_16_bits(image: Image.Image) -> Image.Image:
    # Pillow's own conversion clips to 255 instead of scaling.
    levels = np.asarray(image)
    grey = Image.fromarray(((levels.astype(np.int32).clip(0, 65535) + 128) // 257).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(levels != image.info["transparency"]))
    return grey


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Report whatever a decoder raises as one line that names the file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise InputError(f"{path}: over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise InputError(f"{path}: not an image, or a damaged one") from None
    except Exception as error:  # decoders raise many types on damaged files
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
