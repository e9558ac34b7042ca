"""The labelled pages of a book as one set of glyphs, to tune a clustering on."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from clustering.books.cutting import cut_book
from clustering.books.folder import BookFolder
from clustering.books.typed_pages import read_knowns, typed_text
from clustering.books.work import Work
from clustering.errors import InputError
from clustering.files.pages import Pages, find_pages
from clustering.files.sources import Source
from clustering.files.stamps import keys_of
from clustering.naming.given import read_names
from clustering.naming.reading.settings import ReadingSettings


def load_labelled_book(path: Path, csv: Path | None, *, skip_unreadable: bool) -> Source | None:
    """Labels come from typed pages and boxes, and above those from `csv`.

    None if boxes are all there is, so that nothing needs to be cut.
    """
    root, scans, skipped = find_pages(path, skip_unreadable=skip_unreadable)
    knowns, unread = read_knowns(root, scans, skip_unreadable)
    typed = {scan for scan, known in knowns.items() if typed_text(known)}
    boxed = {scan for scan, known in knowns.items() if known.layout and known.layout.glyphs}
    if not csv and not typed:
        if boxed:
            return None
        raise InputError(
            f"{path}: its pages have no labels; save the text of a few as STEM.txt beside their "
            "scans, or give --labels"
        )
    wanted = [scan for scan in knowns if csv or scan in typed or scan in boxed]
    only = Pages(root, wanted, [*skipped, *unread])
    with tempfile.TemporaryDirectory() as temporary:
        folder, work = BookFolder(Path(temporary)), Work(parallel=False)
        book = cut_book(
            path, folder, ReadingSettings(), work, only=only, skip_unreadable=skip_unreadable
        )
    source, names = book.source, book.names
    if csv:
        keys = keys_of(source.glyphs, source.scans)
        names = read_names(csv, source.glyphs.names, source.root, keys).names.over(names)
    pages = source.glyphs.places["page"]
    chosen = np.flatnonzero(np.isin(pages, pages[names.classes >= 0]))
    if not len(chosen):
        raise InputError(f"{path}: none of its text was found on its pages")
    return replace(source, labels=names.labels()).take(chosen)
