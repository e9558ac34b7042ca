"""Glyphs centred on their ink, on a common canvas that is never built for each of them."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from clustering.errors import InputError
from clustering.glyphs import Glyphs
from clustering.jit import kernel

CHUNK = 64  # pixels: one cache line, and one vector instruction
MAX_CANVAS = 400_000_000


class Rows(NamedTuple):
    """A row of ink (0 to 255) for each glyph, with a column for each pixel of the canvas.

    The most telling pixels come first, and a row ends with its last ink. So a far pair is ruled
    out early, and one wide glyph adds nothing to the cost of the others.
    """

    chunks: Array  # (total, CHUNK) uint8; chunks[0] is blank and belongs to no glyph
    first: Array  # glyph i has chunks[first[i] : first[i] + length[i]]
    length: Array

    def head(self, length: int) -> Array:
        """The first chunks of every row, as an (n, length, CHUNK) array."""
        steps = np.arange(length)
        return self.chunks[np.where(steps < self.length[:, None], self.first[:, None] + steps, 0)]


def lay_out(glyphs: Glyphs) -> Rows:
    images = (glyphs.pixels, glyphs.starts, glyphs.shapes)
    moments = np.zeros((len(glyphs), 3), np.int64)
    _add_moments(*images, moments)
    # np.rint rounds halves to even, as Python's round does.
    centres = np.rint(moments[:, 1:] / np.maximum(moments[:, :1], 1)).astype(np.int64)
    corners = centres.max(axis=0) - centres
    height, width = (corners + glyphs.shapes).max(axis=0).tolist()
    if height * width > MAX_CANVAS:
        raise InputError(f"dbscan would need a canvas of {width} x {height} pixels: over the limit")

    tallies = np.zeros((height, width, 3), np.float32)
    _tally(*images, corners, tallies)
    inked = np.flatnonzero(tallies[..., 0])
    share, mean, mean_square = tallies.reshape(-1, 3)[inked].T / len(glyphs)
    rarity = -np.log2(share) // 3  # comes before variance, to keep the rows of usual glyphs short
    columns = np.zeros((height, width), np.int32)
    columns.flat[inked[np.lexsort((mean**2 - mean_square, rarity))]] = np.arange(len(inked))

    last, first = np.zeros((2, len(glyphs)), np.int64)
    _scatter(*images, corners, columns, first, last, np.empty(0, np.uint8))
    length = last // CHUNK + 1
    first = 1 + np.cumsum(length) - length
    chunks = np.zeros((1 + length.sum(), CHUNK), np.uint8)
    _scatter(*images, corners, columns, first, last, chunks.ravel())
    return Rows(chunks, first, length)


@kernel
def _add_moments(pixels: Array, starts: Array, shapes: Array, moments: Array) -> None:
    for glyph in range(len(shapes)):
        total = down = across = 0
        for y in range(shapes[glyph, 0]):
            for x in range(shapes[glyph, 1]):
                ink = 255 - pixels[starts[glyph] + y * shapes[glyph, 1] + x]
                total, down, across = total + ink, down + ink * y, across + ink * x
        moments[glyph, 0], moments[glyph, 1], moments[glyph, 2] = total, down, across


@kernel
def _tally(pixels: Array, starts: Array, shapes: Array, corners: Array, tallies: Array) -> None:
    """At each place on the canvas: how many glyphs have ink, its sum and its sum of squares."""
    for glyph in range(len(shapes)):
        top, left = corners[glyph, 0], corners[glyph, 1]
        for y in range(shapes[glyph, 0]):
            for x in range(shapes[glyph, 1]):
                ink = 255 - pixels[starts[glyph] + y * shapes[glyph, 1] + x]
                if ink:
                    tallies[top + y, left + x, 0] += 1
                    tallies[top + y, left + x, 1] += ink
                    tallies[top + y, left + x, 2] += ink * ink


@kernel
def _scatter(
    pixels: Array,
    starts: Array,
    shapes: Array,
    corners: Array,
    columns: Array,
    first: Array,
    last: Array,
    rows: Array,
) -> None:
    """Note each glyph's last inked column, and write its ink if there are rows to write in."""
    for glyph in range(len(shapes)):
        for y in range(shapes[glyph, 0]):
            for x in range(shapes[glyph, 1]):
                ink = 255 - pixels[starts[glyph] + y * shapes[glyph, 1] + x]
                if ink:
                    column = columns[corners[glyph, 0] + y, corners[glyph, 1] + x]
                    last[glyph] = max(last[glyph], column)
                    if len(rows):
                        rows[first[glyph] * CHUNK + column] = ink
