"""Tesseract's box files: `label left bottom right top page`, with y counted from below.

A row is a glyph, or a letter with the box of its whole line (`lstmbox`), or a line (`WordStr`).
A space as the label ends a word, and a tab ends a line.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from clustering.files.layout import UNNAMED, Box, PageLayout, TextGlyph, TextLine
from clustering.files.scans import Scan
from clustering.files.text import read_text

NUMBER = re.compile(r"-?\d+")
# A label, four or five numbers, and any further columns.
FORMS = [
    re.compile(rf"(.{{1,99}}?)((?:{gap}-?\d+){{4,5}})(?:{gap}.*)?")
    for gap in (r"\s+", r"\s*;\s*", r"\s*,\s*")
]
WHOLE_LINE = re.compile(r"WordStr((?:\s+-?\d+){4,5})\s+#(.*)")
WORD_END, LINE_END = " ", "\t"
LONGEST_LINE = 500  # letters
LINE_OVERHANG = 10  # pixels: Tesseract's boxes of lines reach past the edge of the page


class Row(NamedTuple):
    line: int  # of the file
    number: int  # among the rows that are no gaps
    label: str
    edges: tuple[int, ...]  # left, bottom, right, top
    is_line: bool

    @property
    def is_gap(self) -> bool:
        return self.label in (WORD_END, LINE_END)


def pages_in(path: Path) -> dict[int, list[Row]]:
    pages: dict[int, list[Row]] = defaultdict(list)
    count = 0
    content = read_text(path)
    for line, text in enumerate(content.split("\n"), 1):
        is_title = not pages and len(NUMBER.findall(text)) < 4
        if is_title or not text.strip(" \t;,"):
            continue
        if whole := WHOLE_LINE.fullmatch(text.strip()):
            label, numbers = whole[2].strip(), whole[1]
        elif text[0].isspace() and len(text.split()) == 5:
            label, numbers = LINE_END if text[0] == LINE_END else WORD_END, text
        else:
            label, numbers = _split(text.strip(), line)
        values = [*map(int, NUMBER.findall(numbers)), 0]
        count += label not in (WORD_END, LINE_END)
        if len(values) > 4:
            pages[values[4]].append(Row(line, count, label, tuple(values[:4]), bool(whole)))
    if content.strip() and not pages:
        raise ValueError("holds no boxes")
    return pages or {0: []}  # for a blank page, Tesseract writes an empty file


def layout_of(rows: Sequence[Row], scan: Scan) -> PageLayout:
    """Without marks for the ends of lines, all glyphs stand in one."""
    lines = _whole_lines(rows, scan) if _has_lines_only(rows) else _lines_of_glyphs(rows, scan)
    return PageLayout(scan.width, scan.height, [list(lines)])


def write(path: Path, layout: PageLayout) -> None:
    """Glyphs, with the gaps that Tesseract's line recogniser trains on."""
    rows = []
    for line in layout.lines:
        for word, following in zip(line.words, [*line.words[1:], None], strict=False):
            # A label ends at the first space.
            rows += [(re.sub(r"\s", "␣", glyph.text or UNNAMED), glyph.box) for glyph in word]
            last = word[-1].box
            gap = last._replace(left=last.right - 1)
            rows.append((WORD_END if following else LINE_END, gap))
    text = "".join(
        f"{label} {left} {layout.height - bottom} {right} {layout.height - top} 0\n"
        for label, (left, top, right, bottom) in rows
    )
    path.write_text(text, encoding="utf-8", newline="\n")


def _split(text: str, line: int) -> tuple[str, str]:
    for form in FORMS:
        if found := form.fullmatch(text):
            return found[1], found[2]
    raise ValueError(f"line {line}: expected `label left bottom right top page`")


def _has_lines_only(rows: Sequence[Row]) -> bool:
    boxes = [row.edges for row in rows if not row.is_gap and not Box(*row.edges).is_empty]
    runs = (len(list(run)) for _, run in groupby(boxes))
    in_lines = sum(length for length in runs if 1 < length <= LONGEST_LINE)
    return 2 * in_lines > len(boxes) or any(row.is_line for row in rows)


def _whole_lines(rows: Sequence[Row], scan: Scan) -> Iterator[TextLine]:
    runs: list[list[Row]] = []
    for row in rows:
        if runs and (row.is_gap or row.edges == runs[-1][0].edges):
            runs[-1].append(row)
        elif not row.is_gap:
            runs.append([row])
    for run in runs:
        text = " ".join("".join(row.label for row in run).split())
        yield TextLine(_on_page(run[0], scan, LINE_OVERHANG), text)


def _lines_of_glyphs(rows: Sequence[Row], scan: Scan) -> Iterator[TextLine]:
    for _, line in groupby(rows, lambda row: row.label == LINE_END):
        words = [
            [TextGlyph(_on_page(row, scan, 1), row.label, number=row.number) for row in word]
            for is_gap, word in groupby(line, lambda row: row.is_gap)
            if not is_gap
        ]
        if words:
            yield TextLine.of(words)


def _on_page(row: Row, scan: Scan, overhang: int) -> Box:
    left, bottom, right, top = row.edges
    box = Box(left, scan.height - top, right, scan.height - bottom)
    inside = box.within(scan.width, scan.height)
    reach = max(-left, -bottom, right - scan.width, top - scan.height)
    if not box.is_empty and (inside.is_empty or reach > overhang):
        raise ValueError(
            f"line {row.line}: the box is outside the page of {scan.width} x {scan.height} "
            "pixels; was it made for another size of image?"
        )
    return inside
