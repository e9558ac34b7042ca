"""Cutting out the glyphs that a box, PAGE or ALTO file marks on a page."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustering.errors import InputError
from clustering.files.images import square
from clustering.files.layout import UNNAMED, PageLayout
from clustering.files.scans import Scan, printable
from clustering.glyphs import NOWHERE, PLACE, Glyphs

MOST_COVERS = 20  # how often the boxes of a page may cover it
MOST_BLANK = 0.2  # the share of boxes on bare paper, beyond which they belong to another image
FEWEST_TO_JUDGE = 30  # boxes


class Boxed(NamedTuple):
    glyphs: Glyphs  # in the order of the layout, on page 0, with their lines if the file marks them
    labels: list[str | None]
    skipped: list[str]  # a line for each empty box


def cut_glyphs(page: np.ndarray, scan: Scan, layout: PageLayout, file: Path) -> Boxed:
    """`page` holds the pixels of `scan`, and `layout` came from `file`."""
    numbered = [
        glyph._replace(number=glyph.number or n) for n, glyph in enumerate(layout.glyphs, 1)
    ]
    marked = [glyph for glyph in numbered if not glyph.box.is_empty]
    boxes = [glyph.box for glyph in marked]
    pictures = [page[top:bottom, left:right] for left, top, right, bottom in boxes]
    if sum(picture.size for picture in pictures) > MOST_COVERS * max(page.size, 10**6):
        raise InputError(
            f"{file}: its boxes are over the limit of {MOST_COVERS} times the pixels of the page, "
            "so they cannot be single glyphs"
        )
    is_box_file = file.suffix.lower() == ".box"
    # One box file numbers the glyphs of all its pages. Elsewhere each page begins at 1.
    is_counted_on = is_box_file and file.stem != scan.own_stem
    glyphs = Glyphs.pack(
        [square(picture, scan.aspect) for picture in pictures],
        glyph_names(scan, boxes, [each.number for each in marked], is_counted_on),
        _places(layout, knows_lines=not is_box_file or len(layout.lines) > 1),
    )
    _check_fit(glyphs, page, file)
    return Boxed(
        glyphs,
        [None if glyph.text in ("", UNNAMED) else glyph.text for glyph in marked],
        [
            f"{printable(file.name)}: box {glyph.number} ({glyph.text}) is empty"
            for glyph in numbered
            if glyph.box.is_empty
        ],
    )


def glyph_names(
    scan: Scan, boxes: Iterable[Sequence[int]], numbers: Iterable[int], is_counted_on: bool = False
) -> list[str]:
    """PAGE#NUMBER_LEFT-BOTTOM, with y from below as in a box file."""
    start = f"{scan.path}#" + (f"{scan.number:04}-" if scan.number and not is_counted_on else "")
    return [
        f"{start}{number:05}_{box[0]}-{scan.height - box[3]}"
        for number, box in zip(numbers, boxes, strict=False)
    ]


def _places(layout: PageLayout, knows_lines: bool) -> np.ndarray:
    rows = [
        (0, number if knows_lines else NOWHERE, box, np.nan, knows_lines and position == 0)
        for number, line in enumerate(layout.lines)
        for word in line.words
        for position, box in enumerate(glyph.box for glyph in word if not glyph.box.is_empty)
    ]
    return np.array(rows, PLACE)


def _check_fit(glyphs: Glyphs, page: np.ndarray, file: Path) -> None:
    """A box file does not state the size of its image, but the ink shows whether it fits."""
    if len(glyphs) < FEWEST_TO_JUDGE:
        return
    paper, starts = np.median(page[::8, ::8]), glyphs.starts[:-1]
    darkest, lightest = (each.reduceat(glyphs.pixels, starts) for each in (np.minimum, np.maximum))
    contrast = np.maximum(paper - darkest, lightest - paper)
    blank = int((contrast <= np.quantile(contrast, 0.95) / 6).sum())
    if blank > MOST_BLANK * len(glyphs):
        raise InputError(
            f"{file}: {blank} of its {len(glyphs)} boxes hold no ink; was it made for another "
            "image, or another size of this one?"
        )
