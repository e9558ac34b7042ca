"""The curve on which a row of letters stands, and the size of its type."""

from typing import NamedTuple

import numpy as np

from clustering.pages.layout.blots import Letters

CAPITAL = 1.45  # x-heights, where the page does not show it


class Line(NamedTuple):
    letters: Letters
    knots: np.ndarray  # (2, k): x and y along the baseline
    size: float  # the x-height
    region: int = 0
    text: str = ""

    @property
    def left(self) -> float:
        return float(self.knots[0, 0])

    @property
    def right(self) -> float:
        return float(self.knots[0, -1])

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.left, self.letters.top.min(), self.right, self.letters.bottom.max()

    @property
    def level(self) -> float:
        """The baseline's y in the middle."""
        return float(self.baseline((self.left + self.right) / 2))

    def baseline(self, x: np.ndarray | float) -> np.ndarray:
        return np.interp(x, *self.knots)

    def heights(self) -> np.ndarray:
        """How far each letter rises above the baseline."""
        return self.baseline(self.letters.x) - self.letters.top

    def standing(self) -> np.ndarray:
        """Which letters have their foot on the baseline."""
        return np.abs(self.baseline(self.letters.x) - self.letters.bottom) < 0.14 * self.size


def fit_line(letters: Letters) -> Line:
    """A stiff curve through the feet that agree. The size is provisional."""
    size = float(np.sort(letters.bottom - letters.top)[len(letters.x) // 3])
    left, right = letters.left.min(), letters.right.max()
    count = 2 + int((right - left) / (4 * size))
    knots = np.linspace(left, right, count)
    spacing = knots[1] - knots[0]
    hats = np.maximum(0, 1 - np.abs(letters.x[:, None] - knots) / spacing)
    bends, slopes = np.diff(np.eye(count), 2, axis=0), np.diff(np.eye(count), axis=0)
    stiffness = (
        12 * bends.T @ bends
        + 2 / count**2 * (4 * size / max(spacing, size)) ** 2 * slopes.T @ slopes
    )

    def through(y: np.ndarray, weight: np.ndarray, stiffer: float = 1.0) -> np.ndarray:
        weighted = hats.T * (weight + 1e-6)
        return np.linalg.solve(weighted @ hats + stiffer * stiffness, weighted @ y)

    # The middles give the course, since no letter's middle is far off. The feet then settle it.
    curve = through(letters.y, np.ones(len(hats)), 10)
    drop = letters.bottom - hats @ curve
    agreeing = np.exp(-(((drop[:, None] - drop) / (0.15 * size)) ** 2)).sum(1)
    curve += drop[np.argmax(agreeing * (1 - 0.4 * np.clip((drop - drop.min()) / size, 0, 1)))]
    for tolerance in (0.25, 0.18, 0.12, 0.1):
        off = (letters.bottom - hats @ curve) / (tolerance * size)
        curve = through(letters.bottom, np.exp(-(off**2)))
    return Line(letters, np.array([knots, curve]), size)


def sized(lines: list[Line], other_size: float) -> list[Line]:
    """Gives each line its x-height: that of the page's main type, unless it clearly has another."""
    if not lines:
        return []
    heights = [line.heights() for line in lines]
    own = np.array([_small_letters(some) for some in heights])
    count = np.array([len(some) for some in heights])
    mixed = np.array([_has_two_cases(*pair) for pair in zip(lines, own, strict=True)])
    sizes = np.zeros(len(lines))
    # Lines of small letters found the sizes, the commonest first.
    telling = mixed & (count >= 8)
    if count[telling].sum() < 0.25 * count.sum():
        telling = count >= min(8, count.max())
    types: list[tuple[float, float]] = []
    while telling.any():
        alike = np.abs(np.log(own[:, None] / own)) < other_size / 2
        seed = own[np.argmax(telling * (alike @ (count * telling)))]
        members = np.flatnonzero(telling & (np.abs(np.log(own / seed)) < other_size))
        pooled = np.concatenate([heights[i] for i in members])
        small = _peak(pooled, seed)
        tall = pooled[(pooled > 1.2 * small) & (pooled < 1.9 * small)]
        capital = float(np.median(tall)) if len(tall) > 5 else CAPITAL * small
        if np.mean(np.concatenate([_protruding(lines[i], small) for i in members])) < 0.05:
            small, capital = small / CAPITAL, small  # capitals only, or a script without cases
        # A few lines whose letters also suit a commoner type are of that type.
        if not any(_share(pooled, size) >= 0.6 * _share(pooled, small) for size, _ in types):
            types.append((small, capital))
            sizes[members] = small
        telling[members] = False
    known = np.flatnonzero(sizes)
    levels = np.array([line.level for line in lines])
    for i in np.flatnonzero(sizes == 0):
        nearest = sizes[known[np.abs(levels[known] - levels[i]).argmin()]]
        sizes[i] = _suiting(heights[i], own[i], mixed[i], types, nearest)
    return [line._replace(size=float(size)) for line, size in zip(lines, sizes, strict=True)]


def _suiting(
    heights: np.ndarray, own: float, mixed: bool, types: list[tuple[float, float]], nearest: float
) -> float:
    """The x-height of a line that is short or in capitals. `nearest` is that of its neighbour."""
    low, high = (0.7, 1.25) if len(heights) < 8 else (0.87, 1.12)
    scores = {
        small: len(heights) * (_share(heights, small) + _share(heights, capital))
        + 2 * (small == nearest)
        + 1.5 * (small == types[0][0])
        for small, capital in types
        if np.mean((heights > low * small) & (heights < high * capital)) >= 0.6
    }
    if scores:
        return max(scores, key=scores.__getitem__)
    return own if mixed else own * types[0][0] / types[0][1]


def _share(heights: np.ndarray, size: float) -> float:
    return float(np.mean(np.abs(heights / size - 1) < 0.06))


def _small_letters(heights: np.ndarray) -> float:
    """The lowest height that many letters share."""
    heights = np.sort(np.maximum(heights, 4))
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


def _has_two_cases(line: Line, small: float) -> bool:
    return bool(_protruding(line, small).mean() >= 0.08)
