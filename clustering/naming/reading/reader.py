"""Reading a page's pieces: which runs are glyphs, which symbol each is, and where words begin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustering.files.layout import UNNAMED
from clustering.naming.reading.candidates import NOISE, READ, UNDECIDED, Candidates, noise_costs
from clustering.naming.reading.context import LINE_END, SPACE, STRANGER, count_sequences
from clustering.naming.reading.decoding import cheapest_ways
from clustering.naming.reading.direction import reordered
from clustering.naming.reading.fragments import is_narrow
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.reading.sorts import Sorts, learn_sorts
from clustering.naming.reading.spacing import Spacing, learn_spacing
from clustering.pages.pieces import Pieces, as_runs
from clustering.shapes.on_line import principal_axes

NOTHING = np.empty(0, READ)
BATCH = 3000  # runs described at once, to bound memory
CLEAR = 1.15  # a distance from a sort
TYPICAL = 1.15  # an example this near another symbol's common shape may be a slip,
SLIP_MARGIN = 0.4  # and is one if its own symbol's are this much further

ReadPage = tuple[Pieces, np.ndarray]  # with its glyphs as READ


class Reader(NamedTuple):
    names: Sequence[str]  # of each symbol; empty for a shape that has none
    sorts: Sorts
    spacing: Spacing
    sequences: np.ndarray
    settings: ReadingSettings

    def read(
        self, pieces: Pieces, settled: np.ndarray = NOTHING, guess: np.ndarray | None = None
    ) -> np.ndarray:
        """The glyphs of a page, as READ. Those in `settled` keep their pieces and symbols.

        The runs of `guess`, by default the connected ink, are tried first. Those that clearly have
        a known shape are not cut, nor joined to each other unless one is as narrow as a stem.
        That saves most of the work.
        """
        first_tries = pieces.stacks() if guess is None else as_runs(guess["first"], guess["end"])
        undecided = settled[settled["symbol"] == UNDECIDED]
        first_tries = first_tries[_covered(pieces, settled, first_tries) == 0]
        first_tries = np.append(first_tries, as_runs(undecided["first"], undecided["end"]))
        decided = settled[settled["symbol"] > NOISE]
        options, costs, distances = self._options(pieces, first_tries)
        clear = first_tries[distances < CLEAR]

        runs = pieces.runs()
        tried_end = np.zeros(len(pieces.table) + 1, int)
        tried_end[first_tries["first"]] = first_tries["end"]
        is_inside = np.append(pieces.mask(clear), False)
        is_inside[clear["first"]] = False
        runs = runs[
            (_covered(pieces, settled, runs) == 0)
            & (
                _covered(pieces, clear[~is_narrow(pieces, clear)], runs)
                < runs["end"] - runs["first"]
            )
            & ~(is_inside[runs["first"]] | is_inside[runs["end"]])
            & (tried_end[runs["first"]] != runs["end"])
        ]
        more_options, more_costs, _ = self._options(pieces, runs)
        skips = np.where(pieces.mask(settled), np.inf, noise_costs(pieces, self.settings))
        skips[pieces.mask(settled[settled["symbol"] == NOISE])] = 0
        return self._choose(
            pieces,
            np.concatenate([decided, options, more_options]),
            np.concatenate([np.zeros(len(decided)), costs, more_costs]),
            skips,
        )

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

    def _options(
        self, pieces: Pieces, runs: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The readings to try and their costs, and each run's distance from the nearest sort."""
        found = [(NOTHING, np.zeros(0), np.zeros(0))]
        for start in range(0, len(runs), BATCH):
            candidates = Candidates.of(pieces, runs[start : start + BATCH], self.settings)
            distances = self.sorts.distances(candidates.descriptions)
            found.append((*candidates.options(distances), distances.min(1, initial=np.inf)))
        options, costs, nearest = map(np.concatenate, zip(*found, strict=True))
        return options, costs, nearest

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
            self.spacing.thresholds(pieces),
            self.spacing.slope * self.settings.space_weight,
            self.sequences,
            self.settings.context_weight,
        )
        read = options[chosen]
        read["starts_word"] = starts_word
        return read


def _covered(pieces: Pieces, cover: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """How many pieces of each of `runs` are in a run of `cover`."""
    before = np.append(0, np.cumsum(pieces.mask(cover)))
    return before[runs["end"]] - before[runs["first"]]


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
