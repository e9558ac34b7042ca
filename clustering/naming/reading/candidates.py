"""Runs of pieces that might be glyphs, and what each way of taking them costs."""

from typing import NamedTuple

import numpy as np

from clustering.jit import kernel
from clustering.naming.reading.settings import ReadingSettings
from clustering.pages.pieces import RUN, Pieces
from clustering.shapes.on_line import describe

# A glyph that has been read. Besides a symbol, it can be one of the three below.
READ = np.dtype([*RUN.descr, ("symbol", "i4"), ("starts_word", "?"), ("confidence", "f4")])
UNKNOWN, NOISE, UNDECIDED = -1, -2, -3
USUAL_INK = 130  # of a letter, in pixels
RELUCTANCE = 1.6  # to cut or join ink for a glyph that is unknown anyway
ATTACHED = 2.0  # the cost of passing over a piece that hangs on to other ink
CHOICES = 3  # symbols tried for one run,
CHOICE_WIDTH = 8.0  # if they are at most this much dearer than the best


class Candidates(NamedTuple):
    """Runs, with all that is known of them before any sort is."""

    runs: np.ndarray
    descriptions: np.ndarray
    weights: np.ndarray  # of each one's likeness to a sort
    costs: np.ndarray  # of taking it for a glyph, whichever
    strangeness: np.ndarray  # the distance from every sort at which it is unknown

    @classmethod
    def of(cls, pieces: Pieces, runs: np.ndarray, settings: ReadingSettings) -> "Candidates":
        severed, stacks = pieces.table["severed"], pieces.stacks()
        parting = np.where(
            severed > 0, settings.cut_cost * severed, settings.overlap_cost * pieces.overlaps()
        )
        blank = np.append(0, np.cumsum(pieces.gaps()[0].clip(0, 20), dtype=float))
        joining = settings.join_cost * (blank[runs["end"]] - blank[runs["first"] + 1])
        stack_ends = np.zeros(len(severed), int)
        stack_ends[stacks["first"]] = stacks["end"]
        is_stack = stack_ends[runs["first"]] == runs["end"]
        return cls(
            runs,
            describe(pieces.glyphs(runs)),
            settings.shape_weight * (pieces.ink(runs) / USUAL_INK + settings.least_size),
            parting[runs["first"]] + joining - settings.glyph_bonus,
            settings.strangeness * np.where(is_stack, 1, RELUCTANCE),
        )

    def options(self, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The readings that are worth trying, as READ, and the cost of each."""
        owners, symbols, costs, confidences = _options(distances, self.weights, self.strangeness)
        options = as_read(self.runs[owners], symbols)
        options["confidence"] = confidences
        return options, costs + self.costs[owners]


def as_read(runs: np.ndarray, symbols: np.ndarray | int) -> np.ndarray:
    read = np.zeros(len(runs), READ)
    read["first"], read["end"] = runs["first"], runs["end"]
    read["symbol"], read["confidence"] = symbols, 1
    return read


def noise_costs(pieces: Pieces, settings: ReadingSettings) -> np.ndarray:
    """Of passing over each piece."""
    severed = pieces.table["severed"].astype(float)
    attached = np.maximum(severed, np.roll(severed, -1))
    by_ink = settings.noise_cost * pieces.table["ink"] / USUAL_INK + settings.speck_cost
    return by_ink + settings.cut_cost * attached + ATTACHED * (attached > 0)


@kernel
def misfit(distance: float) -> float:
    """The cost of a distance from a sort: 0 for the usual one, and gentle on far ones."""
    return np.log(distance * 0.7 + 0.3)


@kernel
def _options(
    distances: np.ndarray, weights: np.ndarray, strangeness: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    runs, symbols = np.empty((2, CHOICES * len(distances)), np.int64)
    costs, confidences = np.empty((2, len(runs)))
    nearest, near = np.empty(CHOICES + 1, np.int64), np.empty(CHOICES + 1)
    count = 0
    for run, weight in enumerate(weights):
        near[:], nearest[:] = np.inf, UNKNOWN
        near[0] = strangeness[run]
        for symbol in range(distances.shape[1]):
            place = CHOICES
            while place and distances[run, symbol] < near[place - 1]:
                near[place], nearest[place] = near[place - 1], nearest[place - 1]
                place -= 1
            near[place], nearest[place] = distances[run, symbol], symbol
        first, chances = count, 0.0
        for place in range(CHOICES):
            costs[count] = weight * misfit(near[place])
            if costs[count] <= costs[first] + CHOICE_WIDTH:
                runs[count], symbols[count] = run, nearest[place]
                chance = np.exp(costs[first] - costs[count])
                # Being the nearest says little if even the nearest is far.
                familiar = 1 / (1 + np.exp(5 * (near[place] - 2)))
                confidences[count] = chance * familiar * (nearest[place] != UNKNOWN)
                count, chances = count + 1, chances + chance
        for option in range(first, count):
            confidences[option] /= chances
    return runs[:count], symbols[:count], costs[:count], confidences[:count]
