"""Loading the glyphs of an input: a folder, a list of paths, or a page with a box file."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from clustering.errors import InputError
from clustering.files.boxes import cut_boxes
from clustering.files.finding import box_file_of, check_count, find_images
from clustering.files.images import read_image, to_grey
from clustering.files.labels import read_labels
from clustering.glyphs import Glyphs

MAX_TOTAL_PIXELS = 2_000_000_000
NOT_UTF_8 = re.compile("[\udc80-\udcff]")  # such bytes in a file name are spelled as in a URL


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


def load_glyphs(source: Path, *, skip_unreadable: bool = False) -> Source:
    """Read every image. If any is unreadable, name them all and stop, or list them as skipped."""
    root, files = find_images(source)
    names: list[str] = []
    images: list[np.ndarray] = []
    labels: list[str | None] = []
    unreadable = []
    pixels = 0
    for file in files:
        try:
            found = _read_file(root, file)
        except InputError as error:
            unreadable.append(str(error))
            continue
        for name, image, label in found:
            names.append(name)
            images.append(image)
            labels.append(label)
            pixels += image.size
        check_count(len(names), source)
        if pixels > MAX_TOTAL_PIXELS:
            raise InputError(f"{source}: over the limit of {MAX_TOTAL_PIXELS:,} pixels; split it")
    if unreadable and not (skip_unreadable and names):
        if len(files) == 1:
            raise InputError(unreadable[0])
        hint = " (--skip-unreadable leaves them out)" if names else ""
        heading = f"cannot read {len(unreadable)} of {len(files)} files{hint}:"
        raise InputError("\n  ".join([heading, *unreadable]))
    skipped = [line.removeprefix(root + os.sep) for line in unreadable]  # results get mailed
    return Source(Glyphs.pack(images, names), Path(root), labels, skipped)


def _read_file(root: str, file: str) -> list[tuple[str, np.ndarray, str | None]]:
    path = root.rstrip(os.sep) + os.sep + file
    name = NOT_UTF_8.sub(lambda byte: f"%{ord(byte[0]) & 255:02X}", file)
    if box_file := box_file_of(path):
        boxes = cut_boxes(Path(path), box_file)
        return [(f"{name}#{place}", image, label) for place, image, label in boxes]
    return [(name, to_grey(read_image(path)), None)]
