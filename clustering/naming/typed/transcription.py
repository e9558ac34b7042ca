"""Learning a book's letters from typed pages, with nothing known of its type or its language.

The first alignment goes by widths and spaces alone. Each further one uses the shapes that the one
before has found.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from clustering.naming.reading.candidates import Candidates, as_read
from clustering.naming.reading.reader import Reader, with_habits
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.reading.sorts import learn_sorts
from clustering.naming.reading.spacing import stack_spacing
from clustering.naming.typed.aligning import Aligned, Letters, align, letters_of
from clustering.naming.typed.passages import match_by_lengths, match_by_text
from clustering.pages.pieces import Pieces
from clustering.shapes.on_line import Projection, principal_axes

# For each round: the most shapes of a letter, the prints that a shape needs, and whether lines
# are matched anew. Early rounds trust only what many prints agree on, so that mistakes fade.
ROUNDS = ((1, 5, False), (1, 4, False), (2, 4, True), (4, 3, False), (8, 3, True))
BLIND_DISTANCE, UNSEEN_DISTANCE = 1.3, 1.6  # of a letter without a shape: at first, and later
LEAST_LIKENESS = 0.35  # of a line's reading to the text that a layout file gives it
LEAST_FIT = 0.3  # the share of a page's text that must be found on it
WORD_INK = 40  # in pixels; less is a speck


class TypedPage(NamedTuple):
    pieces: Pieces
    lines: Mapping[int, str]  # the text that a layout file gave with its lines,
    text: str  # and the whole text, which is all that a transcription gives


class Aligner(NamedTuple):
    reader: Reader  # knows only the common shapes
    letters: Letters

    def fit(self, page: TypedPage, candidates: Candidates | None = None) -> Aligned:
        """The typed lines that are found on the page. None are if the text is another page's."""
        pieces, settings = page.pieces, self.reader.settings
        candidates = candidates or Candidates.of(pieces, pieces.runs(), settings)
        distances = self.reader.sorts.distances(candidates.descriptions)
        # The sequences were counted in the typed text, and would make any line read like it.
        by_shape = self.reader._replace(settings=settings._replace(context_weight=0.0))
        readings = by_shape.lines(pieces, by_shape.read_among(pieces, candidates, distances))
        texts = {
            line: text
            for line, text in page.lines.items()
            if Levenshtein.normalized_similarity(text, readings.get(line, "")) >= LEAST_LIKENESS
        }
        if sum(map(len, texts.values())) < LEAST_FIT * len(page.text):
            texts = match_by_text(readings, page.text, LEAST_FIT)
        return align(pieces, candidates, distances, texts, self.letters, settings)


def learn_aligner(
    pages: Sequence[TypedPage], settings: ReadingSettings
) -> tuple[Aligner | None, list[Aligned]]:
    """An aligner and each page as it aligns it, or None if no text fits its page."""
    candidates = [Candidates.of(page.pieces, page.pieces.runs(), settings) for page in pages]
    aligner, aligned = _in_rounds(pages, candidates, settings, strict=False)
    if aligner:
        return aligner, aligned
    # In text that is out of order, many poor matches can outweigh a few good ones.
    return _in_rounds(pages, candidates, settings, strict=True)


def _in_rounds(
    pages: Sequence[TypedPage],
    candidates: Sequence[Candidates],
    settings: ReadingSettings,
    strict: bool,
) -> tuple[Aligner | None, list[Aligned]]:
    aligned, pitch = _align_blindly(pages, candidates, settings, strict)
    aligner, axes = None, None
    for most_shapes, least_prints, match_lines in ROUNDS:
        if not any(each.names for each in aligned):
            break
        axes = axes or principal_axes(np.concatenate([each.descriptions for each in aligned]))
        aligner = _learn(pages, aligned, axes, pitch, settings, most_shapes, least_prints)
        for number, (page, own) in enumerate(zip(pages, candidates, strict=True)):
            if match_lines:
                aligned[number] = aligner.fit(page, own)
            else:
                distances = aligner.reader.sorts.distances(own.descriptions)
                texts = aligned[number].texts
                aligned[number] = align(
                    page.pieces, own, distances, texts, aligner.letters, settings
                )
    return (aligner, aligned) if any(each.names for each in aligned) else (None, [])


def with_symbols(aligned: Aligned, names: Sequence[str]) -> np.ndarray:
    """Its glyphs as READ, with each name's place in `names` as the symbol."""
    symbols = {name: symbol for symbol, name in enumerate(names)}
    read = as_read(aligned.read, np.array([symbols[name] for name in aligned.names], int))
    read["starts_word"] = aligned.read["starts_word"]
    return read


def _align_blindly(
    pages: Sequence[TypedPage],
    candidates: Sequence[Candidates],
    settings: ReadingSettings,
    strict: bool,
) -> tuple[list[Aligned], float]:
    """Also returns the usual width of a letter."""
    space = stack_spacing([page.pieces for page in pages], 0).threshold
    texts, pitches = [], []
    for page in pages:
        words = _word_widths(page.pieces, space)
        texts.append(page.lines or match_by_lengths(words, page.text, strict))
        pitches += [
            words[line].sum() / len(letters_of(text.replace(" ", "")))
            for line, text in texts[-1].items()
            if line in words
        ]
    if not pitches:
        return [], 0.0
    letters = Letters({}, {}, float(np.median(pitches)), space, BLIND_DISTANCE)
    return [
        align(page.pieces, own, np.zeros((len(own.runs), 0), np.float32), text, letters, settings)
        for page, own, text in zip(pages, candidates, texts, strict=True)
    ], letters.usual_width


def _learn(
    pages: Sequence[TypedPage],
    aligned: Sequence[Aligned],
    axes: Projection,
    pitch: float,
    settings: ReadingSettings,
    *limits: int,
) -> Aligner:
    names = sorted({name for each in aligned for name in each.names})
    read = [
        (page.pieces, with_symbols(each, names)) for page, each in zip(pages, aligned, strict=True)
    ]
    symbols = np.concatenate([glyphs["symbol"] for _, glyphs in read])
    points = axes.points(np.concatenate([each.descriptions for each in aligned]))
    sorts = learn_sorts(axes, points, symbols, len(names), settings.caution, *limits)
    reader = with_habits(names, sorts, read, settings)
    boxes = np.concatenate([pieces.boxes(glyphs) for pieces, glyphs in read])
    totals = np.bincount(symbols, boxes[:, 2] - boxes[:, 0])
    widths = dict(zip(names, (totals + 2 * pitch) / (np.bincount(symbols) + 2), strict=True))
    shaped = {names[symbol]: symbol for symbol in sorts.symbols.tolist()}
    return Aligner(
        reader, Letters(shaped, widths, pitch, reader.spacing.threshold, UNSEEN_DISTANCE)
    )


def _word_widths(pieces: Pieces, space: float) -> dict[int, np.ndarray]:
    firsts, boxes = np.flatnonzero(pieces.gaps()[1] > space), pieces.table["box"]
    widths = np.maximum.reduceat(boxes[:, 2], firsts) - np.minimum.reduceat(boxes[:, 0], firsts)
    is_word = np.add.reduceat(pieces.table["ink"], firsts) > WORD_INK
    lines = pieces.table["line"][firsts]
    return {line: widths[is_word & (lines == line)] for line in np.unique(lines[is_word]).tolist()}
