"""Which image files an input stands for."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from clustering.errors import InputError
from clustering.files.images import SUFFIXES
from clustering.files.outputs import NOT_GLYPHS
from clustering.files.scans import printable
from clustering.files.text import read_text

MAX_GLYPHS = 5_000_000
MAX_TOTAL_PIXELS = 10_000_000_000
ALWAYS_FITS = 200_000_000  # pixels
PDF = ".pdf"
DESCRIPTIONS = (".box", ".xml", ".hocr")  # such a file stands for the image that it describes
LISTS = (".txt", ".csv", ".tsv", ".lst", ".list")
ENDINGS = sorted([*SUFFIXES, PDF])
BEFORE_COLUMNS = re.compile(rf"(.*?(?:{'|'.join(map(re.escape, ENDINGS))})\"?)[,;\t]", re.I)

# Paths are plain strings here: pathlib would cost a third as much as decoding the images.


def find_images(source: Path, with_pdfs: bool = False) -> tuple[str, list[str]]:
    """A folder, and the sorted paths below it of the images in a folder, a list or one file.

    A PDF counts where it is named, and in a folder only `with_pdfs`.
    """
    if source.is_dir():
        found = _walk(os.path.abspath(source), with_pdfs)
    elif source.suffix.lower() in DESCRIPTIONS:
        found = _pages_named(source.with_suffix(""), source)
    elif not source.exists():
        found = _pages_named(source, source)
    elif _is_image(source.name) or is_pdf(source.name):
        found = iter([os.path.abspath(source)])
    else:
        found = _listed(source)
    paths = list(islice(found, MAX_GLYPHS + 1))
    check_size(source, len(paths))
    if not paths:
        raise InputError(f"{source}: holds no images")
    if source.is_dir():
        root = os.path.abspath(source)
    else:
        root = os.path.commonpath(list({os.path.dirname(path) for path in paths}))
    start = len(os.path.join(root, ""))
    return root, sorted({path[start:].replace(os.sep, "/") for path in paths})


def is_pdf(name: str) -> bool:
    return name[-4:].lower() == PDF


def check_size(source: Path | str, count: int, pixels: int = 0) -> None:
    if count > MAX_GLYPHS:
        raise InputError(f"{source}: over the limit of {MAX_GLYPHS:,} glyphs; split it")
    if pixels > MAX_TOTAL_PIXELS:
        raise InputError(f"{source}: over the limit of {MAX_TOTAL_PIXELS:,} pixels; split it")
    if pixels > ALWAYS_FITS and pixels > (most := _pixels_that_fit()):
        raise InputError(
            f"{source}: over the limit of {most:,} pixels that this machine's memory sets; split it"
        )


def report_unreadable(
    root: str, causes: list[str], files: int, any_read: bool, skip: bool
) -> list[str]:
    """Stop and name all unreadable files, or with `skip` return a line for each."""
    causes = [printable(cause) for cause in causes]
    if causes and not (skip and any_read):
        if files == 1:
            raise InputError(causes[0])
        hint = " (--skip-unreadable leaves them out)" if any_read else ""
        heading = f"cannot read {len(causes)} of {files} files{hint}:"
        raise InputError("\n  ".join([heading, *causes]))
    return [cause.removeprefix(root + os.sep) for cause in causes]  # results get mailed


@cache
def _pixels_that_fit() -> int:
    """Glyphs are held twice while they are joined, and the methods need room too."""
    import psutil

    return psutil.virtual_memory().total // 3


def _is_image(name: str) -> bool:
    return name[name.rfind(".") :].lower() in SUFFIXES


def _walk(root: str, with_pdfs: bool) -> Iterator[str]:
    def stop(error: OSError) -> None:
        raise error

    seen = set()  # links may lead in a circle
    for folder, subfolders, files in os.walk(root, onerror=stop, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or (NOT_GLYPHS in files and folder != root):
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in files:
            if (_is_image(name) or (with_pdfs and is_pdf(name))) and not name.startswith("."):
                yield os.path.join(folder, name)


def _pages_named(stem: Path, source: Path) -> Iterator[str]:
    """The page image that belongs to a box or layout file, given the name that the two share."""
    endings = (*DESCRIPTIONS, *map(str.upper, DESCRIPTIONS))
    if not any(os.path.isfile(f"{stem}{ending}") for ending in endings):
        raise InputError(f"{source}: no such file or folder")
    pages = [
        path for path in stem.parent.iterdir() if path.stem == stem.name and _is_image(path.name)
    ]
    if len(pages) != 1:
        raise InputError(f"{source}: needs one page image of the same name, found {len(pages)}")
    yield os.path.abspath(pages[0])


def _path_in(line: str) -> str:
    """A line without its quotation marks, and without any columns after an image's name."""
    entry = (found[1] if (found := BEFORE_COLUMNS.match(line)) else line).strip()
    is_quoted = len(entry) > 1 and entry[0] == entry[-1] and entry[0] in "\"'"
    return entry[1:-1] if is_quoted else entry


def _text_of(listing: Path) -> str:
    try:
        return read_text(listing)
    except InputError:
        if listing.suffix.lower() in LISTS:
            raise
        raise InputError(
            f"{listing}: unsupported type; it is not named as an image, and is not UTF-8 text "
            "that lists images"
        ) from None


def _listed(listing: Path) -> Iterator[str]:
    bases = list(dict.fromkeys([os.path.realpath(listing.parent), os.getcwd()]))
    started = False
    for line, text in enumerate(_text_of(listing).split("\n"), 1):
        entry = _path_in(text)
        if not entry:
            continue
        spellings = dict.fromkeys([entry, os.path.expanduser(entry.replace("\\", "/"))])
        places = [os.path.normpath(os.path.join(base, way)) for base in bases for way in spellings]
        existing = [place for place in places if os.path.isfile(place)]
        if len(existing) > 1 and not os.path.samefile(existing[0], existing[-1]):
            raise InputError(
                f"{listing}, line {line}: {entry} is both beside the list and in the current "
                "folder; run from the folder of the list, or give full paths"
            )
        is_title = not (started or existing or any(end in entry.lower() for end in ENDINGS))
        if not is_title:
            started = True
            yield (existing or places)[0]
