"""Decoding image files, for every command."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from clustering.errors import InputError
from clustering.files import depths

MAX_PIXELS = 170_000_000  # just under the size at which Pillow itself refuses
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF", "PCX", "QOI")
# Pictures that Pillow cannot decode. They are found like the others, so as to be reported.
UNSUPPORTED = frozenset(
    {".heic", ".heif", ".hif", ".jxl", ".jxr", ".jb2", ".jbig2", ".djv", ".djvu", ".exr", ".pam"}
    | {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2", ".psd", ".tga"}
)
SUFFIXES = frozenset(
    {".apng", ".avif", ".bmp", ".gif", ".pcx", ".png", ".qoi", ".tif", ".tiff", ".webp"}
    | {".jfif", ".jpe", ".jpeg", ".jpg", ".j2c", ".j2k", ".jp2", ".jpc", ".jpf", ".jpx"}
    | {".pbm", ".pgm", ".pnm", ".ppm"}
    | UNSUPPORTED
)
LIGHT_INK = 200  # the darkest grey that is lost on white paper
EVEN_INK = 32  # the most that the greys of one ink differ by
NO_PAGE = 0b101  # the bits of a TIFF's NewSubfileType for a thumbnail and for a mask


def read_image(path: str | os.PathLike[str], frame: int = 0) -> Image.Image:
    """The picture as a viewer shows it, in mode L, LA, RGB or RGBA."""
    with opened(path) as image:
        image.seek(frame)
        return as_viewed(image)


def read_frames(path: str) -> Iterator[np.ndarray]:
    """The grey levels of each picture of a file."""
    with opened(path) as image:
        for _ in frames_of(image):
            yield to_grey(as_viewed(image))


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    """The file, not yet decoded. Whatever fails in the block is reported under its name."""
    # Given a name, Pillow maps an uncompressed TIFF into memory, and garbles a rotated one.
    with naming(path), open(path, "rb") as file, _identified(file, path) as image:
        yield image


def frames_of(image: Image.Image) -> Iterator[int]:
    """Turn to each picture of a file in turn. Previews and masks are none."""
    if image.format == "MPO" or not getattr(image, "is_animated", False):
        yield 0
        return
    found = False
    for frame in range(image.n_frames):  # type: ignore[attr-defined]
        image.seek(frame)
        if not getattr(image, "tag_v2", {}).get(ExifTags.Base.NewSubfileType, 0) & NO_PAGE:
            found = True
            yield frame
    if not found:
        image.seek(0)
        yield 0


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError


def as_viewed(image: Image.Image, turn: bool = True) -> Image.Image:
    """Upright and 8 bits deep, with any kind of transparency as an alpha channel."""
    check_pixels(*image.size)
    image = depths.decoded(image)
    if turn and image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        image = _from_inks(image)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode == mode else image.convert(mode)


def to_grey(image: Image.Image) -> np.ndarray:
    """The grey levels of an image from `as_viewed`, laid on white paper."""
    if image.mode.endswith("A"):
        alpha = image.getchannel("A")
        if _is_light_ink(image, np.asarray(alpha)):
            return ~np.asarray(alpha)
        paper = Image.new(image.mode[:-1], image.size, "white")
        paper.paste(image.convert(paper.mode), mask=alpha)
        image = paper
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def square(pixels: np.ndarray, aspect: float) -> np.ndarray:
    """Stretch a picture whose pixels are `aspect` times as high as wide. No side shrinks."""
    if aspect == 1:
        return pixels
    height, width = pixels.shape
    size = round(width * max(1 / aspect, 1)), round(height * max(aspect, 1))
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR))


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Report whatever a decoder raises as one line that names the file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise InputError(f"{path}: over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except Exception as error:  # decoders raise many types on damaged files
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(f"{path}: {cause}") from None


def _identified(file: BinaryIO, path: str | os.PathLike[str]) -> Image.Image:
    suffix = os.path.splitext(path)[1].lower()
    try:
        # A camera's raw file would open as a TIFF, and give its thumbnail.
        return Image.open(file, formats=FORMATS[:2] if suffix in UNSUPPORTED else FORMATS)
    except UnidentifiedImageError:
        if suffix in UNSUPPORTED:
            raise InputError(f"unsupported type {suffix}; save it as PNG or TIFF") from None
        depths.refuse_layout(file)
        raise InputError("not an image, or a damaged one") from None


def _from_inks(image: Image.Image) -> Image.Image:
    from PIL import ImageCms

    profile, screen = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
    try:
        return ImageCms.profileToProfile(image, profile, screen, outputMode="RGB") or image
    except ImageCms.PyCMSError:
        raise InputError("its colour profile is damaged or not for CMYK; save it as RGB") from None


def _is_light_ink(image: Image.Image, alpha: np.ndarray) -> bool:
    """Whether all that is drawn on a transparent ground has one light colour."""
    if alpha.min() > 0 or alpha.max() == 0:
        return False
    drawn = np.asarray(image.convert("L"))[alpha >= 0.9 * alpha.max()]
    return bool(drawn.min() >= LIGHT_INK and np.ptp(drawn) <= EVEN_INK)
