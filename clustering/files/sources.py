"""Loading the glyphs of an input: a folder, a list of paths, or pages with marked glyphs."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from clustering.errors import InputError
from clustering.files.boxed import cut_glyphs
from clustering.files.finding import check_size, find_images, is_pdf, report_unreadable
from clustering.files.images import read_frames
from clustering.files.known import known_layout, may_mark_glyphs
from clustering.files.pages import read_page, scans_in
from clustering.files.parallel import mapped
from clustering.files.scans import Scan, printable, with_unique_stems
from clustering.glyphs import NOWHERE, Glyphs

BATCH = 400  # files
FEWEST_BATCHES = 16  # where a file may be a page, so that a few of them use every core


@dataclass(frozen=True)
class Source:
    glyphs: Glyphs  # named by their paths below `root`
    root: Path
    labels: Sequence[str | None]  # from box files, or from a labels file
    skipped: Sequence[str] = ()
    scans: Sequence[Scan] = ()  # the pages that `glyphs.places["page"]` counts

    def take(self, indices: np.ndarray) -> "Source":
        labels = [self.labels[index] for index in indices]
        return replace(self, glyphs=self.glyphs.take(indices), labels=labels)

    def pages(self) -> dict[str, "Source"]:
        """The glyphs of each page by its path without an ending, if all come from pages."""
        owners = self.glyphs.places["page"]
        if not len(owners) or (owners == NOWHERE).any():
            return {}
        paths = [str(PurePosixPath(scan.path).with_name(scan.own_stem)) for scan in self.scans]
        titles, numbers = np.unique(paths, return_inverse=True)
        order = np.argsort(numbers[owners], kind="stable")
        present, starts = np.unique(numbers[owners][order], return_index=True)
        parts = map(self.take, np.split(order, starts[1:]))
        return dict(zip(titles[present].tolist(), parts, strict=True))


def load_glyphs(
    source: Path, *, skip_unreadable: bool = False, meanwhile: Callable[[], object] | None = None
) -> Source:
    """Read every image. If any is unreadable, name them all and stop, or list them as skipped.

    A command may give `meanwhile` to be called while forked processes do the reading.
    """
    root, files = find_images(source)
    folders = {file.rpartition("/")[0] for file in files}
    described = {folder for folder in folders if may_mark_glyphs(Path(root, folder))}
    size = max(min(len(files) // FEWEST_BATCHES, BATCH), 1) if described else BATCH
    batches = [files[start : start + size] for start in range(0, len(files), size)]
    parts, unreadable, count, pixels = [], [], 0, 0
    read = partial(_read_batch, root, described)
    with mapped(read, batches, fork=meanwhile is not None) as results:
        if meanwhile:
            meanwhile()
        for found, failures in results:
            parts += found
            unreadable += failures
            count += sum(len(part.glyphs) for part in found)
            pixels += sum(part.glyphs.pixels.size for part in found)
            check_size(source, count, pixels)

    skipped = report_unreadable(root, unreadable, len(files), count > 0, skip_unreadable)
    scans: list[Scan] = []
    for part in parts:
        skipped += part.skipped
        pages = part.glyphs.places["page"]
        pages[pages != NOWHERE] += len(scans)
        scans += part.scans
    if not count:
        raise InputError(f"{source}: holds no boxes but empty ones")
    glyphs = Glyphs.join([part.glyphs for part in parts])
    labels = [label for part in parts for label in part.labels]
    return Source(glyphs, Path(root), labels, skipped, with_unique_stems(scans))


def _read_batch(root: str, described: set[str], files: list[str]) -> tuple[list[Source], list[str]]:
    """The glyphs of the files in order, and a line for each file that cannot be read."""
    parts, unreadable, pixels = [], [], 0
    loose: dict[str, np.ndarray] = {}  # packing each by itself would take as long as decoding it

    def pack_loose() -> None:
        if loose:
            glyphs = Glyphs.pack(list(loose.values()), list(loose))
            parts.append(Source(glyphs, Path(root), [None] * len(loose)))
            loose.clear()

    for file in files:
        try:
            is_described = file.rpartition("/")[0] in described
            boxed = list(_read_boxed(Path(root), file)) if is_described else []
            whole = {} if boxed else _read_whole(root, file)
        except InputError as error:
            unreadable.append(str(error))
            continue
        if boxed:
            pack_loose()
        parts += boxed
        loose |= whole
        pixels += sum(part.glyphs.pixels.size for part in boxed)
        pixels += sum(image.size for image in whole.values())
        check_size(root, 0, pixels)
    pack_loose()
    return parts, unreadable


def _read_boxed(root: Path, file: str) -> Iterator[Source]:
    """A part for each page of a file, if any page has its glyphs marked."""
    pages = [(scan, known_layout(root, scan)) for scan in scans_in(root, file)]
    has_glyphs = any(layout and layout.glyphs for _, (layout, _) in pages)
    for scan, (layout, path) in pages:
        if layout and path and layout.glyphs:
            glyphs, labels, empty = cut_glyphs(read_page(root, scan), scan, layout, path)
            yield Source(glyphs, root, labels, empty, [scan])
        elif layout and path and layout.lines and path.suffix.lower() == ".box":
            raise InputError(f"{path}: marks whole lines, not glyphs; read it as a page")
        elif has_glyphs or (layout and not layout.lines):
            yield Source(Glyphs.pack([]), root, [], [f"{scan.title}: has no boxes"])


def _read_whole(root: str, file: str) -> dict[str, np.ndarray]:
    """Each picture of a file as one glyph, by its name."""
    pictures: Iterator[np.ndarray]
    if is_pdf(file):
        pictures = (read_page(Path(root), scan) for scan in scans_in(Path(root), file))
    else:
        pictures = read_frames(os.path.join(root, file))
    images, pixels = [], 0
    for picture in pictures:
        images.append(picture)
        pixels += picture.size
        check_size(file, len(images), pixels)
    name = printable(file)
    if len(images) == 1:
        return {name: images[0]}
    return {f"{name}#{number:04}": image for number, image in enumerate(images, 1)}
