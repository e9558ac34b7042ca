"""A page image with a Tesseract box file: `label left bottom right top page`, y from below."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from clustering.errors import InputError
from clustering.files.images import read_image, to_grey
from clustering.files.text import read_text

NUMBER = re.compile(r"-?\d+")
# A label, four or five numbers, and any further columns.
FORMS = [
    re.compile(rf"(.{{1,99}}?)((?:{gap}-?\d+){{4,5}})(?:{gap}.*)?")
    for gap in (r"\s+", r"\s*;\s*", r"\s*,\s*")
]


class Box(NamedTuple):
    label: str
    left: int
    bottom: int
    right: int
    top: int
    page: int = 0


def cut_boxes(image: Path, box_file: Path) -> Iterator[tuple]:
    """Each box's name, pixels and label. The name holds its number and its place on the page."""
    read_page = lru_cache(maxsize=1)(lambda page: to_grey(read_image(image, page)))
    for number, (line, box) in enumerate(_read_boxes(box_file), 1):
        page = read_page(box.page)
        height, width = page.shape
        fits = 0 <= box.left < min(box.right, width) and 0 <= box.bottom < min(box.top, height)
        if not fits or box.right > width + 1 or box.top > height + 1:
            raise InputError(
                f"{box_file}, line {line}: the box is empty, or outside the page of "
                f"{width} x {height} pixels"
            )
        pixels = page[max(height - box.top, 0) : height - box.bottom, box.left : box.right]
        yield (
            f"{number:05}_{box.left}-{box.bottom}",
            pixels.copy(),
            box.label,
            box.page,
            page.shape,
            (box.left, max(height - box.top, 0), min(box.right, width), height - box.bottom),
        )


def _read_boxes(path: Path) -> Iterator[tuple[int, Box]]:
    started = False
    for line, text in enumerate(read_text(path).split("\n"), 1):
        numbers = len(NUMBER.findall(text))
        marks_a_gap = text[:1].isspace() and len(text.split()) == 5
        is_title = not started and numbers < 4
        if marks_a_gap or is_title or not text.strip(" \t;,"):
            continue
        box = _parse(text.strip())
        if box is None or text.startswith("WordStr"):
            raise InputError(f"{path}, line {line}: expected `label left bottom right top page`")
        started = True
        yield line, box
    if not started:
        raise InputError(f"{path}: holds no boxes")


def _parse(text: str) -> Box | None:
    for form in FORMS:
        if found := form.fullmatch(text):
            return Box(found[1], *map(int, NUMBER.findall(found[2])))
    return None
