"""The x-height of each line. A page has few sizes of type, each measured on all its lines."""

from typing import NamedTuple

import numpy as np

from clustering.pages.layout.baselines import MOST_COMPARED, Line

CAPITAL = 1.45  # x-heights, where the page does not show it
TELLING = 8  # letters of a line that can show a size of its own
EVIDENCE = 7.0  # the log of the odds that a further size must have
BIN = 0.02  # of the log of a letter's height


class Type(NamedTuple):
    small: float  # the x-height
    capital: float  # the height of capitals and ascenders


def sized(lines: list[Line], other_size: float) -> list[Line]:
    """Gives each line the size of the page's main type, unless it clearly has another."""
    if not lines:
        return []
    types, sizes = _types(lines, other_size)
    known, levels = np.flatnonzero(sizes), np.array([line.level for line in lines])
    nearest = sizes[known[np.abs(levels[known] - levels[:, None]).argmin(1)]]
    return [
        line._replace(size=float(size)) if size else _suited(line, types, neighbour)
        for line, size, neighbour in zip(lines, sizes, nearest, strict=True)
    ]


def _types(lines: list[Line], other_size: float) -> tuple[list[Type], np.ndarray]:
    """The page's types, the commonest first, and the size of the lines that show them, or 0."""
    heights = [line.heights() for line in lines]
    own = np.array([_small_letters(some) for some in heights])
    count = np.array([len(some) for some in heights])
    mixed = np.array([_protruding(*pair).mean() >= 0.08 for pair in zip(lines, own, strict=True)])
    waiting = mixed & (count >= TELLING)
    if count[waiting].sum() < 0.25 * count.sum():
        waiting = count >= min(TELLING, count.max())
    apart = np.abs(np.log(own[:, None] / own))
    types: list[Type] = []
    sizes, main = np.zeros(len(lines)), 0.0  # `main` is the height of the commonest letters
    while waiting.any():
        seed = np.argmax(waiting * ((apart < other_size / 2) @ (count * waiting)))
        members = np.flatnonzero(waiting & (apart[seed] < other_size))
        waiting[members] = False
        spans = np.concatenate([lines[i].letters.bottom - lines[i].letters.top for i in members])
        if not types:
            main_spans, start = spans, own[seed]
        else:
            ratios = np.exp(np.arange(-40, 70) * BIN)
            odds = _log_odds(spans, main_spans, ratios)
            start = ratios[odds.argmax()] * main
            rivals = _log_odds(
                spans, main_spans, np.array([t.small / types[0].small for t in types])
            )
            if odds.max() < rivals.max() + EVIDENCE:
                sizes[members] = types[rivals.argmax()].small
                continue
        pooled = np.concatenate([heights[i] for i in members])
        small = _peak(pooled, start)
        main = main if types else small
        tall = pooled[(pooled > 1.2 * small) & (pooled < 1.9 * small)]
        found = Type(small, float(np.median(tall)) if len(tall) > 5 else CAPITAL * small)
        protruding = np.concatenate([_protruding(lines[i], small) for i in members])
        if protruding.mean() < 0.05 and not (types and mixed[members].all()):
            found = Type(small / CAPITAL, small)  # capitals only, or a script of one height
        same = [t for t in types if abs(np.log(found.small / t.small)) < 0.7 * other_size]
        types += [] if same else [found]
        sizes[members] = (same or [found])[0].small
    return types, sizes


def _log_odds(spans: np.ndarray, main_spans: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    """How likely letters of these heights are if they are the main type enlarged by each ratio."""
    counts = np.bincount((np.log(main_spans) / BIN).round().astype(int), minlength=500)
    density = np.convolve(counts / len(main_spans), np.exp(-((np.arange(-8, 9) / 3) ** 2)), "same")
    at = np.log(spans / ratios[:, None]) / BIN
    return np.log(np.interp(at, np.arange(len(density)), density) + 0.02).sum(1)


def _suited(line: Line, types: list[Type], neighbour: float) -> Line:
    """Sizes a line that is short or in capitals. `neighbour` is the size of the nearest line."""
    few = len(line.letters.x) < TELLING
    low, high = (0.0, 1.25) if few else (0.8, 1.12)
    options = []
    for kind in types:
        moved = _settled(line, kind) if few else line
        heights = moved.heights()
        if np.mean((heights > low * kind.small) & (heights < high * kind.capital)) >= 0.6:
            score = (np.abs(heights[:, None] / kind - 1) < 0.06).sum()
            # Capitals alone measure a size poorly, so the lines around count for more.
            score += (kind.small == neighbour) * (2 if few else len(heights)) + 2.5 * (
                kind is types[0]
            )
            options.append((score, moved._replace(size=kind.small)))
    if options:
        return max(options, key=lambda option: option[0])[1]
    own = _small_letters(line.heights())
    if _protruding(line, own).mean() < 0.08:
        own *= types[0].small / types[0].capital
    return line._replace(size=max(own, types[0].small) if few else own)


def _settled(line: Line, kind: Type) -> Line:
    """Moves a short line's baseline to where its tops suit the type too, as most feet may hang."""
    heights = line.heights()
    depths = line.letters.bottom - line.letters.top - heights
    shifts = np.array([0, *depths, *(kind.small - heights)])[:, None]
    feet = np.exp(-(((depths - shifts) / (0.12 * kind.small)) ** 2))
    tops = sum(np.exp(-(((heights + shifts - top) / (0.15 * kind.small)) ** 2)) for top in kind)
    sunk = (depths - shifts) / kind.small
    afloat = (sunk < -0.2) & (heights + depths > 0.85 * kind.small)
    score = (feet + 0.8 * tops - 2 * (sunk > 0.75) - 1.5 * afloat).sum(1) + 0.3 * (
        shifts[:, 0] == 0
    )
    return line._replace(knots=line.knots + np.array([[0], shifts[score.argmax()]]))


def _small_letters(heights: np.ndarray) -> float:
    """The lowest height that many letters share."""
    heights = np.sort(np.maximum(heights, 4))[:: 1 + len(heights) // MOST_COMPARED]
    agreeing = np.exp(-((np.log(heights[:, None] / heights) / 0.08) ** 2)).sum(1)
    lowest = heights[np.argmax(agreeing >= 0.55 * agreeing.max())]
    return _peak(heights, heights[np.argmax(agreeing * (heights < 1.15 * lowest))])


def _peak(values: np.ndarray, start: float) -> float:
    """The nearest peak of the values' density."""
    for _ in range(3):
        weight = np.exp(-(((values / start - 1) / 0.09) ** 2)) + 1e-12
        start = float(weight @ values / weight.sum())
    return max(start, 4.0)


def _protruding(line: Line, small: float) -> np.ndarray:
    """Which letters have an ascender or a descender."""
    heights = line.heights()
    depths = line.letters.bottom - line.letters.top - heights
    return (heights > 1.2 * small) | ((depths > 0.2 * small) & (heights > 0.8 * small))
