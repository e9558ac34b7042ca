"""The curve on which a row of letters stands."""

from typing import NamedTuple

import numpy as np

from clustering.pages.layout.blots import Letters

MOST_COMPARED = 300  # letters, each with each; a row of noise may have thousands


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
    drop = (letters.bottom - hats @ curve)[:: 1 + len(hats) // MOST_COMPARED]
    agreeing = np.exp(-(((drop[:, None] - drop) / (0.15 * size)) ** 2)).sum(1)
    curve += drop[np.argmax(agreeing * (1 - 0.4 * np.clip((drop - drop.min()) / size, 0, 1)))]
    for tolerance in (0.25, 0.18, 0.12, 0.1):
        off = (letters.bottom - hats @ curve) / (tolerance * size)
        curve = through(letters.bottom, np.exp(-(off**2)))
    return Line(letters, np.array([knots, curve]), size)
