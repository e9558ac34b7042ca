"""Reducing a photo to the colours that a clustering finds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image

from clustering.photos.photo import Photo
from clustering.points.assignment import assign
from clustering.points.partition import Partition, as_points

PALETTE_SIZE = 256


class Reduction(NamedTuple):
    image: Image.Image  # mode P, or RGBA if its pairs of colour and opacity overflow a palette
    palette: np.ndarray  # (colours, 3) uint8, dark to light
    error: float  # mean squared, per channel, over the pixels that show


def reduce_colours(photo: Photo, cluster: Callable[[np.ndarray], Partition]) -> Reduction:
    """Paint each pixel with the nearest of at most 256 centroids that `cluster` finds.

    Opacity is kept exactly. Wholly transparent pixels have no say in the colours.
    """
    height, width, channels = photo.colours.shape
    pixels = photo.colours.reshape(-1, channels)
    if photo.alpha is None or photo.alpha.all() or not photo.alpha.any():
        palette, indices, error = _quantise(pixels, cluster)
        entries = palette
    else:
        shows = photo.alpha.ravel() > 0
        palette, shown, error = _quantise(pixels.compress(shows, axis=0), cluster)
        # The hidden pixels share one more entry, where there is room, with the first one's colour.
        hidden = np.broadcast_to(pixels[shows.argmin()], 3)
        entries = np.vstack([palette, hidden])[:PALETTE_SIZE]
        indices = np.full(len(pixels), len(entries) - 1, np.uint8)
        indices[shows] = shown
    image = _paint(indices.reshape(height, width), entries, photo.alpha)
    image.info["icc_profile"] = photo.profile
    return Reduction(image, palette, error)


def _quantise(
    pixels: np.ndarray, cluster: Callable[[np.ndarray], Partition]
) -> tuple[np.ndarray, np.ndarray, float]:
    """The palette in RGB, each pixel's entry, and the error."""
    palette = np.unique(cluster(pixels).centroids.round().astype(np.uint8), axis=0)
    palette = palette[palette.sum(axis=1).argsort(kind="stable")]
    found = assign(as_points(pixels), palette)
    rgb = np.broadcast_to(palette, (len(palette), 3))
    return rgb, found.labels.astype(np.uint8), found.error / pixels.size


def _paint(indices: np.ndarray, palette: np.ndarray, alpha: np.ndarray | None) -> Image.Image:
    image = Image.fromarray(indices)
    image.putpalette(palette.tobytes())
    if alpha is None:
        return image
    pairs = indices.astype(np.uint16) << 8 | alpha
    occurs = np.zeros(2**16, bool)
    occurs[pairs] = True
    if occurs.sum() > PALETTE_SIZE:
        image = image.convert("RGB")
        image.putalpha(Image.fromarray(alpha))
        return image
    colour, opacity = np.divmod(np.flatnonzero(occurs), 256)
    image = Image.fromarray((occurs.cumsum() - 1).astype(np.uint8)[pairs])
    image.putpalette(np.column_stack([palette[colour], opacity]).astype(np.uint8).tobytes(), "RGBA")
    return image
