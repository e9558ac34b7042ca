"""Telling scanned pages from cut-out glyphs."""

from contextlib import suppress
from pathlib import Path

from clustering.errors import InputError
from clustering.files.finding import find_images
from clustering.files.known import known_layout
from clustering.files.pages import read_page, scans_in
from clustering.files.scans import Scan
from clustering.pages.lines import is_page

KINDS = ("pages", "glyphs")
SAMPLE = 9  # images that decide
SMALLEST = 60  # the width of an image that could hold a line
BLANK_PAGE = 400  # the least side of a page without print


def needs_cutting(source: Path, kind: str | None = None) -> bool:
    """Whether the input is pages, of which at least one does not have its glyphs marked."""
    if kind not in (None, *KINDS):
        raise InputError(f"the input is {' or '.join(KINDS)}, not {kind}")
    if kind == "glyphs":
        return False
    folder, files = find_images(source, with_pdfs=True)
    root, sample = Path(folder), []
    for file in files[:: len(files) // SAMPLE + 1]:
        with suppress(InputError):  # the loader reports it
            scans = scans_in(root, file)
            sample += scans[:: len(scans) // SAMPLE + 1]
    if not kind and 2 * sum(scan.width >= SMALLEST for scan in sample) <= len(sample):
        return False
    if all(_is_boxed(root, file) for file in files):
        return False
    return bool(kind) or _are_pages(root, sample)


def _is_boxed(root: Path, file: str) -> bool:
    with suppress(InputError):
        layouts = (known_layout(root, scan)[0] for scan in scans_in(root, file))
        return all(layout and layout.glyphs for layout in layouts)
    return True


def _are_pages(root: Path, sample: list[Scan]) -> bool:
    """Some must show print, and most must either do so or be large enough for a blank page."""
    large = [scan for scan in sample if min(scan.width, scan.height) >= BLANK_PAGE]
    printed = sum(_shows_print(root, scan) for scan in sample if scan not in large)
    if 2 * (printed + len(large)) <= len(sample):
        return False
    return printed > 0 or any(_shows_print(root, scan) for scan in large)


def _shows_print(root: Path, scan: Scan) -> bool:
    with suppress(InputError):
        return is_page(read_page(root, scan))
    return False
