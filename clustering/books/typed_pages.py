"""A book's typed pages as lines, on which any settings of cutting and reading can be tried."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from clustering.books.scanning import cut_page, lines_and_text
from clustering.books.teaching import TYPED_ENOUGH, as_typed
from clustering.errors import InputError
from clustering.files.finding import report_unreadable
from clustering.files.known import Known, what_is_known
from clustering.files.pages import find_pages, read_page
from clustering.files.scans import Scan
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.typed.held_out import (
    MOST_FOLDS,
    MOST_TESTED,
    HeldOut,
    LabelledPage,
    held_out,
    printed_length,
)
from clustering.naming.typed.transcription import learn_aligner, with_symbols
from clustering.pages.strips import Strip

FEWEST_PAGES = 2  # one to learn from, and one to read


class TypedScan(NamedTuple):
    scan: Scan
    pixels: np.ndarray
    known: Known


class TypedLines(NamedTuple):
    """A page as far as it is the same under all settings."""

    title: str
    strips: list[Strip]
    text: str


def typed_text(known: Known) -> str:
    """Empty if the page's glyphs are given, since such a page is not cut."""
    return "" if known.layout and known.layout.glyphs else known.typed.strip()


def read_knowns(
    root: Path, scans: Sequence[Scan], skip_unreadable: bool
) -> tuple[dict[Scan, Known], list[str]]:
    """What the files beside each page know, and a line for each page that was skipped."""
    knowns, errors = {}, []
    for scan in scans:
        try:
            knowns[scan] = what_is_known(root, scan)
        except InputError as error:
            errors.append(str(error))
    return knowns, report_unreadable(str(root), errors, len(scans), bool(knowns), skip_unreadable)


def read_typed_scans(path: Path, skip_unreadable: bool) -> tuple[list[TypedScan], list[str]]:
    """As many typed pages as a reader learns from, from all over the book; and what was skipped."""
    root, scans, skipped = find_pages(path, skip_unreadable=skip_unreadable)
    knowns, unread = read_knowns(root, scans, skip_unreadable)
    sizes = {scan: len(text) for scan, known in knowns.items() if (text := typed_text(known))}
    chosen, errors = [], []
    enough = -(-TYPED_ENOUGH * len(sizes) // max(sum(sizes.values()), 1))
    count, typed = min(len(sizes), max(enough, MOST_FOLDS), MOST_TESTED), list(sizes)
    for scan in (typed[step * len(typed) // count] for step in range(count)):
        try:
            chosen.append(TypedScan(scan, read_page(root, scan), knowns[scan]))
        except InputError as error:
            errors.append(str(error))
    unread += report_unreadable(str(root), errors, len(scans), True, skip_unreadable)
    return chosen, [*skipped, *unread]


def fitting_pages(scans: Sequence[TypedScan]) -> tuple[list[TypedLines], HeldOut | None]:
    """The pages whose text is found on them, and their error with the shipped settings.

    There is no error if too few are left.
    """
    with threadpool_limits(1):
        pages = [
            TypedLines(scan.title, *lines_and_text(pixels, scan, known))
            for scan, pixels, known in scans
        ]
        while len(pages) >= FEWEST_PAGES:
            labelled, names = _labelled(pages, ReadingSettings())
            if labelled and all(each.texts for each in labelled):
                return pages, held_out(labelled, names, ReadingSettings())
            pages = [page for page, each in zip(pages, labelled, strict=False) if each.texts]
    return pages, None


def reading_error(pages: Sequence[TypedLines], settings: ReadingSettings) -> HeldOut:
    """Cut the pages, align their text, and read each with the letters of the others."""
    # One thread, or the last digits would depend on the number of cores.
    with threadpool_limits(1):
        labelled, names = _labelled(pages, settings)
        if labelled:
            return held_out(labelled, names, settings)
    characters = sum(len(page.text) for page in pages)
    return HeldOut(characters, characters, len(pages))


def _labelled(
    pages: Sequence[TypedLines], settings: ReadingSettings
) -> tuple[list[LabelledPage], list[str]]:
    """With the names of the symbols. Both are empty if no text fits its page."""
    typed = [as_typed(cut_page(page.strips, page.text, settings)) for page in pages]
    _, aligned = learn_aligner(typed, settings)
    names = sorted({name for each in aligned for name in each.names})
    return [
        LabelledPage(page.pieces, with_symbols(each, names), each.texts, printed_length(page.text))
        for page, each in zip(typed, aligned, strict=False)
    ], names
