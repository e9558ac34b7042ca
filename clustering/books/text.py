"""One run of glyphtext, from a run folder to files of text."""

import hashlib
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from clustering.books.composing import compose
from clustering.books.folder import BookFolder
from clustering.books.originals import check_out, check_scans, is_retyped
from clustering.books.rereading import Book
from clustering.books.work import Work
from clustering.errors import InputError
from clustering.files.layout import UNNAMED
from clustering.files.outputs import writing
from clustering.files.scans import printable
from clustering.files.writers import FORMATS, WITH_PICTURES, write_page
from clustering.naming.names import Mark
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.typed.held_out import HeldOut
from clustering.results.reading import read_run
from clustering.results.run import Run

SPECIMEN = "specimen"
UNSURE = 0.5  # a confidence
DOUBTFUL = 0.1  # the share of unsure glyphs that makes a page doubtful
MOST_LISTED = 10  # pages


class Report(NamedTuple):
    pages: int
    glyphs: int
    named: int
    doubtful: Sequence[str] = ()  # pages, worst first
    held_out: HeldOut | None = None
    notes: Sequence[str] = ()

    @property
    def named_share(self) -> float:
        return self.named / max(self.glyphs, 1)

    @property
    def summary(self) -> list[str]:
        lines = [f"{self.named} of {self.glyphs} glyphs are named ({self.named_share:.1%})"]
        if self.pages:
            lines[0] += f", on {self.pages} page{'s' * (self.pages != 1)}"
        if self.pages and self.named < self.glyphs:
            lines[0] += f"; {UNNAMED} marks the others"
        if not self.named:
            lines.append("Name clusters in result.html and give the download as --labels")
        elif self.doubtful:
            lines.append(f"Doubtful pages: {_listed(self.doubtful)}")
        if self.held_out:
            lines.append(
                f"{self.held_out.rate:.1%} of the characters are wrong on {self.held_out.pages} "
                "typed pages, each read without its own text"
            )
        return [*lines, *self.notes]


def write_text(
    folder: Path,
    out: Path,
    format: str,
    work: Work,
    labels: Path | None = None,
    reading: dict[str, float] | None = None,
) -> Report:
    """`reading` takes the place of the parameters that the run was made with."""
    if format not in (*FORMATS, SPECIMEN):
        raise InputError(f"the formats are {', '.join(FORMATS)} and {SPECIMEN}, not {format}")
    run = read_run(folder, labels)
    # Another book's text is not this one's to replace.
    book = hashlib.sha256(repr([run.root, *(scan.stem for scan in run.scans[:1])]).encode())
    purpose = f"glyphtext {format} {book.hexdigest()[:16]}"
    if format == SPECIMEN:
        return _write_specimen(run, out, purpose)
    if not run.scans:
        raise InputError(
            f"{folder}: its glyphs have no place on a page, so they make no text; if you have "
            "pages, run glyphsort on them with --as pages"
        )
    check_out(run, out)
    if format in WITH_PICTURES:
        check_scans(run, format)
    stored = run.params.reading if run.params else {}
    settings = ReadingSettings.of(stored if reading is None else reading)

    with threadpool_limits(1), writing(out, purpose, complete=True) as (stage, notes):
        pages = Book(run, BookFolder.of_run(folder), settings)

        def write(number: int) -> tuple[int, int, int, bool]:
            scan, (glyphs, page) = run.scans[number], pages.glyphs(number)
            layout = compose(glyphs, pages.names, scan, page, format not in ("txt", "box"))
            write_page(stage, format, layout, run.root, scan)
            unsure = (glyphs.confidences < UNSURE).sum()
            retyped = page is not None and is_retyped(run.root, scan, page)
            return len(glyphs.symbols), int((glyphs.symbols >= 0).sum()), int(unsure), retyped

        held_out = pages.held_out()
        written = list(work.each(write, range(len(run.scans)), "Reading"))
    counts, named, unsure, retyped = np.array(written).T
    shares = unsure / counts.clip(1)
    worst = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > DOUBTFUL)]
    doubtful = [run.scans[number].title for number in worst]
    remarks = [
        f"{remark}: {_listed([scan.title for scan in compress(run.scans, applies)])}"
        for remark, applies in (
            ("Pages without text", counts == 0),
            ("Run glyphsort again to learn what has been typed since", retyped),
        )
        if applies.any()
    ]
    notes = [*remarks, *run.notes, *notes]
    return Report(len(counts), int(counts.sum()), int(named.sum()), doubtful, held_out, notes)


def _listed(pages: Sequence[str]) -> str:
    more = len(pages) - MOST_LISTED
    return "; ".join(pages[:MOST_LISTED]) + f" and {more} more" * (more > 0)


def _write_specimen(run: Run, out: Path, purpose: str) -> Report:
    from clustering.results.specimen import write_specimen

    files = {scan.path for scan in run.scans}
    title = Path(*files).stem if len(files) == 1 else printable(run.root.name)
    kept = run.names.marks == Mark.NONE
    # A single misread glyph is no sort of its own, so a suggestion counts only for a cluster.
    codes = np.where(
        run.names.classes >= 0, run.names.codes, run.names.majorities(run.clusters)[run.clusters]
    )
    names = np.array([*run.names.texts, None], object)[codes].tolist()
    with writing(out, purpose, complete=True) as (stage, notes):
        clusters = np.where(kept, run.clusters, -1)
        write_specimen(stage, run.glyphs, run.scans, clusters, names, f"The type of {title}")
    return Report(0, int(kept.sum()), int((codes[kept] >= 0).sum()), notes=[*run.notes, *notes])
