"""A page's lines as pieces of ink. A glyph is a run of consecutive pieces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustering.glyphs import Glyphs, unplaced
from clustering.jit import kernel
from clustering.pages.strips import BASELINE, X_HEIGHT

PIECE = np.dtype(
    [
        ("line", "i4"),
        ("box", "i4", 4),  # left, top, right, bottom in the strip
        ("solid", "i4", 4),  # the same without its soft edges
        ("core", "i4", 2),  # left and right of its ink at the height of small letters
        ("ink", "f4"),  # in full pixels
        ("severed", "f4"),  # the ink that is cut through to part it from the pieces before it
    ]
)
RUN = np.dtype([("first", "i4"), ("end", "i4")])  # pieces, with `end` exclusive
MOST_PIECES = 8
WIDEST = 2.8 * X_HEIGHT
WIDEST_GAP = 0.4 * X_HEIGHT  # inside one glyph


class Pieces(NamedTuple):
    """Line by line, and from left to right."""

    table: np.ndarray  # of PIECE
    pixels: np.ndarray  # each piece's box, row by row, from 0 for paper to 255 for ink

    @classmethod
    def join(cls, parts: Sequence["Pieces"]) -> "Pieces":
        """The lines of one part after those of another."""
        table = np.concatenate([np.empty(0, PIECE), *(part.table for part in parts)])
        lines = np.cumsum([0, *(part.table["line"].max(initial=0) + 1 for part in parts)])
        table["line"] += np.repeat(lines[:-1], [len(part.table) for part in parts])
        return cls(table, np.concatenate([np.empty(0, np.uint8), *(part.pixels for part in parts)]))

    def check(self, lines: int) -> None:
        """Raise ValueError if stored pieces would lead the kernels astray."""
        if self.table.dtype != PIECE or self.pixels.dtype != np.uint8:
            raise ValueError("not pieces")
        sides = (self.table["box"][:, 2:] - self.table["box"][:, :2]).astype(np.int64)
        in_order = (np.diff(self.table["line"], prepend=0, append=lines) >= 0).all()
        if not in_order or (sides < 1).any() or sides.prod(1).sum() != len(self.pixels):
            raise ValueError("the pieces do not fit their pixels")

    def line_starts(self) -> np.ndarray:
        """The first piece of each line that has any, and the number of pieces."""
        return np.flatnonzero(np.diff(self.table["line"], prepend=-1, append=-2))

    def gaps(self) -> tuple[np.ndarray, np.ndarray]:
        """The blank width before each piece: between boxes, and between cores. May be negative."""
        shift = 1e5 * self.table["line"][:, None]  # so that lines follow each other, far apart
        found = []
        for left, right in ((self.table["box"][:, ::2] + shift).T, (self.table["core"] + shift).T):
            before = np.maximum.accumulate(np.append(-1e5, right))[:-1]
            found.append((np.minimum.accumulate(left[::-1])[::-1] - before).astype(np.float32))
        return found[0], found[1]

    def overlaps(self) -> np.ndarray:
        """From 0 to 1: how much of each piece, or of the one before it, lies over the other."""
        widths = self.table["box"][:, 2] - self.table["box"][:, 0]
        return (-self.gaps()[0] / np.minimum(widths, np.roll(widths, 1))).clip(0, 1)

    def runs(self) -> np.ndarray:
        """Every run that could be a glyph, ordered by its first piece."""
        return as_runs(*_runs(self.table["box"].copy(), self.gaps()[0]))

    def stacks(self) -> np.ndarray:
        """The runs of a first guess: connected ink, with whatever stands over or under it."""
        firsts = np.flatnonzero((self.overlaps() < 0.5) & (self.table["severed"] == 0))
        return as_runs(firsts, np.append(firsts[1:], len(self.table))[: len(firsts)])

    def mask(self, runs: np.ndarray) -> np.ndarray:
        """Whether each piece is in one of the runs."""
        size = len(self.table) + 1
        begun, ended = (np.bincount(runs[edge], minlength=size) for edge in ("first", "end"))
        return np.cumsum(begun - ended)[:-1] > 0

    def lines(self, runs: np.ndarray) -> np.ndarray:
        return self.table["line"][runs["first"]]

    def ink(self, runs: np.ndarray) -> np.ndarray:
        before = np.append(0, np.cumsum(self.table["ink"], dtype=float))
        return (before[runs["end"]] - before[runs["first"]]).astype(np.float32)

    def boxes(self, runs: np.ndarray) -> np.ndarray:
        return _around(self.table["box"], runs)

    def solid_boxes(self, runs: np.ndarray) -> np.ndarray:
        return _around(self.table["solid"], runs)

    def cores(self, runs: np.ndarray) -> np.ndarray:
        """(n, 2): the left and right of each run's ink at the height of small letters."""
        return _around(self.table["core"].repeat(2, 1), runs)[:, ::2]

    def glyphs(self, runs: np.ndarray) -> Glyphs:
        """The picture of each run, dark on white. Boxes in `places` are those in the strip."""
        boxes, places = self.boxes(runs), unplaced(len(runs))
        places["line"], places["box"] = self.lines(runs), boxes
        places["baseline"] = BASELINE - boxes[:, 1]
        shapes = (boxes[:, 2:] - boxes[:, :2])[:, ::-1].astype(np.int64, order="C")
        pixels = np.full(shapes.prod(1).sum(), 255, np.uint8)
        spans = runs["first"].copy(), runs["end"].copy()
        _paste(self.pixels, self.table["box"].copy(), *spans, boxes, pixels)
        return Glyphs([""] * len(runs), pixels, shapes, places)


