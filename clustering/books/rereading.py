"""Reading a run's pages again, with every name that is known by now."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustering.books.folder import BookFolder
from clustering.books.teaching import teachers
from clustering.books.work import spread
from clustering.errors import InputError
from clustering.glyphs import Glyphs
from clustering.grouping import indices_by_number
from clustering.naming.names import Mark, Names, Origin
from clustering.naming.reading.candidates import NOISE, UNDECIDED, as_read
from clustering.naming.reading.reader import Reader, learn_reader
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.typed.held_out import (
    MOST_TESTED,
    HeldOut,
    LabelledPage,
    held_out,
    printed_length,
)
from clustering.pages.page import CutPage
from clustering.results.run import Run
from clustering.shapes.on_line import describe

TEXT_ENOUGH = 60_000  # glyphs to count sequences in
STRANGE = 0.15  # a cluster whose suggestions have no more confidence than this is no known letter
FEWEST_STRANGERS, MOST_STRANGERS = 3, 30  # glyphs of such a cluster that are learned as a sort
MOST_STRANGE_SORTS = 300
STRANGER_HANDICAP = 0.4  # of squared distance: where a name fits as well, the name wins


class PageGlyphs(NamedTuple):
    """The glyphs of one page as they are written out, line by line."""

    lines: np.ndarray
    boxes: np.ndarray  # on the scan
    symbols: np.ndarray  # -1 for a glyph without a name
    starts_word: np.ndarray
    confidences: np.ndarray


class Book:
    """A run, and the pieces of those pages that glyphsort has cut."""

    def __init__(self, run: Run, folder: BookFolder | None, settings: ReadingSettings) -> None:
        self.run, self.folder, self.settings = run, folder, settings
        self.members = indices_by_number(run.glyphs.places["page"], len(run.scans))
        self.index = folder.index() if folder else None
        self.runs = folder.runs(len(run.glyphs)) if folder else None
        self.reader = self._learn()
        self.names: Sequence[str] = self.reader.names if self.reader else run.names.texts

    def glyphs(self, number: int) -> tuple[PageGlyphs, CutPage | None]:
        own, scan = self.members[number], self.run.scans[number]
        page = self._page(number)
        if page is None or not self.reader:
            return self._as_they_stand(own), page
        known, names = self._as_read(own, page), self.run.names.take(own)
        settled = _settled(known, names, page.pieces.lines(known))
        read = self.reader.read(page.pieces, settled, guess=known)
        # Typed text says where its words begin.
        typed = known[names.origins == Origin.LABEL]
        lines = page.pieces.lines(read)
        if self.index and number in self.index.typed:
            is_typed = np.isin(read["first"], typed["first"])
            read["starts_word"][is_typed] = typed["starts_word"][
                np.isin(typed["first"], read["first"])
            ]
        is_named = np.array([*map(bool, self.names), False])[read["symbol"]]
        boxes = page.on_scan(read, scan.width, scan.height)
        symbols, confidences = np.where(is_named, read["symbol"], -1), read["confidence"] * is_named
        return PageGlyphs(lines, boxes, symbols, read["starts_word"], confidences), page

    def held_out(self) -> HeldOut | None:
        """None unless two pages or more were typed."""
        typed = self.index.typed if self.index else {}
        pages = []
        for number in list(typed)[:: len(typed) // MOST_TESTED + 1]:
            own = self.members[number]
            own = own[self.run.names.classes[own] >= 0]
            if page := self._page(number):
                read = self._as_read(own, page)
                pages.append(
                    LabelledPage(page.pieces, read, typed[number], printed_length(page.text))
                )
        return held_out(pages, self.run.names.texts, self.settings) if len(pages) > 1 else None

    def _page(self, number: int) -> CutPage | None:
        is_cut = self.folder and self.index and number not in self.index.boxed
        return self.folder.page(number) if self.folder and is_cut else None

    def _as_read(self, own: np.ndarray, page: CutPage) -> np.ndarray:
        assert self.runs is not None
        read = as_read(self.runs[own], self.run.names.codes[own])
        read["starts_word"] = self.run.glyphs.places["starts_word"][own]
        first, end = read["first"], read["end"]
        if not ((first >= 0) & (first < end) & (end <= len(page.pieces.table))).all():
            raise InputError("the run's pages do not fit its glyphs; run glyphsort again")
        return read

    def _as_they_stand(self, own: np.ndarray) -> PageGlyphs:
        places = self.run.glyphs.places
        own = own[np.lexsort((places["box"][own, ::2].sum(1), places["line"][own]))]
        names, places = self.run.names.take(own), places[own]
        hosts, boxes = _hosts(names.marks, places["line"]), places["box"]
        kept = ~np.isin(names.marks, (Mark.DROPPED, Mark.NOISE)) & (hosts == np.arange(len(own)))
        np.minimum.at(boxes[:, :2], hosts, boxes[:, :2].copy())
        np.maximum.at(boxes[:, 2:], hosts, boxes[:, 2:].copy())
        # A word that began with a glyph which is gone begins with the next one.
        starts = np.diff(np.cumsum(places["starts_word"])[kept], prepend=0) > 0
        confidences = names.confidences[kept].astype(np.float32)
        return PageGlyphs(places["line"][kept], boxes[kept], names.codes[kept], starts, confidences)

    def _learn(self) -> Reader | None:
        run = self.run
        if not self.index:
            return None
        chosen = teachers(run.names)
        glyphs, names = run.glyphs.take(chosen), run.names.take(chosen)
        if self.index.carries_cut_glyphs:
            chosen = teachers(run.carried.names)
            glyphs = Glyphs.join([glyphs, run.carried.glyphs.take(chosen)])
            names = names.followed_by(run.carried.names.take(chosen))
        if not len(names):
            return None
        strangers = self._strangers()
        count = len(names.texts)
        symbols = [names.codes, *(np.full(len(own), count + k) for k, own in enumerate(strangers))]
        glyphs = Glyphs.join([glyphs, *map(run.glyphs.take, strangers)])

        numbers = spread([len(own) for own in self.members], TEXT_ENOUGH)
        numbers = list(dict.fromkeys([*list(self.index.typed)[:MOST_TESTED], *numbers]))
        pages = []
        for number in numbers:
            if page := self._page(number):
                own = self.members[number]
                pages.append(
                    (page.pieces, self._as_read(own[run.names.marks[own] == Mark.NONE], page))
                )
        texts = [*names.texts, *[""] * len(strangers)]
        reader = learn_reader(
            texts, describe(glyphs), np.concatenate(symbols), pages, self.settings
        )
        reader.sorts.allowances[reader.sorts.symbols >= count] -= STRANGER_HANDICAP
        return reader

    def _strangers(self) -> list[np.ndarray]:
        """Some glyphs of each cluster that nothing names, lest it be read as a look-alike."""
        clusters, names = self.run.clusters, self.run.names
        sizes = np.bincount(clusters)
        sureness = np.bincount(clusters, np.where(names.marks == Mark.NONE, names.confidences, 1))
        strange = np.flatnonzero((sureness <= STRANGE * sizes) & (sizes >= FEWEST_STRANGERS))
        members = indices_by_number(
            np.where(names.origins >= Origin.LABEL, -1, clusters), len(sizes)
        )
        return [members[k][:: sizes[k] // MOST_STRANGERS + 1] for k in strange[:MOST_STRANGE_SORTS]]


def _settled(known: np.ndarray, names: Names, lines: np.ndarray) -> np.ndarray:
    """The glyphs that the reader must leave as a person or a label has them."""
    hosts, settled = _hosts(names.marks, lines), known.copy()
    is_host = hosts == np.arange(len(known))
    has_pieces = np.bincount(hosts, minlength=len(known)) > 1
    np.minimum.at(settled["first"], hosts, known["first"])
    np.maximum.at(settled["end"], hosts, known["end"])
    is_decided = (names.classes >= 0) | (
        (names.origins == Origin.GLYPH) & (names.marks == Mark.NONE)
    )
    settled["symbol"][~is_decided] = UNDECIDED
    is_void = np.isin(names.marks, (Mark.DROPPED, Mark.NOISE))
    settled["symbol"][is_void] = NOISE
    return settled[is_host & (is_decided | is_void | has_pieces)]


def _hosts(marks: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """For each glyph, itself or the neighbour on its line that a person made it a piece of."""
    own = np.arange(len(marks))
    hosts = own - (marks == Mark.PIECE_OF_LEFT) + (marks == Mark.PIECE_OF_RIGHT)
    hosts = hosts.clip(0, max(len(own) - 1, 0))
    hosts = np.where(lines[hosts] == lines, hosts, own)
    hosts = np.where(hosts[hosts] == own, np.minimum(hosts, own), hosts)  # pieces of each other
    while not np.array_equal(hosts, further := hosts[hosts]):
        hosts = further
    return hosts
