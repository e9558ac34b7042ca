"""Which reader cuts a book: one taught by its typed pages and earlier names, or else by itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustering.books.folder import BookFolder
from clustering.books.scanning import Scanned
from clustering.books.work import spread
from clustering.glyphs import Glyphs
from clustering.naming.names import Names, Origin
from clustering.naming.reading.frequent import learn_frequent_shapes
from clustering.naming.reading.reader import Reader, learn_reader
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.reading.spacing import stack_spacing
from clustering.naming.typed.transcription import Aligner, TypedPage, learn_aligner, with_symbols
from clustering.pages.page import CutPage
from clustering.shapes.on_line import describe

TYPED_ENOUGH = 12_000  # characters to learn an aligner from; it labels any further pages
PIECES_ENOUGH = 16_000  # to find a book's frequent shapes in
FEWEST_EXAMPLES = 150  # with fewer named glyphs, the frequent shapes cut better
MOST_EXAMPLES = 400  # of one name
SURE = 0.85  # the confidence from which a suggestion is learned

Named = tuple[Glyphs, Names]  # in the scale of the strips


class Taught(NamedTuple):
    reader: Reader
    aligner: Aligner | None


def teach(
    folder: BookFolder, pages: Sequence[Scanned], named: Sequence[Named], settings: ReadingSettings
) -> Taught:
    sizes = [page.typed * bool(page.pieces) for page in pages]
    typed = [as_typed(folder.page(number)) for number in spread(sizes, TYPED_ENOUGH)]
    aligner, aligned = learn_aligner(typed, settings) if typed else (None, [])

    names = Names.of([name for each in aligned for name in each.names], Origin.LABEL)
    described = [each.descriptions for each in aligned]
    for glyphs, own in named:
        chosen = teachers(own)
        described.append(describe(glyphs.take(chosen)))
        names = names.followed_by(own.take(chosen))
    sample = [folder.page(n).pieces for n in spread([page.pieces for page in pages], PIECES_ENOUGH)]
    if len(names) < FEWEST_EXAMPLES:
        return Taught(learn_frequent_shapes(sample), aligner)
    read = [
        (page.pieces, with_symbols(each, names.texts))
        for page, each in zip(typed, aligned, strict=False)
    ]
    reader = learn_reader(names.texts, np.concatenate(described), names.codes, read, settings)
    if not aligner:
        reader = reader._replace(spacing=stack_spacing(sample, len(names.texts)))
    return Taught(reader, aligner)


def as_typed(page: CutPage) -> TypedPage:
    return TypedPage(page.pieces, page.typed_lines, page.text)


def teachers(names: Names) -> np.ndarray:
    """The glyphs to learn shapes from: for each name the best attested, from all over the book."""
    is_sure = (names.origins >= Origin.LABEL) | (names.confidences >= SURE)
    usable = np.flatnonzero(is_sure & (names.codes >= 0))
    usable = np.random.default_rng(0).permutation(usable)
    usable = usable[np.lexsort((-names.origins[usable].astype(int), names.codes[usable]))]
    ranks = np.arange(len(usable)) - np.searchsorted(names.codes[usable], names.codes[usable])
    return np.sort(usable[ranks < MOST_EXAMPLES])
