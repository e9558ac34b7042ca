"""What the files that share a page's stem know about it."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from clustering.errors import InputError
from clustering.files import boxes, transcripts
from clustering.files.layout import UNNAMED, PageLayout, TextLine
from clustering.files.scans import Scan

# Where two files know as much, the first counts.
LAYOUT_ENDINGS = (".box", ".xml", ".page.xml", ".alto.xml", ".hocr", ".html")
LAYOUT_FOLDERS = ("page", "alto")  # where Transkribus puts STEM.xml
TEXT_ENDINGS = (".gt.txt", ".txt", ".txt.txt")  # Windows hides an ending, so people add another

Parsed = tuple[Mapping[int, Any], Callable[[Any, Scan], PageLayout]]  # pages, and their reader


class Known(NamedTuple):
    layout: PageLayout | None = None  # with glyphs, or with lines only
    text: str | None = None  # a transcription
    layout_file: Path | None = None
    text_file: Path | None = None

    @property
    def typed(self) -> str:
        """A transcription counts for more than a layout's text, which may be a machine's."""
        lines = self.layout.lines if self.layout else []
        return self.text or "\n".join(line.text for line in lines)


def what_is_known(root: Path, scan: Scan) -> Known:
    """Raises InputError if such a file is damaged, or is for another size of image."""
    layout, layout_file = known_layout(root, scan)
    if layout and not layout.lines:  # editors export such files for pages that nobody has touched
        layout, layout_file = None, None
    text, text_file = known_text(root, scan)
    return Known(layout, text, layout_file, text_file)


def known_text(root: Path, scan: Scan) -> tuple[str, Path] | tuple[None, None]:
    for path, is_own in text_files(root, scan):
        if not is_own and path == unparted_text(root, scan):
            continue
        with _naming(path):
            pages = transcripts.pages_in(path)
        text = "\n".join(pages if is_own else pages[scan.number - 1 : scan.number])
        if text.strip():
            return text, path
    return None, None


def known_layout(root: Path, scan: Scan) -> tuple[PageLayout, Path] | tuple[None, None]:
    """Glyphs count for more than lines with text, and those for more than bare lines."""
    found = []
    for path, is_own in layout_files(root, scan):
        with _naming(path):
            layout = _read_layout(path, scan, is_own)
        if layout and layout.glyphs:
            return layout, path
        if layout:
            found.append((layout, path))
    found.sort(key=lambda each: (not any(line.text for line in each[0].lines), not each[0].lines))
    return found[0] if found else (None, None)


def layout_files(root: Path, scan: Scan) -> Iterator[tuple[Path, bool]]:
    """Each with whether it is about this page alone, or about all the pages of its file."""
    yield from _beside(root, scan, LAYOUT_ENDINGS)
    for folder in LAYOUT_FOLDERS:
        if (path := scan.file(root).parent / folder / f"{scan.own_stem}.xml").is_file():
            yield path, True


def text_files(root: Path, scan: Scan) -> Iterator[tuple[Path, bool]]:
    """As `layout_files`, for transcriptions."""
    return _beside(root, scan, TEXT_ENDINGS)


def may_mark_glyphs(folder: Path) -> bool:
    """One look at a folder spares a search beside each of its images."""
    with suppress(OSError):
        names = map(str.lower, os.listdir(folder))
        return any(name.endswith((".box", ".xml")) or name in LAYOUT_FOLDERS for name in names)
    return False


def unparted_text(root: Path, scan: Scan) -> Path | None:
    """A text that is named for a file of several pages, but does not say where they end."""
    shared = (path for path, is_own in text_files(root, scan) if not is_own)
    return next((path for path in shared if b"\f" not in path.read_bytes()), None)


def _beside(root: Path, scan: Scan, endings: Sequence[str]) -> Iterator[tuple[Path, bool]]:
    image = str(scan.file(root))
    whole = os.path.splitext(image)[0]
    if scan.number:
        stems = [(f"{whole}-{scan.number:04}", True), (whole, False)]
    else:
        stems = [(whole, True), (image, True)]  # `tesseract a.png a.png` writes a.png.txt
    for stem, is_own in stems:
        for ending in endings:
            if path := next(filter(os.path.isfile, (stem + ending, stem + ending.upper())), None):
                yield Path(path), is_own


def _read_layout(path: Path, scan: Scan, is_own: bool) -> PageLayout | None:
    status = path.stat()
    pages, layout_of = _parse(path, (status.st_mtime_ns, status.st_size))
    if (len(pages) > 1) if is_own else any(frame not in range(scan.frames) for frame in pages):
        has = 1 if is_own else scan.frames
        raise ValueError(f"describes page {max(pages) + 1}, but its image has {has}")
    page = next(iter(pages.values()), None) if is_own else pages.get(scan.frame)
    return None if page is None else _on_the_page(layout_of(page, scan))


@lru_cache(maxsize=2)  # one file may describe every page of a book
def _parse(path: Path, version: tuple[int, int]) -> Parsed:
    if path.suffix.lower() == ".box":
        return boxes.pages_in(path), boxes.layout_of
    from clustering.files import alto, hocr, markup, page_xml  # lxml is slow to import

    if path.suffix.lower() == ".xml":
        root = markup.read_xml(path)
        for kind in (page_xml, alto):
            if root.tag.rpartition("}")[2] == kind.ROOT:
                return dict(enumerate(root.iter("{*}Page"))), kind.layout_of
    return hocr.pages_in(path), hocr.layout_of


def _on_the_page(layout: PageLayout) -> PageLayout:
    """With boxes cut to the page, and without lines that have no area there."""
    width, height = layout.width, layout.height

    def fitted(line: TextLine) -> TextLine:
        box = line.box.within(width, height)
        if box.is_empty and not line.box.is_empty:
            raise ValueError(
                f"a line is outside the page of {width} x {height} pixels; was it made for "
                "another size of image?"
            )
        words = [
            [glyph._replace(box=glyph.box.within(width, height)) for glyph in word]
            for word in line.words
        ]
        text = line.text if line.text.strip(UNNAMED + " ") else ""
        return line._replace(box=box, text=text, words=words)

    regions = (
        [line for line in map(fitted, lines) if line.words or not line.box.is_empty]
        for lines in layout.regions
    )
    return layout._replace(regions=[lines for lines in regions if lines])


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, OverflowError, IndexError, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(f"{path}{',' if cause.startswith('line ') else ':'} {cause}") from None
