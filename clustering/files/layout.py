"""A page's lines, words and glyphs: what PAGE, ALTO, hOCR and box files have in common."""

from collections.abc import Sequence
from typing import NamedTuple


class Box(NamedTuple):
    """In the scan's pixels. y runs down, and `right` and `bottom` are exclusive."""

    left: int
    top: int
    right: int
    bottom: int


class TextGlyph(NamedTuple):
    box: Box
    text: str
    confidence: float = 1.0


class TextLine(NamedTuple):
    box: Box
    text: str = ""  # in logical order, with spaces between words
    words: Sequence[Sequence[TextGlyph]] = ()  # empty if the glyphs are not known
    outline: Sequence[tuple[int, int]] = ()  # (x, y) corners, if it is known better than by `box`
    baseline: Sequence[tuple[int, int]] = ()  # (x, y) from left to right, if known


class PageLayout(NamedTuple):
    width: int
    height: int
    regions: Sequence[Sequence[TextLine]]  # in reading order

    @property
    def lines(self) -> list[TextLine]:
        return [line for region in self.regions for line in region]
