"""The cheapest way through a line's pieces, by beam search."""

from typing import Any

import numpy as np

from clustering.jit import inner_kernel, kernel
from clustering.naming.reading.context import ORDER, SPACE, START, STRANGER, followed_by, surprise

BEAM = 4  # ways kept at each boundary between pieces
BEAM_WIDTH = 10.0  # and how much dearer than the best they may be
SUREST_SPACE = 9.0  # log odds
WAY = np.dtype(
    [
        ("total", "f8"),
        ("history", "i8"),
        ("last", "i8"),  # the option that it took last, or -1
        ("origin", "i8"),  # the rank of the way that this option continued
        ("spaced", "?"),  # whether that option starts a word
    ],
    align=True,
)


@kernel
def cheapest_ways(
    line_starts: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    edges: np.ndarray,
    symbols: np.ndarray,
    costs: np.ndarray,
    noise_costs: np.ndarray,
    bearings: np.ndarray,
    thresholds: np.ndarray,
    slope: float,
    sequences: np.ndarray,
    context_weight: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The options that make up each line, in order, and whether each starts a word.

    Option k reads the pieces from `firsts[k]` to `ends[k]`, whose core spans `edges[k]`, as
    `symbols[k]` (-1 if unknown) at `costs[k]`. Options are ordered by their first piece. A piece
    may also be passed over, at its cost in `noise_costs`. A gap over its line's entry in
    `thresholds` is probably a space.
    """
    ways: Any = np.zeros((len(noise_costs) + 1, BEAM), WAY)  # numba reads fields as attributes
    ways.total[:] = np.inf
    chosen, starts_word = np.zeros(len(costs), np.bool_), np.zeros(len(costs), np.bool_)
    option = 0
    for line in range(len(line_starts) - 1):
        start, end = line_starts[line], line_starts[line + 1]
        ways.total[start] = np.inf
        _offer(ways[start], 0.0, START, -1, 0, False)
        for at in range(start, end):
            first_option, limit = option, ways.total[at].min() + BEAM_WIDTH
            while option < len(firsts) and firsts[option] == at:
                option += 1
            for rank in range(BEAM):
                way = ways[at, rank]
                if not way.total < limit:
                    continue
                skipped = way.total + noise_costs[at]
                _offer(ways[at + 1], skipped, way.history, way.last, way.origin, way.spaced)
                for k in range(first_option, option):
                    symbol = symbols[k] if symbols[k] >= 0 else STRANGER
                    odds = -SUREST_SPACE
                    if way.last >= 0:
                        gap = edges[k, 0] - edges[way.last, 1]
                        gap -= bearings[symbols[k], 0] + bearings[symbols[way.last], 1]
                        odds = slope * (gap - thresholds[line])
                    for space in (False, True):
                        against = -odds if space else odds
                        if against >= SUREST_SPACE:
                            continue
                        context, history = _in_context(sequences, way.history, space, symbol)
                        total = way.total + costs[k] + max(against, 0) + context_weight * context
                        _offer(ways[ends[k]], total, history, k, rank, space or way.last < 0)
        way = ways[end, ways.total[end].argmin()]
        while way.last >= 0:
            chosen[way.last], starts_word[way.last] = True, way.spaced
            way = ways[firsts[way.last], way.origin]
    return np.flatnonzero(chosen), starts_word[chosen]


@inner_kernel
def _in_context(sequences: np.ndarray, history: int, space: bool, symbol: int) -> tuple[float, int]:
    """The surprise at a symbol, with or without a space before it, and the history after it."""
    cost = 0.0
    if space:  # the odds from the gap's width already hold how common spaces are
        cost = surprise(sequences, history, SPACE, ORDER) - surprise(sequences, history, SPACE, 0)
        history = followed_by(history, SPACE)
    return cost + surprise(sequences, history, symbol, ORDER), followed_by(history, symbol)


@inner_kernel
def _offer(
    ways: np.ndarray, total: float, history: int, last: int, origin: int, spaced: bool
) -> None:
    """Keep a way if it beats the one with the same history, or else the dearest."""
    rival = 0
    for rank in range(BEAM):
        if ways[rank].history == history:
            rival = rank
            break
        if ways[rank].total > ways[rival].total:
            rival = rank
    way = ways[rival]
    if total < way.total:
        way.total, way.history = total, history
        way.last, way.origin, way.spaced = last, origin, spaced
