"""Cutting a book again without cutting up the glyphs that a person has decided on."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustering.files.boxed import glyph_names
from clustering.files.matching import bare_name
from clustering.files.scans import Scan
from clustering.files.stamps import box_stamps
from clustering.naming.given import decided_rows
from clustering.naming.reading.candidates import UNDECIDED, as_read
from clustering.pages.page import CutPage


class Decided(NamedTuple):
    """The glyphs of a download that a person named or set aside."""

    stamps: np.ndarray
    glyphs: set[tuple[str, int | None]]  # bare names with their stamps

    @classmethod
    def read(cls, labels: Path) -> "Decided":
        rows = decided_rows(labels)
        stamps = np.unique(np.array([row.check for row in rows], np.uint64))
        return cls(stamps, {(bare_name(row.file), row.check) for row in rows})

    def on_page(self, page: CutPage, scan: Scan, typed: np.ndarray) -> np.ndarray:
        """The runs that have their boxes, as READ, except where `typed` glyphs hold the ink."""
        runs = np.concatenate([page.pieces.runs(), page.pieces.stacks()])
        runs = runs[np.argsort(runs["first"] - runs["end"], kind="stable")]  # longest first
        boxes = page.on_scan(runs, scan.width, scan.height)
        stamps = box_stamps(boxes)
        likely = np.flatnonzero(np.isin(stamps, self.stamps))
        names = glyph_names(scan, boxes[likely].tolist(), likely.tolist())
        is_taken, chosen = page.pieces.mask(typed), []
        for index, name in zip(likely.tolist(), names, strict=True):
            pieces = is_taken[runs["first"][index] : runs["end"][index]]
            if (bare_name(name), int(stamps[index])) in self.glyphs and not pieces.any():
                pieces[:] = True
                chosen.append(index)
        return as_read(runs[chosen], UNDECIDED)
