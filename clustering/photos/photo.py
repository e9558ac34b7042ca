"""A photo as points to cluster."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustering.files.images import read_image


class Photo(NamedTuple):
    colours: np.ndarray  # (height, width, 3) uint8, or (height, width, 1) if it is grey
    alpha: np.ndarray | None  # (height, width) uint8, unless it is opaque everywhere
    profile: bytes | None  # the ICC profile, if a palette PNG can carry it


def read_photo(path: Path) -> Photo:
    image = read_image(path)
    pixels = np.atleast_3d(np.asarray(image))
    profile = image.info.get("icc_profile")
    if not isinstance(profile, bytes) or profile[16:20] != b"RGB ":  # its colour space
        profile = None
    if not image.mode.endswith("A"):
        return Photo(pixels, None, profile)
    colours, alpha = pixels[..., :-1].copy(), pixels[..., -1].copy()
    return Photo(colours, alpha if alpha.min() < 255 else None, profile)
