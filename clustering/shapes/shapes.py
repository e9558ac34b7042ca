"""All that is measured on glyphs before any parameter applies."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from clustering.glyphs import Glyphs
from clustering.shapes.features import outlines, principal_axes
from clustering.shapes.normalise import measure, redraw
from clustering.shapes.polarity import is_light_on_dark

SAMPLE = 800
GIANT = 8  # in type sizes: a page or a picture, which says nothing about the letters


class Frame(NamedTuple):
    """What shapes must share to be compared."""

    light_on_dark: bool
    type_size: float
    axes: np.ndarray


class Shapes(NamedTuple):
    outlines: np.ndarray  # (n, d), nearly free of size
    sizes: np.ndarray  # (n, 2): height and width in type sizes; zeros for a blank
    frame: Frame


_measured: WeakKeyDictionary[Glyphs, Shapes] = WeakKeyDictionary()


def shapes_of(glyphs: Glyphs) -> Shapes:
    """Kept while `glyphs` lives, for the trials of a search and the report on a clustering."""
    if glyphs not in _measured:
        layout = measure(glyphs, is_light_on_dark(glyphs))
        type_size = layout.type_size()
        pictures, sizes = redraw(glyphs, layout, type_size), layout.spreads / type_size
        axes = principal_axes(pictures[sample(sizes)])
        frame = Frame(layout.light_on_dark, type_size, axes)
        _measured[glyphs] = Shapes(outlines(pictures, axes), sizes, frame)
    return _measured[glyphs]


def shapes_in(frame: Frame, glyphs: Glyphs) -> Shapes:
    """Shapes that can be compared with others of that frame."""
    layout = measure(glyphs, frame.light_on_dark)
    pictures = redraw(glyphs, layout, frame.type_size)
    return Shapes(outlines(pictures, frame.axes), layout.spreads / frame.type_size, frame)


def sample(sizes: np.ndarray) -> np.ndarray:
    """Glyphs spread evenly over the distinct sizes: neither order nor copies sway the choice."""
    distinct = np.unique(sizes[:, 0] + 1j * sizes[:, 1], return_index=True)[1]
    distinct = distinct[sizes[distinct, 0] < GIANT]
    return distinct[np.linspace(0, len(distinct) - 1, min(SAMPLE, len(distinct)), dtype=int)]
