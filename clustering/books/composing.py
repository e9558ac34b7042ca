"""Setting a page's glyphs as words, lines and regions."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from clustering.books.rereading import PageGlyphs
from clustering.files.layout import UNNAMED, Box, PageLayout, TextGlyph, TextLine
from clustering.files.scans import Scan
from clustering.naming.reading.direction import reordering
from clustering.pages.page import CutPage
from clustering.pages.strips import BASELINE, X_HEIGHT

MARGIN = X_HEIGHT // 4  # around a line's ink


def compose(
    glyphs: PageGlyphs, names: Sequence[str], scan: Scan, page: CutPage | None, with_outlines: bool
) -> PageLayout:
    texts = [*names, UNNAMED]
    rows = zip(*(column.tolist() for column in glyphs), strict=True)
    regions: dict[int, list[TextLine]] = {}
    for number, own in groupby(rows, lambda row: row[0]):
        items: list[TextGlyph | None] = []  # None is a space
        for _, box, symbol, starts_word, confidence in own:
            items += [None] * starts_word
            items.append(TextGlyph(Box(*box), texts[symbol], round(confidence, 3)))
        order = reordering([item.text if item else " " for item in items])
        runs = groupby((items[at] for at in order), bool)
        line = TextLine.of([list(filter(None, run)) for is_word, run in runs if is_word])
        region = page.strips[number].region if page else 0
        if page and with_outlines:
            line = _outlined(line, page, number, scan)
        regions.setdefault(region, []).append(line)
    return PageLayout(scan.width, scan.height, list(regions.values()))


def _outlined(line: TextLine, page: CutPage, number: int, scan: Scan) -> TextLine:
    """With a baseline, and an outline that follows it."""
    strip, table = page.strips[number], page.pieces.table
    boxes = table["box"][slice(*np.searchsorted(table["line"], [number, number + 1]))]
    (left, top), (right, bottom) = boxes[:, :2].min(0) - MARGIN, boxes[:, 2:].max(0) + MARGIN
    columns = np.linspace(left, right, 2 + (right - left) // (10 * X_HEIGHT))

    def along(row: int) -> list[tuple[int, int]]:
        points = np.column_stack([columns, 0 * columns + row])
        found = strip.on_scan(np.tile(points, 2))[:, :2].clip(0, (scan.width, scan.height))
        return list(map(tuple, found.tolist()))

    return line._replace(outline=along(top) + along(bottom)[::-1], baseline=along(BASELINE))