def as_runs(firsts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    runs = np.empty(len(firsts), RUN)
    runs["first"], runs["end"] = firsts, ends
    return runs


def _around(boxes: np.ndarray, runs: np.ndarray) -> np.ndarray:
    # Copies have one layout in memory, so that a kernel is compiled only once.
    return _boxes(boxes.copy(), runs["first"].copy(), runs["end"].copy())


@kernel
def _runs(boxes: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    firsts, ends = np.empty((2, MOST_PIECES * len(boxes)), np.int32)
    count = 0
    for first in range(len(boxes)):
        left, right = boxes[first, 0], boxes[first, 2]
        for last in range(first, min(first + MOST_PIECES, len(boxes))):
            left, right = min(left, boxes[last, 0]), max(right, boxes[last, 2])
            if last > first and (gaps[last] > WIDEST_GAP or right - left > WIDEST):
                break
            firsts[count], ends[count] = first, last + 1
            count += 1
    return firsts[:count], ends[:count]


@kernel
def _boxes(boxes: np.ndarray, firsts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    around = np.empty((len(firsts), 4), np.int32)
    for run in range(len(firsts)):
        left, top, right, bottom = boxes[firsts[run]]
        for piece in range(firsts[run] + 1, ends[run]):
            left, top = min(left, boxes[piece, 0]), min(top, boxes[piece, 1])
            right, bottom = max(right, boxes[piece, 2]), max(bottom, boxes[piece, 3])
        around[run] = left, top, right, bottom
    return around


@kernel
def _paste(
    ink: np.ndarray,
    boxes: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    around: np.ndarray,
    pictures: np.ndarray,
) -> None:
    sources = np.zeros(len(boxes) + 1, np.int64)
    sources[1:] = np.cumsum((boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1]))
    start = 0
    for run in range(len(firsts)):
        left, top, right, bottom = around[run]
        for piece in range(firsts[run], ends[run]):
            source, width = sources[piece], boxes[piece, 2] - boxes[piece, 0]
            for y in range(boxes[piece, 1], boxes[piece, 3]):
                target = start + (y - top) * (right - left) + boxes[piece, 0] - left
                for x in range(width):
                    pictures[np.uint64(target + x)] -= ink[np.uint64(source + x)]
                source += width
        start += (right - left) * (bottom - top)
