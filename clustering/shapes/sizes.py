"""What follows from the sizes of glyphs: (n, 2) heights and widths, in type sizes."""

import numpy as np

from clustering.shapes.normalise import SMALLEST

SPECK_HEIGHT, LETTER_HEIGHT = 0.3, 0.38  # a comma is about 0.45
GIANT = 8  # a page or a picture, which says nothing about the letters
SAMPLE = 800


def log_sizes(sizes: np.ndarray) -> np.ndarray:
    """Logarithms that level off for the smallest marks, whose size is mostly accident."""
    return np.log(np.hypot(sizes, SMALLEST), dtype=np.float64)


def speckness(sizes: np.ndarray) -> np.ndarray:
    """From 1, for a mark so low that its outline is mostly accident, to 0."""
    heights = sizes[:, 0]
    return np.interp(heights, [SPECK_HEIGHT, LETTER_HEIGHT], [1, 0]) * (heights > 0)


def sample(sizes: np.ndarray) -> np.ndarray:
    """Glyphs spread evenly over the distinct sizes: neither order nor copies sway the choice."""
    distinct = np.unique(sizes[:, 0] + 1j * sizes[:, 1], return_index=True)[1]
    distinct = distinct[sizes[distinct, 0] < GIANT]
    return distinct[np.linspace(0, len(distinct) - 1, min(SAMPLE, len(distinct)), dtype=int)]
