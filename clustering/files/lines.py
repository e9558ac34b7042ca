"""Line images with their text, as tesstrain and Kraken train on them."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from clustering.files.images import square
from clustering.files.layout import Box, PageLayout, TextLine
from clustering.files.scans import Scan

MARGIN = 0.1  # of a line's height
COMPRESSION = 1  # zlib's default takes several times as long


def write(folder: Path, layout: PageLayout, scan: Scan, page: np.ndarray) -> None:
    """STEM-001.png and STEM-001.gt.txt, and so on, for the lines that have text."""
    for number, line in enumerate(layout.lines, 1):
        if line.text.strip() and not line.box.within(scan.width, scan.height).is_empty:
            stem = f"{scan.stem}-{number:03}"
            picture = Image.fromarray(square(_picture(line, page), scan.aspect))
            picture.save(folder / f"{stem}.png", compress_level=COMPRESSION)
            (folder / f"{stem}.gt.txt").write_text(f"{line.text}\n", encoding="utf-8", newline="\n")


def _picture(line: TextLine, page: np.ndarray) -> np.ndarray:
    """On a slanting line, the box takes in parts of its neighbours. The outline keeps them out."""
    left, top, right, bottom = line.box
    margin = round(MARGIN * (bottom - top))
    wider = Box(left - margin, top - margin, right + margin, bottom + margin)
    left, top, right, bottom = wider.within(*page.shape[::-1])
    picture = page[top:bottom, left:right]
    if len(line.outline) < 3:
        return picture
    mask = Image.new("1", picture.shape[::-1])
    ImageDraw.Draw(mask).polygon([(x - left, y - top) for x, y in line.outline], fill=1, outline=1)
    paper = np.uint8(np.median(picture[::3, ::3]))
    return np.where(np.asarray(mask), picture, paper)
