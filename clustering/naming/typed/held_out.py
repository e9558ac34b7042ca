"""How well a book is read, measured on typed pages that the reader has not learned from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from clustering.naming.reading.reader import learn_reader
from clustering.naming.reading.settings import ReadingSettings
from clustering.pages.pieces import Pieces
from clustering.shapes.on_line import describe

MOST_FOLDS = 3
MOST_TESTED = 12  # pages


class LabelledPage(NamedTuple):
    pieces: Pieces
    read: np.ndarray  # its typed glyphs
    texts: Mapping[int, str]  # its typed lines
    characters: int  # of all its typed text, found on the page or not


class HeldOut(NamedTuple):
    errors: int
    characters: int
    pages: int

    @property
    def rate(self) -> float:
        return self.errors / max(self.characters, 1)


def held_out(
    pages: Sequence[LabelledPage], names: Sequence[str], settings: ReadingSettings
) -> HeldOut:
    """Read each of two or more pages with what the others teach.

    Typed text that was not found on its page counts as wrong, and untyped lines do not count.
    """
    described = [describe(page.pieces.glyphs(page.read)) for page in pages]
    errors = characters = tested = 0
    for fold in range(min(MOST_FOLDS, len(pages))):
        others = [n for n in range(len(pages)) if n % MOST_FOLDS != fold]
        symbols = np.concatenate([pages[n].read["symbol"] for n in others])
        reader = len(symbols) and learn_reader(
            names,
            np.concatenate([described[n] for n in others]),
            symbols,
            [pages[n][:2] for n in others],
            settings,
        )
        for page in pages[fold:MOST_TESTED:MOST_FOLDS]:
            lines = reader.lines(page.pieces, reader.read(page.pieces)) if reader else {}
            errors += max(page.characters - sum(map(printed_length, page.texts.values())), 0)
            errors += sum(
                Levenshtein.distance(text, lines.get(line, "")) for line, text in page.texts.items()
            )
            characters, tested = characters + page.characters, tested + 1
    spaces = sum(text.count(" ") for page in pages[:MOST_TESTED] for text in page.texts.values())
    return HeldOut(errors, characters + spaces, tested)


def printed_length(text: str) -> int:
    """Without spaces, since a paragraph has one where the page has a line end."""
    return len("".join(text.split()))
