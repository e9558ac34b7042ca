"""Loading the glyphs of an input: a folder, a list of paths, or a page with a box file."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from clustering.errors import InputError
from clustering.files.boxes import cut_boxes
from clustering.files.finding import box_file_of, check_size, find_images
from clustering.files.images import read_image, to_grey
from clustering.files.labels import read_labels
from clustering.files.parallel import mapped
from clustering.glyphs import Glyphs

BATCH = 400  # files
BOX_NAME = re.compile(r"(?P<page>.*)\.\w+#\d+_\d+-\d+")


@dataclass(frozen=True)
class Source:
    glyphs: Glyphs  # named by their paths below `root`
    root: Path
    labels: Sequence[str | None]  # from box files, or from a labels file
    skipped: Sequence[str] = ()

    def labelled_by(self, csv: Path) -> "Source":
        return replace(self, labels=read_labels(csv, self.glyphs.names, self.root))

    def take(self, indices: np.ndarray) -> "Source":
        labels = [self.labels[index] for index in indices]
        return replace(self, glyphs=self.glyphs.take(indices), labels=labels)

    def pages(self) -> dict[str, "Source"]:
        """The glyphs of each page by its name, if all come from box files."""
        boxes = [BOX_NAME.fullmatch(name) for name in self.glyphs.names]
        if not all(boxes):
            return {}
        pages, owners = np.unique([box["page"] for box in boxes if box], return_inverse=True)
        return {
            page: self.take(np.flatnonzero(owners == n)) for n, page in enumerate(pages.tolist())
        }


def load_glyphs(
    source: Path, *, skip_unreadable: bool = False, meanwhile: Callable[[], object] | None = None
) -> Source:
    """Read every image. If any is unreadable, name them all and stop, or list them as skipped.

    A command may give `meanwhile` to be called while forked processes do the reading.
    """
    root, files = find_images(source)
    batches = [files[start : start + BATCH] for start in range(0, len(files), BATCH)]
    parts, count, pixels = [], 0, 0
    with mapped(partial(_read_batch, root), batches, fork=meanwhile is not None) as results:
        if meanwhile:
            meanwhile()
        for part in results:
            parts.append(part)
            count, pixels = count + len(part.glyphs), pixels + part.glyphs.pixels.size
            check_size(source, count, pixels)

    unreadable = [line for part in parts for line in part.skipped]
    if unreadable and not (skip_unreadable and count):
        if len(files) == 1:
            raise InputError(unreadable[0])
        hint = " (--skip-unreadable leaves them out)" if count else ""
        heading = f"cannot read {len(unreadable)} of {len(files)} files{hint}:"
        raise InputError("\n  ".join([heading, *unreadable]))
    return Source(
        Glyphs.join([part.glyphs for part in parts]),
        Path(root),
        [label for part in parts for label in part.labels],
        [line.removeprefix(root + os.sep) for line in unreadable],  # results get mailed
    )


def _read_batch(root: str, files: list[str]) -> Source:
    names, images, labels, unreadable, pixels = [], [], [], [], 0
    for file in files:
        try:
            found = _read_file(root, file)
        except InputError as error:
            unreadable.append(_printable(str(error)))
            continue
        for name, image, label in found:
            names.append(_printable(name))
            images.append(image)
            labels.append(label)
            pixels += image.size
        check_size(root, len(names), pixels)
    return Source(Glyphs.pack(images, names), Path(root), labels, unreadable)


def _read_file(root: str, file: str) -> list[tuple[str, np.ndarray, str | None]]:
    path = root.rstrip(os.sep) + os.sep + file
    if box_file := box_file_of(path):
        boxes = cut_boxes(Path(path), box_file)
        return [(f"{file}#{place}", image, label) for place, image, label in boxes]
    return [(file, to_grey(read_image(path)), None)]


def _printable(name: str) -> str:
    """Bytes of a file name that are not UTF-8, and line ends, are spelled as in a URL."""
    return re.sub("[\n\r\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 255:02X}", name)
