"""Samples of any depth as 8 bits. Pillow hands several kinds over unscaled, and garbles a few."""

import re
import struct
from typing import BinaryIO, NoReturn

import numpy as np
from PIL import Image, JpegImagePlugin, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from clustering.errors import InputError

SAMPLE_KINDS = {1: "unsigned", 2: "signed", 3: "floating-point"}
COLOURS = {0: "grey", 1: "grey", 2: "RGB", 3: "palette", 5: "CMYK", 6: "YCbCr", 8: "Lab"}
WHITE_IS_ZERO = 0  # a value of PhotometricInterpretation
PLANES = 2  # of PlanarConfiguration
PREMULTIPLIED = 1  # of ExtraSamples
CODESTREAM = b"\xff\x4f\xff\x51"  # begins the part of a JPEG 2000 file that states its depths
ADVICE = "save it with 8 bits a channel"

Tags = TiffImagePlugin.ImageFileDirectory_v2


def decoded(image: Image.Image) -> Image.Image:
    """The loaded picture, with 255 for full brightness."""
    if image.mode == "F":
        raise InputError("floating-point pixels have no agreed white; save it with 8 or 16 bits")
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return _from_tiff(image)
    if image.format == "JPEG2000" and (file := getattr(image, "fp", None)):
        return _from_jpeg_2000(image, file)
    image.load()
    return _scaled(image, 16) if image.mode.startswith("I") else image


def refuse_layout(file: BinaryIO) -> None:
    """For a file that Pillow does not open: if it is a sound TIFF or JPEG, say what kind."""
    file.seek(0)
    try:
        JpegImagePlugin.JpegImageFile(file)
    except (SyntaxError, OSError) as error:
        if bits := re.search(r"\d+-bit", str(error)):
            raise InputError(f"unsupported JPEG layout: {bits[0]} samples; {ADVICE}") from None
    file.seek(0)
    header = file.read(16)
    try:
        tags = Tags(header if header[2:3] == b"+" else header[:8])  # `+` marks a BigTIFF
        file.seek(tags.next)
        tags.load(file)
    except (SyntaxError, ValueError, OSError, struct.error):
        return
    if Tag.StripOffsets in tags or Tag.TileOffsets in tags:
        _refuse_tiff(tags)


def _refuse_tiff(tags: Tags) -> NoReturn:
    kind = SAMPLE_KINDS.get(tags.get(Tag.SampleFormat, (1,))[0], "unknown")
    colours = COLOURS.get(tags.get(Tag.PhotometricInterpretation, 0), "unknown colours")
    planes = " in planes" if tags.get(Tag.PlanarConfiguration) == PLANES else ""
    compression = tags.get(Tag.Compression, 1)
    raise InputError(
        f"unsupported TIFF layout: {colours}, {tags.get(Tag.SamplesPerPixel, 1)} x "
        f"{tags.get(Tag.BitsPerSample, (1,))[0]}-bit {kind} samples{planes}, compression "
        f"{TiffImagePlugin.COMPRESSION_INFO.get(compression, compression)}; {ADVICE}"
    )


def _from_tiff(image: TiffImagePlugin.TiffImageFile) -> Image.Image:
    tags = image.tag_v2
    bits = tags.get(Tag.BitsPerSample, (1,))[0]
    white_is_zero = tags.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO
    if _is_garbled(tags, image.mode) or bits > 16 or tags.get(Tag.SampleFormat, (1,))[0] != 1:
        _refuse_tiff(tags)
    image.load()
    if image.mode.startswith("I"):
        return _scaled(image, bits, invert=white_is_zero)  # Pillow inverts up to 8 bits
    colours = tags.get(Tag.ColorMap)
    if image.mode in ("P", "PA") and colours and max(colours) < 256:  # they should reach 65535
        mended = image.copy()
        mended.putpalette(np.array(colours, np.uint8).reshape(3, -1).T.tobytes())
        return mended
    return image.convert("LA") if image.mode == "La" else image


def _is_garbled(tags: Tags, mode: str) -> bool:
    """Pillow reads only the plainest of the files that keep each channel in a plane."""
    if tags.get(Tag.PlanarConfiguration) != PLANES:
        return False
    is_plain = (
        (mode == "1" or tags.get(Tag.BitsPerSample, (1,))[0] == 8)
        and tags.get(Tag.PhotometricInterpretation) != WHITE_IS_ZERO
        and PREMULTIPLIED not in tags.get(Tag.ExtraSamples, ())
    )
    return mode in ("LA", "La", "PA") or (tags.get(Tag.Compression, 1) == 1 and not is_plain)


def _from_jpeg_2000(image: Image.Image, file: BinaryIO) -> Image.Image:
    file.seek(0)
    data = file.read()
    header, _, stream = data.partition(CODESTREAM)
    depths = set(stream[38 : 38 + 3 * int.from_bytes(stream[36:38]) : 3])  # each less one
    bits, is_signed = (max(depths) & 127) + 1, max(depths) > 127
    _, has_palette, palette = header.partition(b"pclr")
    if has_palette:
        # Pillow skips some palettes, and drops colours that occur twice.
        held = len(image.palette.colors) if image.palette else 0
        is_sound = bits == 8 and held == int.from_bytes(palette[:2])
    else:
        is_sound = bits <= 8 or (bits <= 16 and image.mode in ("I;16", "RGB", "RGBA"))
    if is_signed or len(depths) > 1 or not is_sound:
        kind = "palette" if has_palette else f"{'signed ' * is_signed}{image.mode}"
        raise InputError(f"unsupported JPEG 2000 layout: {bits}-bit {kind}; {ADVICE}")
    if bits > 8 and image.mode != "I;16":
        return _from_deep_colour(data, bits)
    image.load()
    if bits >= 8:
        return _scaled(image, 16) if bits > 8 else image
    white = (2**bits - 1) << (8 - bits)  # Pillow only shifts the bits
    return image.point(lambda level: min(round(level * 255 / white), 255))


def _from_deep_colour(data: bytes, bits: int) -> Image.Image:
    """Pillow turns the white of a deep JPEG 2000 picture to black."""
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    levels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if levels is None:
        raise InputError(f"a damaged or unsupported JPEG 2000 picture of {bits} bits; {ADVICE}")
    return Image.fromarray(_as_bytes(levels, bits)[..., [2, 1, 0, 3][: levels.shape[2]]])


def _scaled(image: Image.Image, bits: int, invert: bool = False) -> Image.Image:
    """Pillow's own conversion clips to 255."""
    levels = np.asarray(image)
    grey = Image.fromarray(~_as_bytes(levels, bits) if invert else _as_bytes(levels, bits))
    grey.getexif()[Tag.Orientation] = image.getexif().get(Tag.Orientation, 1)
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(levels != image.info["transparency"]))
    return grey


def _as_bytes(levels: np.ndarray, bits: int) -> np.ndarray:
    white = 2**bits - 1
    return ((levels.astype(np.int32).clip(0, white) * 255 + white // 2) // white).astype(np.uint8)
