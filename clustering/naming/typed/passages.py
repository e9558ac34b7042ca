"""Finding which words of a transcription stand on which line of the page."""

from bisect import bisect
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from clustering.naming.reading.direction import runs_leftward

LEAST_LIKENESS = 0.5
WHOLE_LINE = 0.15  # the likeness that a passage gains by being one typed line
LENGTH_SLACK = 0.3  # the share by which the lengths may differ where only the place matches
LONGEST = 40  # words on a line


class Passage(NamedTuple):
    first: int  # words of the transcription, with `end` exclusive
    end: int
    text: str
    is_line: bool


def passages(text: str, longest: int) -> list[Passage]:
    """The typed lines, and every other row of words with at most `longest` characters."""
    lines = [line.split() for line in text.splitlines()]
    words = [word for line in lines for word in line]
    breaks = np.unique(np.cumsum([0, *map(len, lines)])).tolist()
    typed_lines = set(pairwise(breaks))
    found = []
    for first in range(len(words)):
        for end in range(first + 1, min(first + LONGEST, len(words)) + 1):
            if len(passage := " ".join(words[first:end])) > longest:
                break
            found.append(Passage(first, end, passage, (first, end) in typed_lines))
    return found


def match_by_text(readings: Mapping[int, str], text: str, least_share: float = 0) -> dict[int, str]:
    """The passage that each line's rough reading is like, best first, in whatever order.

    None at all if they make up less than `least_share` of the text.
    """
    options = passages(text, 2 * max(map(len, readings.values()), default=0))
    if not options:
        return {}
    lines, texts = list(readings), [option.text for option in options]
    likeness = cdist(list(readings.values()), texts, scorer=Levenshtein.normalized_similarity)
    lengths, is_line = np.array([(len(each.text), each.is_line) for each in options]).T
    # A few letters are like some word by chance.
    likeness += WHOLE_LINE * is_line - (1 + 2 * (1 - is_line)) / (lengths + 2)
    rows, columns = np.nonzero(likeness >= LEAST_LIKENESS)
    order = np.argsort(-likeness[rows, columns], kind="stable")
    used, found = np.zeros(options[-1].end, bool), {}
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        first, end, _, is_line = options[column]
        # A word that is broken over two lines may have been typed whole.
        inner = used[first:end] if is_line or end - first < 3 else used[first + 1 : end - 1]
        if lines[row] not in found and not inner.any():
            found[lines[row]], used[first:end] = options[column], True
    if sum(len(passage.text) for passage in found.values()) < least_share * len(text):
        return {}
    left_over = [each for each in options if each.is_line and not used[each.first : each.end].any()]
    found |= _by_place(readings, found, left_over)
    return {line: passage.text for line, passage in found.items()}


def _by_place(
    readings: Mapping[int, str], found: Mapping[int, Passage], left_over: list[Passage]
) -> dict[int, Passage]:
    """A page number or a heading cannot be read yet, but its neighbours show where it stands."""
    anchors = sorted((passage.first, line) for line, passage in found.items())
    fits = []
    for passage in left_over if anchors else ():
        at = bisect(anchors, (passage.first, 0))
        above = anchors[at - 1][1] if at else -1
        below = anchors[at][1] if at < len(anchors) else max(readings) + 1
        length = len(passage.text.replace(" ", ""))
        lines = [
            line
            for line in range(above + 1, below)
            if line in readings.keys() - found.keys()
            and abs(len(readings[line].replace(" ", "")) - length) <= LENGTH_SLACK * length
        ]
        fits += [(line, passage) for line in lines if len(lines) == 1]
    claims = Counter(line for line, _ in fits)
    return {line: passage for line, passage in fits if claims[line] == 1}


def match_by_lengths(
    words: Mapping[int, np.ndarray], text: str, strict: bool = False
) -> dict[int, str]:
    """Before any letter is known: by the widths of each line's words, and in the order typed.

    If `strict`, a passage counts only by how much better it fits a line than most others do.
    """
    lengths = [len(word) for word in text.split()]
    if runs_leftward(text):
        words = {line: widths[::-1] for line, widths in words.items()}
    if not lengths or not words:
        return {}
    pitch = np.concatenate(list(words.values())).mean() / np.mean(lengths)
    widest = max(line.sum() / pitch + len(line) for line in words.values())
    options = passages(text, int(1.5 * widest) + 1)
    typed = [option for option in options if option.is_line]
    if sum(option.end - option.first for option in typed) > 0.8 * len(lengths):
        options = typed
    if not options:
        return {}
    masks = [_mask(lengths[option.first : option.end]) for option in options]
    best, found = 0.0, {}
    for factor in (1, 0.9, 1.1, 0.8, 1.25):
        seen = [
            _mask(np.rint(line / pitch * factor).astype(int).tolist()) for line in words.values()
        ]
        errors = cdist(seen, masks, scorer=Levenshtein.distance, dtype=np.float32)
        allowed = 0.3 * np.array([len(mask) for mask in seen])
        if strict:
            allowed = np.minimum(allowed, np.median(errors, axis=1))
        gains = allowed[:, None] - errors
        total, pairs = _in_order(gains, options, len(lengths))
        if total > best:
            best, found = total, {list(words)[row]: options[k].text for row, k in pairs}
    return found


def _mask(lengths: list[int]) -> str:
    return " ".join("x" * max(length, 1) for length in lengths)


def _in_order(
    gains: np.ndarray, options: list[Passage], words: int
) -> tuple[float, list[tuple[int, int]]]:
    """The pairs of line and passage, both in order, with the highest total gain."""
    firsts, ends = np.array([option[:2] for option in options]).T
    totals = np.zeros((len(gains) + 1, words + 1))  # by lines and words used up
    for row, gain in enumerate(gains):
        totals[row + 1] = totals[row]
        np.maximum.at(totals[row + 1], ends, totals[row, firsts] + gain)
        totals[row + 1] = np.maximum.accumulate(totals[row + 1])
    pairs, used = [], words
    for row in reversed(range(len(gains))):
        if totals[row + 1, used] > totals[row, used]:
            option = int(np.where(ends <= used, totals[row, firsts] + gains[row], -np.inf).argmax())
            pairs.append((row, option))
            used = firsts[option]
    return float(totals[-1, -1]), pairs
