"""Listing the pages of an input without decoding them, and reading one."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PIL import ExifTags, Image

from clustering.errors import InputError
from clustering.files.finding import find_images, is_pdf, report_unreadable
from clustering.files.images import as_viewed, check_pixels, frames_of, opened, to_grey
from clustering.files.known import known_layout, layout_files
from clustering.files.scans import Scan, aspect_of, printable, with_unique_stems
from clustering.files.unused import unused_texts

MAX_PAGES = 20_000
ON_ITS_SIDE = (5, 6, 7, 8)  # EXIF orientations
HEAD = 4096  # bytes of a layout file, which name the program that made it


class Pages(NamedTuple):
    root: Path
    scans: list[Scan]
    skipped: Sequence[str]  # files that were left out, each with the cause


def find_pages(source: Path, *, skip_unreadable: bool = False) -> Pages:
    """The pages of a folder, a list, an image or a PDF, with page 2 before page 10."""
    folder, files = find_images(source, with_pdfs=True)
    root, scans, unreadable = Path(folder), [], []
    _check_count(source, len(files))
    for file in sorted(files, key=_natural):
        try:
            found = scans_in(root, file)
        except InputError as error:
            unreadable.append(str(error))
            continue
        scans += found
        _check_count(source, len(scans))
    skipped = report_unreadable(folder, unreadable, len(files), bool(scans), skip_unreadable)
    unused = unused_texts(root, scans, whole_folders=source.is_dir())
    return Pages(root, with_unique_stems(scans), [*skipped, *unused])


def scans_in(root: Path, file: str) -> list[Scan]:
    """The pages of one file, whose stems may yet be those of another file's."""
    name = printable(file)
    if is_pdf(file):
        from clustering.files.pdf import page_sizes

        sizes = enumerate(page_sizes(root / file, MAX_PAGES))
        scans = [_scan(name, frame, *size) for frame, size in sizes]
        frames, turns = len(scans), [1] * len(scans)
    else:
        with opened(root / file) as image:
            scans, turns = [], []
            for frame in frames_of(image):
                check_pixels(*image.size)
                scans.append(_scan(name, frame, *image.size, _resolution(image)))
                turns.append(_orientation(image))
            frames = getattr(image, "n_frames", 1)
    numbered = [
        replace(scan, frames=frames, number=number if len(scans) > 1 else 0)
        for number, scan in enumerate(scans, 1)
    ]
    return [
        _oriented(root, replace(scan, stem=scan.own_stem), turn)
        for scan, turn in zip(numbered, turns, strict=True)
    ]


def read_page(root: Path, scan: Scan) -> np.ndarray:
    """(height, width) uint8, 0 for black. Pixels that are not square stay as they are."""
    path = scan.file(root)
    if is_pdf(scan.path):
        from clustering.files import pdf

        pixels = pdf.read_page(path, scan.frame)
    else:
        with opened(path) as image:
            image.seek(scan.frame)
            pixels = to_grey(as_viewed(image, turn=not scan.as_stored))
    if pixels.shape != (scan.height, scan.width):
        raise InputError(f"{path}: is no longer {scan.width} x {scan.height} pixels; sort it again")
    return pixels


def _check_count(source: Path, count: int) -> None:
    if count > MAX_PAGES:
        raise InputError(f"{source}: over the limit of {MAX_PAGES:,} pages; split it")


def _natural(file: str) -> list[list[int | str]]:
    parts = (re.split("([0-9]+)", part) for part in os.path.splitext(file)[0].casefold().split("/"))
    return [[int(run) if n % 2 else run for n, run in enumerate(runs)] for runs in parts]


def _scan(path: str, frame: int, width: int, height: int, dpi: tuple[float, float]) -> Scan:
    stated = round(dpi[0], 2) if dpi[0] > 20 else 0.0  # programs write 1 for "unknown"
    return Scan(path, frame, "", width, height, aspect_of(*dpi), stated)


def _resolution(image: Image.Image) -> tuple[float, float]:
    """Across and down the picture as Pillow hands it over."""
    stated = (image.info.get(key) for key in ("dpi", "resolution", "aspect", "jfif_density"))
    across, down = map(float, next(filter(None, stated), (0, 0)))
    turn = getattr(image, "tag_v2", {}).get(ExifTags.Base.Orientation)
    return (down, across) if turn in ON_ITS_SIDE else (across, down)


def _orientation(image: Image.Image) -> int:
    """What is left to turn. Pillow turns a TIFF by itself, and so does Tesseract."""
    if image.format == "TIFF":
        return 1
    # A PNG may keep its EXIF data behind the pixels, and its own method would decode them all.
    if image.format == "PNG" and not _may_be_turned(image):
        return 1
    return image.getexif().get(ExifTags.Base.Orientation, 1)


def _may_be_turned(image: Image.Image) -> bool:
    file = image.fp  # type: ignore[attr-defined]
    file.seek(0)
    data = file.read()
    return any(mark in data for mark in (b"eXIf", b"Raw profile type exif", b"XML:com.adobe.xmp"))


def _oriented(root: Path, stored: Scan, turn: int) -> Scan:
    """As a viewer shows it, unless a file beside it has coordinates on the stored pixels."""
    if turn == 1:
        return stored
    viewed = stored
    if turn in ON_ITS_SIDE:
        viewed = replace(stored, width=stored.height, height=stored.width, aspect=1 / stored.aspect)
    stored = replace(stored, as_stored=True)
    for path, _ in layout_files(root, stored):
        if path.suffix.lower() == ".box" or b"tesseract" in path.read_bytes()[:HEAD].lower():
            return stored
    try:
        known_layout(root, viewed)
    except InputError:
        return stored
    return viewed
