"""A page's lines, words and glyphs: what PAGE, ALTO, hOCR and box files have in common."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

UNNAMED = "\N{REPLACEMENT CHARACTER}"  # the text of a glyph that nothing names
SLACK = 2  # pixels by which programs differ on the size of one page


class Box(NamedTuple):
    """In the scan's pixels. y runs down, and `right` and `bottom` are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def is_empty(self) -> bool:
        return self.right <= self.left or self.bottom <= self.top

    def within(self, width: int, height: int) -> "Box":
        """The part that lies on a page of that size."""
        left, top, right, bottom = self
        return Box(max(left, 0), max(top, 0), min(right, width), min(bottom, height))


class TextGlyph(NamedTuple):
    box: Box
    text: str
    confidence: float = 1.0
    number: int = 0  # which box of its box file it is, counted from 1


class TextLine(NamedTuple):
    box: Box
    text: str = ""  # in logical order, with spaces between words
    words: Sequence[Sequence[TextGlyph]] = ()  # empty if the glyphs are not known
    outline: Sequence[tuple[int, int]] = ()  # (x, y) corners, if it is known better than by `box`
    baseline: Sequence[tuple[int, int]] = ()  # (x, y) from left to right, if known

    @classmethod
    def of(cls, words: Sequence[Sequence[TextGlyph]]) -> "TextLine":
        """The line that these words make up."""
        box = Box.around(glyph.box for word in words for glyph in word)
        return cls(box, " ".join(map(text_of, words)), words)


class PageLayout(NamedTuple):
    width: int
    height: int
    regions: Sequence[Sequence[TextLine]]  # in reading order

    @property
    def lines(self) -> list[TextLine]:
        return [line for region in self.regions for line in region]

    @property
    def glyphs(self) -> list[TextGlyph]:
        return [glyph for line in self.lines for word in line.words for glyph in word]


def text_of(word: Sequence[TextGlyph]) -> str:
    return "".join(glyph.text or UNNAMED for glyph in word)


def confidence_of(glyphs: Iterable[TextGlyph]) -> float:
    """A word or a line is as sure as its least sure glyph."""
    return min((glyph.confidence for glyph in glyphs), default=1.0)


def check_page_size(stated: tuple[float, float], actual: tuple[int, int]) -> None:
    """Both are (width, height). A file that leaves the size out states 0."""
    if any(side and abs(side - true) > SLACK for side, true in zip(stated, actual, strict=True)):
        raise ValueError(
            "its coordinates are for an image of {:g} x {:g} pixels, but the scan has {} x {}; "
            "use the image that it was made for".format(*stated, *actual)
        )
