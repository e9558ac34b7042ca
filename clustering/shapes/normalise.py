"""Redrawing every glyph centred, blurred and at nearly one size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clustering.glyphs import Glyphs
from clustering.shapes.ink import Tones, batches, ink_of, tones_of
from clustering.shapes.threads import threaded

SIDE = 20  # of the canvas, in cells
SPREAD = 3.5  # the standard deviation of a usual glyph's ink, in cells
FIT = 4.2  # the canvas holds at least this many standard deviations each way
RESIZING = 0.8  # 0 would keep the glyphs' relative sizes, and 1 would make them all equal
SMALLEST = 0.16  # in type sizes: smaller marks are enlarged no further
BLUR = 0.7  # in cells
PIXEL_BLUR = 0.5  # in pixels, at least: below this the pixel grid would show


class Layout(NamedTuple):
    """Where each glyph's ink lies, in pixels, as (vertical, horizontal). Zeros for a blank."""

    tones: Tones
    centres: np.ndarray
    spreads: np.ndarray  # standard deviations, which a stray pixel moves less than it does a box

    def type_size(self) -> float:
        """The vertical spread of a usual letter, even where most images are specks."""
        heights = self.spreads[self.spreads[:, 0] > 0, 0]
        if not len(heights):
            return 1.0
        tall = np.sort(heights)[int(0.9 * (len(heights) - 1))]
        return float(np.median(heights[heights > 0.3 * tall]))

    def take(self, indices: np.ndarray) -> "Layout":
        light_on_dark, paper, contrast = self.tones
        tones = Tones(light_on_dark, paper[indices], contrast[indices])
        return Layout(tones, self.centres[indices], self.spreads[indices])


def measure(glyphs: Glyphs, light_on_dark: bool) -> Layout:
    tones = tones_of(glyphs, light_on_dark)
    centres, spreads = np.zeros((2, len(glyphs), 2), np.float32)

    def measure_batch(batch: np.ndarray) -> None:
        ink = ink_of(glyphs, tones, batch)
        for axis, profile in enumerate((np.einsum("gyx->gy", ink), np.einsum("gyx->gx", ink))):
            shares = profile / profile.sum(1, keepdims=True, dtype=np.float64)
            positions = np.arange(shares.shape[1])
            centres[batch, axis] = centre = shares @ positions
            # A pixel is a square, whose own variance makes this the same at every resolution.
            spreads[batch, axis] = np.sqrt(shares @ positions**2 - centre**2 + 1 / 12)

    threaded(measure_batch, batches(glyphs, tones))
    return Layout(tones, centres, spreads)


def redraw(
    glyphs: Glyphs,
    layout: Layout,
    type_size: float,
    use: Callable[[np.ndarray, np.ndarray], object],
) -> None:
    """Call `use(indices, pictures)` on batches of all glyphs but blanks, from several threads.

    A picture is SIDE x SIDE ink. One Gaussian resampling shifts, scales and blurs.
    """
    sizes = np.sqrt((layout.spreads / type_size) ** 2 @ np.array([0.8, 0.35], "f") + SMALLEST**2)
    usual_cell = type_size / SPREAD
    cells = np.maximum(usual_cell * sizes[:, None] ** RESIZING, layout.spreads * (FIT / SIDE))
    # Enlarging a small mark must not enlarge its noise.
    blurs = np.maximum(BLUR * np.maximum(cells, usual_cell), PIXEL_BLUR)

    def redraw_batch(batch: np.ndarray) -> None:
        ink = ink_of(glyphs, layout.tones, batch)
        rows, columns = (
            _resampling(length, layout.centres[batch, axis], cells[batch, axis], blurs[batch, axis])
            for axis, length in enumerate(ink.shape[1:])
        )
        use(batch, rows @ ink @ columns.transpose(0, 2, 1))

    threaded(redraw_batch, batches(glyphs, layout.tones))


def pictures_of(glyphs: Glyphs, layout: Layout, type_size: float) -> np.ndarray:
    """(n, SIDE, SIDE): all pictures at once, which suits a sample."""
    pictures = np.zeros((len(glyphs), SIDE, SIDE), np.float32)
    redraw(glyphs, layout, type_size, pictures.__setitem__)
    return pictures


def _resampling(
    length: int, centres: np.ndarray, cells: np.ndarray, blurs: np.ndarray
) -> np.ndarray:
    """(n, SIDE, length): each pixel's weight in each cell, along one axis, up to a factor."""
    targets = centres + cells * (np.arange(SIDE, dtype=np.float32)[:, None] - (SIDE - 1) / 2)
    # The glyphs run along the last axis here, as numpy is slow over short rows.
    offsets = np.arange(length, dtype=np.float32)[:, None] - targets[:, None]
    offsets *= offsets
    offsets *= -0.5 / blurs**2
    weights = np.exp(np.maximum(offsets, -12, out=offsets), out=offsets)  # no slow subnormals
    return np.ascontiguousarray((weights / blurs).transpose(2, 0, 1))
