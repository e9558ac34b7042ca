"""From each scan to its pieces of ink, with what the files beside it know."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from clustering.errors import InputError
from clustering.files.boxed import Boxed, cut_glyphs
from clustering.files.known import Known, what_is_known
from clustering.files.pages import read_page
from clustering.files.scans import Scan, printable
from clustering.naming.reading.settings import ReadingSettings
from clustering.pages.box_lines import on_lines
from clustering.pages.boxed_strips import as_in_strips
from clustering.pages.cutting import cut_pieces
from clustering.pages.lines import find_strips
from clustering.pages.page import CutPage, tidy
from clustering.pages.strips import HEIGHT, Strip


class Scanned(NamedTuple):
    """What is kept in memory of a page."""

    pieces: int = 0
    typed: int = 0  # characters
    text_file: str = ""
    boxed: Boxed | None = None
    error: str = ""


def scan_page(root: Path, scan: Scan, settings: ReadingSettings, file: Path) -> Scanned:
    """Save the page's pieces as `file`, unless its glyphs are given.

    If a file beside it cannot be read, the page is cut without it, and has that `error`.
    """
    try:
        pixels = read_page(root, scan)
    except InputError as damage:
        CutPage(cut_pieces([], 0, 0), [], "").save(file)
        return Scanned(error=str(damage))
    error = ""
    try:
        known = what_is_known(root, scan)
        if known.layout and known.layout_file and known.layout.glyphs:
            boxed = cut_glyphs(pixels, scan, known.layout, known.layout_file)
            glyphs = as_in_strips(on_lines(boxed.glyphs), find_strips(pixels, scan.aspect))
            return Scanned(boxed=boxed._replace(glyphs=glyphs))
    except InputError as damage:
        known, error = Known(), str(damage)
    page = cut_page(*lines_and_text(pixels, scan, known), settings)
    page.save(file)
    source = known.text_file or known.layout_file
    name = printable(source.name) if source else ""
    return Scanned(len(page.pieces.table), len(page.text), name, error=error)


def lines_and_text(pixels: np.ndarray, scan: Scan, known: Known) -> tuple[list[Strip], str]:
    """The lines keep the text of a layout file only if there is no transcription."""
    strips = find_strips(pixels, scan.aspect, known.layout)
    if known.text:
        strips = [strip._replace(text="") for strip in strips]
    return strips, tidy(known.typed)


def cut_page(strips: list[Strip], text: str, settings: ReadingSettings) -> CutPage:
    return CutPage(cut_pieces(strips, settings.thickest_cut, settings.shallowest_dip), strips, text)


def prepare_to_fork() -> None:
    """Load the kernels once for all processes, each of which then has one core."""
    cv2.setNumThreads(1)
    cut_pieces(
        [Strip(np.full((HEIGHT, 9), 255, np.uint8), np.zeros((2, 2)), np.ones(2), 0)], 1.0, 1.0
    )
