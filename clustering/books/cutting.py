"""From scanned pages to glyphs with their places, labels and suggested names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from clustering.books.decided import Decided
from clustering.books.folder import BookFolder, BookIndex
from clustering.books.scanning import Scanned, prepare_to_fork, scan_page
from clustering.books.teaching import Named, Taught, as_typed, teach
from clustering.books.work import Work
from clustering.errors import InputError
from clustering.files.boxed import Boxed, glyph_names
from clustering.files.finding import check_size, report_unreadable
from clustering.files.pages import Pages, find_pages
from clustering.files.scans import Scan
from clustering.files.sources import Source
from clustering.glyphs import Glyphs
from clustering.naming.given import box_names
from clustering.naming.names import Names, Origin
from clustering.naming.reading.reader import NOTHING
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.typed.transcription import with_symbols
from clustering.pages.page import CutPage
from clustering.pages.pieces import RUN, as_runs


class CutBook(NamedTuple):
    source: Source
    names: Names  # labels from boxes and typed text, and suggestions
    notes: list[str]


class _Glyphs(NamedTuple):
    """Of one page."""

    glyphs: Glyphs
    names: Names
    runs: np.ndarray
    typed: Mapping[int, str]


def cut_book(
    path: Path,
    folder: BookFolder,
    settings: ReadingSettings,
    work: Work,
    *,
    only: Pages | None = None,
    earlier: Named | None = None,
    decided: Decided | None = None,
    carries_cut_glyphs: bool = True,
    skip_unreadable: bool = False,
) -> CutBook:
    """Fill `folder` with the pages' pieces. `earlier` holds the named glyphs of another volume.

    `only` lists the pages to take, if not all of `path`.
    """
    root, scans, skipped = only or find_pages(path, skip_unreadable=skip_unreadable)
    numbers = range(len(scans))
    # One thread each, or the last digits would depend on the number of cores.
    with threadpool_limits(1):
        prepare_to_fork()
        pages = list(
            work.each(
                lambda n: scan_page(root, scans[n], settings, folder.page_file(n)),
                numbers,
                "Finding lines",
            )
        )
        errors = [page.error for page in pages if page.error]
        any_read = any(page.pieces or not page.error for page in pages)
        unread = report_unreadable(str(root), errors, len(scans), any_read, skip_unreadable)
        boxed = {n: _given(page.boxed, root) for n, page in enumerate(pages) if page.boxed}
        taught = None
        if any(page.pieces for page in pages):
            named = [each[:2] for each in boxed.values()] + ([earlier] if earlier else [])
            taught = teach(folder, pages, named, settings)

        def glyphs_of(n: int) -> _Glyphs:
            if n in boxed or not (taught and pages[n].pieces):
                return boxed.get(n) or _Glyphs(
                    Glyphs.pack([]), Names.blank(0), np.empty(0, RUN), {}
                )
            return _cut(folder.page(n), scans[n], taught, decided)

        glyphs, parts = _joined(path, work.each(glyphs_of, numbers, "Finding glyphs"))
    if not len(glyphs):
        raise InputError(f"{path}: no print was found on its pages; for glyphs, give --as glyphs")
    typed = {n: dict(part.typed) for n, part in enumerate(parts) if part.typed}
    index = BookIndex(boxed=list(boxed), typed=typed, carries_cut_glyphs=carries_cut_glyphs)
    folder.finish(index, np.concatenate([part.runs for part in parts]))
    names = Names.join([part.names for part in parts])
    empty = [line for page in pages if page.boxed for line in page.boxed.skipped]
    source = Source(glyphs, root, [None] * len(glyphs), [*skipped, *unread, *empty], scans)
    return CutBook(source, names, _notes(scans, pages, index, names))


def _given(boxed: Boxed, root: Path) -> _Glyphs:
    names = box_names(Source(boxed.glyphs, root, boxed.labels))
    return _Glyphs(boxed.glyphs, names, np.zeros(len(names), RUN), {})


def _cut(page: CutPage, scan: Scan, taught: Taught, decided: Decided | None) -> _Glyphs:
    reader, aligner = taught
    settled, texts, typed = NOTHING, list(reader.names), {}
    if aligner and page.text:
        aligned = aligner.fit(as_typed(page))
        texts += sorted(set(aligned.names) - set(texts))
        settled, typed = with_symbols(aligned, texts), dict(aligned.texts)
    # A letter that the reader has never met stands in its place as an unknown one.
    as_known = settled.copy()
    as_known["symbol"][settled["symbol"] >= len(reader.names)] = -1
    if decided:
        as_known = np.append(as_known, decided.on_page(page, scan, settled))
    read = reader.read(page.pieces, as_known)
    is_typed = np.isin(read["first"], settled["first"])
    read[is_typed] = settled
    glyphs = page.pieces.glyphs(read)
    glyphs.places["box"] = page.on_scan(read, scan.width, scan.height)
    glyphs.places["starts_word"] = read["starts_word"]
    origins = np.where(is_typed, Origin.LABEL, Origin.SUGGESTION)
    return _Glyphs(
        replace(
            glyphs, names=glyph_names(scan, glyphs.places["box"].tolist(), range(1, len(read) + 1))
        ),
        Names.coded(texts, read["symbol"], origins, read["confidence"]),
        as_runs(read["first"], read["end"]),
        typed,
    )


def _joined(path: Path, pages: Iterable[_Glyphs]) -> tuple[Glyphs, list[_Glyphs]]:
    """The pixels are gathered as they come, since holding them twice would double the memory."""
    pixels, parts, count = bytearray(), [], 0
    for number, page in enumerate(pages):
        pixels += page.glyphs.pixels.data
        page.glyphs.places["page"] = number
        parts.append(page._replace(glyphs=replace(page.glyphs, pixels=np.empty(0, np.uint8))))
        check_size(path, count := count + len(page.glyphs), len(pixels))
    glyphs = Glyphs.join([part.glyphs for part in parts])
    return replace(glyphs, pixels=np.frombuffer(pixels, np.uint8)), parts


def _notes(
    scans: Sequence[Scan], pages: Sequence[Scanned], index: BookIndex, names: Names
) -> list[str]:
    blank = sum(not (page.pieces or page.boxed or page.error) for page in pages)
    kinds = {"typed": len(index.typed), "with boxes": len(index.boxed), "blank": blank}
    details = "".join(f", {count} {kind}" for kind, count in kinds.items() if count)
    notes = [f"Taken as pages: {len(scans)} in all{details}"]
    if labelled := int((names.origins == Origin.LABEL).sum()):
        notes[0] += f"; their files label {labelled} glyphs"
    return notes + [
        f"Not learned, as it does not fit {scans[n].title}: the text in {page.text_file}"
        for n, page in enumerate(pages)
        if page.typed and n not in index.typed
    ]
