"""Reading a page's pieces: which runs are glyphs, which symbol each is, and where words begin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustering.files.layout import UNNAMED
from clustering.naming.reading.candidates import NOISE, READ, UNDECIDED, Candidates, noise_costs
from clustering.naming.reading.context import LINE_END, SPACE, STRANGER, count_sequences
from clustering.naming.reading.decoding import cheapest_ways
from clustering.naming.reading.direction import reordered
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.reading.sorts import Sorts, learn_sorts
from clustering.naming.reading.spacing import Spacing, learn_spacing
from clustering.pages.pieces import Pieces, as_runs
from clustering.shapes.on_line import principal_axes

NOTHING = np.empty(0, READ)
BATCH = 1500  # runs described at once, so that their pictures stay in the processor's cache
TYPICAL = 1.15  # an example this near another symbol's common shape may be a slip,
SLIP_MARGIN = 0.4  # and is one if its own symbol's are this much further

ReadPage = tuple[Pieces, np.ndarray]  # with its glyphs as READ


class Reader(NamedTuple):
    names: Sequence[str]  # of each symbol; empty for a shape that has none
    sorts: Sorts
    spacing: Spacing
    sequences: np.ndarray
    settings: ReadingSettings

    def read(self, pieces: Pieces, settled: np.ndarray = NOTHING) -> np.ndarray:
        """The glyphs of a page, as READ. Those in `settled` keep their pieces and symbols."""
        changes = np.zeros(len(pieces.table) + 1, int)
        np.add.at(changes, settled["first"], 1)
        np.add.at(changes, settled["end"], -1)
        is_settled = np.cumsum(changes)[:-1] > 0
        settled_before, runs = np.append(0, np.cumsum(is_settled)), pieces.runs()
        runs = runs[settled_before[runs["first"]] == settled_before[runs["end"]]]
        undecided = settled[settled["symbol"] == UNDECIDED]
        runs = np.append(runs, as_runs(undecided["first"], undecided["end"]))

        decided = settled[settled["symbol"] > NOISE]
        found = [(decided, np.zeros(len(decided)))]
        for start in range(0, len(runs), BATCH):
            candidates = Candidates.of(pieces, runs[start : start + BATCH], self.settings)
            found.append(candidates.options(self.sorts.distances(candidates.descriptions)))
        skips = np.where(is_settled, np.inf, noise_costs(pieces, self.settings))
        for first, end in settled[settled["symbol"] == NOISE][["first", "end"]].tolist():
            skips[first:end] = 0
        options, costs = map(np.concatenate, zip(*found, strict=True))
        return self._choose(pieces, options, costs, skips)

    def read_among(
        self, pieces: Pieces, candidates: Candidates, distances: np.ndarray
    ) -> np.ndarray:
        """Like `read`, for one who has measured every run already."""
        return self._choose(
            pieces, *candidates.options(distances), noise_costs(pieces, self.settings)
        )

    def lines(self, pieces: Pieces, read: np.ndarray) -> dict[int, str]:
        """The text of each line that has any."""
        tokens: dict[int, list[str]] = {}
        names, lines = [*self.names, ""], pieces.lines(read).tolist()
        for line, (symbol, starts) in zip(
            lines, read[["symbol", "starts_word"]].tolist(), strict=True
        ):
            tokens.setdefault(line, []).extend([" "] * starts + [names[symbol] or UNNAMED])
        return {line: "".join(reordered(own)).strip() for line, own in tokens.items()}

    def _choose(
        self, pieces: Pieces, options: np.ndarray, costs: np.ndarray, skips: np.ndarray
    ) -> np.ndarray:
        order = np.argsort(options["first"], kind="stable")
        options = options[order]
        chosen, starts_word = cheapest_ways(
            pieces.line_starts(),
            options["first"].copy(),
            options["end"].copy(),
            pieces.cores(options).astype(float),
            options["symbol"].copy(),
            costs[order],
            skips,
            self.spacing.bearings,
            self.spacing.threshold,
            self.spacing.slope * self.settings.space_weight,
            self.sequences,
            self.settings.context_weight,
        )
        read = options[chosen]
        read["starts_word"] = starts_word
        return read


def learn_reader(
    names: Sequence[str],
    descriptions: np.ndarray,
    symbols: np.ndarray,
    pages: Sequence[ReadPage],
    settings: ReadingSettings,
) -> Reader:
    """Shapes from described examples with their symbols; spacing and context from `pages`."""
    axes, count = principal_axes(descriptions), len(names)
    points = axes.points(descriptions)
    common = learn_sorts(axes, points, symbols, count, settings.caution, 6, least_prints=4)
    distances = common.distances(descriptions)
    nearest, own = distances.min(1), distances[np.arange(len(symbols)), symbols]
    sound = (nearest > TYPICAL) | (own < nearest + SLIP_MARGIN)
    sorts = learn_sorts(axes, points[sound], symbols[sound], count, settings.caution)
    return with_habits(names, sorts, pages, settings)


def with_habits(
    names: Sequence[str], sorts: Sorts, pages: Sequence[ReadPage], settings: ReadingSettings
) -> Reader:
    """A reader with these sorts, and with the spacing and the sequences that `pages` show."""
    none = np.zeros(0, int)
    texts, pairs = [none], [(none, none, none, none > 0)]
    for pieces, read in pages:
        edges, symbols = pieces.cores(read), read["symbol"]
        starts_line = np.diff(pieces.lines(read), prepend=-1) != 0
        inner = np.flatnonzero(~starts_line & (read["first"] == np.roll(read["end"], 1)))
        gaps = edges[inner, 0] - edges[inner - 1, 1]
        pairs.append((gaps, symbols[inner - 1], symbols[inner], read["starts_word"][inner]))
        before = np.where(starts_line, LINE_END, np.where(read["starts_word"], SPACE, -1))
        text = np.column_stack([before, np.where(symbols < 0, STRANGER, symbols)])
        texts.append(text[text >= 0])
    gaps, before, after, is_space = map(np.concatenate, zip(*pairs, strict=True))
    spacing = learn_spacing(gaps, before, after, is_space, len(names))
    return Reader(names, sorts, spacing, count_sequences(np.concatenate(texts)), settings)
