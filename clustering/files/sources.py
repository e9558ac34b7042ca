"""Loading the glyphs of an input: a folder, a list of paths, or a page with a box file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from clustering.errors import InputError
from clustering.files.boxes import cut_boxes
from clustering.files.finding import box_file_of, check_size, find_images
from clustering.files.images import read_image, to_grey
from clustering.files.parallel import mapped
from clustering.files.scans import Scan, printable, with_unique_stems
from clustering.glyphs import NOWHERE, Glyphs, unplaced

BATCH = 400  # files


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
        """The glyphs of each page by its stem, if all come from pages."""
        owners = self.glyphs.places["page"]
        if (owners == NOWHERE).any():
            return {}
        order = np.argsort(owners, kind="stable")
        pages, starts = np.unique(owners[order], return_index=True)
        return {
            self.scans[page].stem: self.take(members)
            for page, members in zip(pages.tolist(), np.split(order, starts)[1:], strict=True)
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
    scans: list[Scan] = []
    for part in parts:
        pages = part.glyphs.places["page"]
        pages[pages != NOWHERE] += len(scans)
        scans += part.scans
    return Source(
        Glyphs.join([part.glyphs for part in parts]),
        Path(root),
        [label for part in parts for label in part.labels],
        [line.removeprefix(root + os.sep) for line in unreadable],  # results get mailed
        with_unique_stems(scans),
    )


def _read_batch(root: str, files: list[str]) -> Source:
    names, images, labels, unreadable, pixels = [], [], [], [], 0
    scans: dict[Scan, int] = {}
    placed = {}
    for file in files:
        path = root.rstrip(os.sep) + os.sep + file
        try:
            if box_file := box_file_of(path):
                found = list(cut_boxes(Path(path), box_file))
            else:
                found = [("", to_grey(read_image(path)), None, 0, None, None)]
        except InputError as error:
            unreadable.append(printable(str(error)))
            continue
        frames = 1 + max(each[3] for each in found)
        for name, image, label, frame, shape, box in found:
            if shape:
                scan = Scan(printable(file), frame, "", shape[1], shape[0], frames=frames)
                placed[len(names)] = scans.setdefault(scan, len(scans)), box
            names.append(printable(f"{file}#{name}" if name else file))
            images.append(image)
            labels.append(label)
            pixels += image.size
        check_size(root, len(names), pixels)
    places = unplaced(len(names))
    for index, (page, box) in placed.items():
        places["page"][index], places["box"][index] = page, box
    return Source(Glyphs.pack(images, names, places), Path(root), labels, unreadable, list(scans))
