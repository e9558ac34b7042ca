"""Glyphs for the tests of `average` and of matching: printed here, or real, and scanned anew."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter

from clustering.glyphs import Glyphs
from clustering.naming.labelled import load_labelled

PAGES = [
    "embedsiver2",
    "enteneller",
    "fontfile_3",
    "fontfile_5",
    "fontfile_6",
    "p1020096",
    "paakierkegaardske",
]


def printed(text, size=30, seed=0):
    """Tight crops of the characters, each at its own fraction of a pixel, and their classes."""
    random, font = np.random.default_rng(seed), ImageFont.load_default(4 * size)
    images = []
    for character in text:
        image = Image.new("L", (8 * size, 8 * size))
        ImageDraw.Draw(image).text(
            (size + random.integers(4, size=2)).tolist(), character, 255, font
        )
        image = image.reduce(4)
        images.append(~np.asarray(image.crop(image.getbbox())))
    return Glyphs.pack(images), np.array([ord(character) for character in text])


def worn(glyphs, threshold=128):
    """Scanned in black and white, with ragged edges. A higher threshold gives heavier print."""
    random = np.random.default_rng(threshold)
    blurred = (gaussian_filter(np.pad(image, 3, constant_values=255) / 1, 0.8) for image in glyphs)
    return Glyphs.pack(
        [(random.normal(image, 12) > threshold) * np.uint8(255) for image in blurred]
    )


@cache
def real(shared, name):
    path = shared / "data" / (f"fraktur/{name}.tif" if name in PAGES else name)
    source = load_labelled(path)
    return source.glyphs, np.unique(source.labels, return_inverse=True)[1]


def _enlarged(image, random):
    return np.asarray(Image.fromarray(image).resize((3 * image.shape[1], 3 * image.shape[0])))


def _uneven_margins(image, random):
    return np.pad(image, random.integers(12, size=(2, 2)), constant_values=255)


def _noisy_grey_paper(image, random):
    grey = 40 + 0.6 * np.pad(image, 6, constant_values=255)
    return random.normal(grey, 10).clip(0, 255).astype(np.uint8)


def _light_on_dark(image, random):
    return ~image


CHANGES = [_enlarged, _uneven_margins, _noisy_grey_paper, _light_on_dark]


def changed(glyphs, change):
    random = np.random.default_rng(0)
    return Glyphs.pack([change(image, random) for image in glyphs])
