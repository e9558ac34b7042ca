"""Telling dark ink on light paper from the reverse."""

import numpy as np

from clustering.glyphs import Glyphs

VOTERS = 100
MOST = 0.7


def is_light_on_dark(glyphs: Glyphs) -> bool:
    """By a vote of some of the images. A tie means dark on light."""
    voters = range(0, len(glyphs), len(glyphs) // VOTERS + 1)
    return sum(_vote(glyphs[index]) for index in voters) > 0


def _vote(image: np.ndarray) -> int:
    """1 for light ink, -1 for dark ink, 0 if the image does not tell."""
    light = image > (int(image.min()) + int(image.max())) / 2
    if not light.any():
        return 0
    if margin := _surrounds(~light) - _surrounds(light):
        return margin
    # In a tight crop, ink may fill most of the image and its corners. But it is in one piece,
    # and cuts the paper into several.
    return int(np.sign(_pieces_less_holes(~light) - _pieces_less_holes(light)))


def _surrounds(tone: np.ndarray) -> bool:
    """Whether a tone fills most of every side, or most of the image and of its corners."""
    sides = tone[0], tone[-1], tone[:, 0], tone[:, -1]
    corners = tone[[0, 0, -1, -1], [0, -1, 0, -1]]
    return any(all(part.mean() > MOST for part in parts) for parts in (sides, (tone, corners)))


def _pieces_less_holes(tone: np.ndarray) -> int:
    """The Euler number: pixels, less adjacent pairs, plus two-by-two squares."""
    down, across = tone[1:] & tone[:-1], tone[:, 1:] & tone[:, :-1]
    return int(tone.sum() - down.sum() - across.sum() + (down[:, 1:] & down[:, :-1]).sum())
