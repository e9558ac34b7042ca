"""All that is measured on glyphs before any parameter applies."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from clustering.glyphs import Glyphs
from clustering.shapes.features import COARSE, FINE, principal_axes, project
from clustering.shapes.normalise import Layout, measure, pictures_of, redraw
from clustering.shapes.polarity import in_one_polarity
from clustering.shapes.sizes import sample
from clustering.shapes.standing import lifts, line_scales

FINE_STEP = np.float32(1 / 400)  # a byte holds a fine coordinate, as a book has a million glyphs


class Frame(NamedTuple):
    """What shapes must share to be compared."""

    light_on_dark: bool
    type_size: float
    axes: np.ndarray


class Shapes(NamedTuple):
    frame: Frame
    # (n, COARSE + 1), nearly free of size. The last is the length that the axes miss, which marks
    # a rare shape.
    outlines: np.ndarray
    fine: np.ndarray  # (n, FINE) int8: the further coordinates, in units of FINE_STEP
    sizes: np.ndarray  # (n, 2): height and width in type sizes; zeros for a blank
    line_scales: np.ndarray  # (n,): the log size of the type around each glyph; 0 off a line
    lifts: np.ndarray  # (n,): how high each stands on its line; all 0 if there are no lines
    pages: np.ndarray  # (n,), as in the glyphs' places

    def take(self, chosen: np.ndarray | slice) -> "Shapes":
        return Shapes(self.frame, *(column[chosen] for column in self[1:]))

    def details(self) -> np.ndarray:
        """(n, COARSE + FINE): the coordinates along all of the frame's axes."""
        return np.column_stack([self.outlines[:, :COARSE], self.fine * FINE_STEP])

    def sizes_on_line(self) -> np.ndarray:
        """`sizes`, each in the type size of the glyph's own line."""
        return self.sizes / np.exp(self.line_scales)[:, None]


_measured: WeakKeyDictionary[Glyphs, Shapes] = WeakKeyDictionary()


def shapes_of(glyphs: Glyphs) -> Shapes:
    """Kept while `glyphs` lives: a method, matching and the result page all ask for them."""
    if glyphs not in _measured:
        uniform, light_on_dark = in_one_polarity(glyphs)
        layout = measure(uniform, light_on_dark)
        type_size = layout.type_size()
        chosen = sample(layout.spreads / type_size)
        axes = principal_axes(pictures_of(uniform.take(chosen), layout.take(chosen), type_size))
        _measured[glyphs] = _shapes(Frame(light_on_dark, type_size, axes), uniform, layout)
    return _measured[glyphs]


def shapes_in(frame: Frame, glyphs: Glyphs) -> Shapes:
    """Shapes that can be compared with others of that frame, whose polarity the glyphs have."""
    return _shapes(frame, glyphs, measure(glyphs, frame.light_on_dark))


def _shapes(frame: Frame, glyphs: Glyphs, layout: Layout) -> Shapes:
    outlines = np.zeros((len(glyphs), COARSE + 1), np.float32)
    fine = np.zeros((len(glyphs), FINE), np.int8)

    def store(batch: np.ndarray, pictures: np.ndarray) -> None:
        along = project(pictures, frame.axes)
        outlines[batch, :COARSE] = along[:, :COARSE]
        fine[batch] = np.rint(along[:, COARSE:] / FINE_STEP).clip(-127, 127)

    redraw(glyphs, layout, frame.type_size, store)
    outlines[:, COARSE] = np.sqrt(np.maximum(1 - np.einsum("ij,ij->i", outlines, outlines), 0))
    sizes = layout.spreads / frame.type_size
    # The centre of a picture's first row lies half a pixel below its top.
    rises = (glyphs.places["baseline"] - layout.centres[:, 0] - 0.5) / frame.type_size
    scales = line_scales(glyphs.places, outlines, sizes)
    pages = glyphs.places["page"].copy()
    return Shapes(frame, outlines, fine, sizes, scales, lifts(rises, outlines, sizes), pages)
