"""Laying the typed letters of a line on its pieces."""

import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clustering.jit import kernel
from clustering.naming.reading.candidates import READ, Candidates, misfit, noise_costs
from clustering.naming.reading.direction import reordered
from clustering.naming.reading.settings import ReadingSettings
from clustering.pages.pieces import Pieces

LONGEST_LIGATURE = 3
NEW_LIGATURE = 5.0  # the cost, for each further letter, of a ligature that is not known yet
UNPRINTED = 9.0  # of a typed letter that is not on the page
AT_THE_ENDS = 0.5  # the share of those costs at a line's ends, where notes and initials stand
WRONG_SPACE = 5.0
BEAM_WIDTH = 150.0
WIDTH_SPREAD = 0.3  # of the logarithm of a letter's width


class Letters(NamedTuple):
    """What is known of each name that a run of pieces might have."""

    symbols: Mapping[str, int]
    widths: Mapping[str, float]
    usual_width: float
    space: float  # a wider gap is probably a space
    strangeness: float  # how far a letter without a known shape is taken to be


class Aligned(NamedTuple):
    """The glyphs of a page's typed lines."""

    read: np.ndarray  # without symbols
    names: list[str]
    descriptions: np.ndarray
    texts: Mapping[int, str]  # by line


def letters_of(word: str) -> list[str]:
    """A letter keeps its combining marks."""
    letters: list[str] = []
    for character in word:
        if letters and unicodedata.category(character) in ("Mn", "Me"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def align(
    pieces: Pieces,
    runs: Candidates,
    distances: np.ndarray,
    texts: Mapping[int, str],
    known: Letters,
    settings: ReadingSettings,
) -> Aligned:
    """`distances` are from each of `runs` to each symbol."""
    skips, gaps = noise_costs(pieces, settings), pieces.gaps()[1]
    boxes = pieces.boxes(runs.runs)
    log_widths, odds = np.log(boxes[:, 2] - boxes[:, 0]), 0.7 * (gaps - known.space)
    found, names, starts = [], [], []
    for line, text in sorted(texts.items()):
        first, end = np.searchsorted(pieces.table["line"], [line, line + 1])
        own = slice(*np.searchsorted(runs.runs["first"], [first, end]))
        words = list(map(letters_of, "".join(reordered(letters_of(text))).split()))
        starts_word = np.array([at == 0 for word in words for at in range(len(word))])
        tokens = [
            ["".join(word[at : at + size]) * (at + size <= len(word)) for size in (1, 2, 3)]
            for word in words
            for at in range(len(word))
        ]
        if not tokens or first == end:
            continue
        singles = np.array([known.widths.get(row[0], known.usual_width) for row in tokens])
        path = _cheapest_path(
            (runs.runs["first"][own] - first).astype(np.int64),
            (runs.runs["end"][own] - first).astype(np.int64),
            runs.costs[own],
            runs.weights[own],
            log_widths[own],
            distances[own].copy(),
            skips[first:end],
            odds[first:end].clip(-WRONG_SPACE, WRONG_SPACE),
            np.array([[known.symbols.get(t, -1) if t else -2 for t in row] for row in tokens]),
            singles,
            starts_word,
            known.strangeness,
        )
        for run, letter, size in path.tolist():
            found.append(own.start + run)
            names.append("".join(reordered(letters_of(tokens[letter][size - 1]))))
            starts.append(starts_word[letter])
    read = np.zeros(len(found), READ)
    read[["first", "end"]], read["starts_word"], read["confidence"] = runs.runs[found], starts, 1
    return Aligned(read, names, runs.descriptions[found], texts)


@kernel
def _cheapest_path(
    firsts: np.ndarray,
    ends: np.ndarray,
    costs: np.ndarray,
    weights: np.ndarray,
    log_widths: np.ndarray,
    distances: np.ndarray,
    skips: np.ndarray,
    space_odds: np.ndarray,
    symbols: np.ndarray,
    widths: np.ndarray,
    starts_word: np.ndarray,
    strangeness: float,
) -> np.ndarray:
    """Rows of run, first letter and number of letters, by Viterbi over pieces and letters.

    `symbols[letter, size - 1]` is -1 for a name without a shape, and -2 across a space.
    """
    pieces, letters = len(skips), len(symbols)
    totals = np.full((pieces + 1, letters + 1), np.inf)
    steps = np.zeros((pieces + 1, letters + 1, 2), np.int64)  # the run, or -1; and its letters
    totals[0, 0], run, strange = 0, 0, misfit(strangeness)
    expected = np.zeros((letters, LONGEST_LIGATURE))
    for letter in range(letters):
        for size in range(LONGEST_LIGATURE):
            expected[letter, size] = np.log(widths[letter : letter + size + 1].sum())
    for at in range(pieces + 1):
        share = AT_THE_ENDS if at in (0, pieces) else 1
        for letter in range(letters):
            if totals[at, letter] + share * UNPRINTED < totals[at, letter + 1]:
                totals[at, letter + 1] = totals[at, letter] + share * UNPRINTED
                steps[at, letter + 1] = -1, 1
        if at == pieces:
            break
        first_run = run
        while run < len(firsts) and firsts[run] == at:
            run += 1
        limit = totals[at].min() + BEAM_WIDTH
        for letter in range(letters + 1):
            total = totals[at, letter]
            if total > limit:
                continue
            skipped = total + skips[at] * (AT_THE_ENDS if letter in (0, letters) else 1)
            if skipped < totals[at + 1, letter]:
                totals[at + 1, letter], steps[at + 1, letter] = skipped, (-1, 0)
            if letter == letters:
                break
            if letter:
                total += max(-space_odds[at] if starts_word[letter] else space_odds[at], 0)
            for size in range(1, LONGEST_LIGATURE + 1):
                symbol = symbols[letter, size - 1]
                if symbol == -2:
                    break
                for k in range(first_run, run):
                    off = (log_widths[k] - expected[letter, size - 1]) / WIDTH_SPREAD
                    cost = weights[k] * strange + min(off * off / 2, 6) + NEW_LIGATURE * (size - 1)
                    if symbol >= 0:
                        cost = min(cost + 3, weights[k] * misfit(distances[k, symbol]))
                    cost += total + costs[k]
                    if cost < totals[ends[k], letter + size]:
                        totals[ends[k], letter + size] = cost
                        steps[ends[k], letter + size] = k, size

    path, count, at, letter = np.empty((letters, 3), np.int64), 0, pieces, letters
    while at or letter:
        run, size = steps[at, letter]
        letter -= size
        if run >= 0:
            path[count], count, at = (run, letter, size), count + 1, firsts[run]
        elif not size:
            at -= 1
    return path[:count][::-1]
