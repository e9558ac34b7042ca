"""Glyphs as vectors."""

import numpy as np

from clustering.glyphs import Glyphs
from clustering.methods.average.ink import ink_batches, light_on_dark

SIDE = 24


def pictures(glyphs: Glyphs, blur: float = 0.7) -> np.ndarray:
    inverted = light_on_dark(glyphs)
    centres, spreads = np.zeros((2, len(glyphs), 2), np.float32)
    for batch, ink in ink_batches(glyphs, inverted):
        for axis, profile in enumerate((ink.sum(2), ink.sum(1))):
            profile /= profile.sum(1, keepdims=True)
            at = np.arange(profile.shape[1])
            centres[batch, axis] = profile @ at
            spreads[batch, axis] = np.sqrt(profile @ at**2 - (profile @ at) ** 2 + 1 / 12)
    result = np.zeros((len(glyphs), SIDE, SIDE), np.float32)
    for batch, ink in ink_batches(glyphs, inverted):
        step = np.median(spreads[spreads[:, 0] > 0, 0]) / 3.5
        weights = []
        for axis in (0, 1):
            at = (np.arange(ink.shape[axis + 1]) - centres[batch, axis, None]) / step
            offsets = (at[:, None] - (np.arange(SIDE) - SIDE / 2)[:, None]) / blur
            weights.append(np.exp(-0.5 * np.minimum(offsets**2, 40)) / (2.5 * blur * step))
        result[batch] = weights[0] @ ink @ weights[1].transpose(0, 2, 1)
    return result.reshape(len(glyphs), -1)


def shape_vectors(glyphs: Glyphs, blur: float = 0.7) -> np.ndarray:
    """A float32 row for each glyph. Euclidean distance between rows is difference in shape."""
    flat = pictures(glyphs, blur)
    return flat @ np.linalg.eigh(flat.T @ flat)[1][:, -96:]
