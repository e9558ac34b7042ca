"""A score as a function of EPS."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from clustering.tree import TIE

GRID = 32  # values of EPS in each doubling, for a score that needs a cut at each


class Optimum(NamedTuple):
    value: float
    eps: float  # the middle of the interval
    eps_from: float
    eps_below: float
    clusters: float


class Curve(NamedTuple):
    """A step function: entry k holds from `eps[k]` up to `eps[k + 1]`, the last up to `limit`."""

    eps: np.ndarray
    values: np.ndarray
    spread: np.ndarray  # the standard deviation, where this is a mean of curves
    clusters: np.ndarray
    limit: float
    ceiling: float  # no EPS beyond `limit` scores higher than this
    on_grid: bool = False  # whether it is exact only at the values of `round_up_to_grid`

    @classmethod
    def from_stored(cls, arrays: dict[str, Any]) -> "Curve":
        return cls(**{"values" if key == "ari" else key: each for key, each in arrays.items()})

    def step_at(self, eps: float | np.ndarray) -> np.intp | np.ndarray:
        return np.searchsorted(self.eps, eps * (1 + TIE), side="right") - 1

    def sampled(self, start: float, end: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """EPS, score and spread at enough points for a plot."""
        eps = np.linspace(start, end, 500)
        return eps, self.values[self.step_at(eps)], self.spread[self.step_at(eps)]

    def optimum(self) -> Optimum:
        first = int(self.values.argmax())
        worse = np.flatnonzero(self.values[first:] < self.values[first])
        start = float(self.eps[first])
        end = float(self.eps[first + worse[0]]) if len(worse) else self.reach()
        middle = (start + end) / 2
        if self.on_grid:
            rounded = float(round_up_to_grid(np.array(middle)))
            middle = rounded if rounded < end else start
        clusters = float(self.clusters[self.step_at(middle)])
        return Optimum(float(self.values[first]), middle, start, end, clusters)

    def top(self) -> tuple[float, float]:
        """The EPS between which the score is near its best."""
        near = np.flatnonzero(self.values >= self.values.max() - 0.02)
        return float(self.eps[near[0]]), float(np.append(self.eps, self.reach())[near[-1] + 1])

    def reach(self) -> float:
        """A finite EPS that ends the curve."""
        return (self.limit if math.isfinite(self.limit) else float(self.eps[-1]) * 1.1) or 1.0

    def searched_up_to(self) -> float:
        """Where stage 2 and its plots end. Far past the best EPS, all is one cluster."""
        return min(self.reach(), 3 * self.optimum().eps_below)

    def is_settled(self) -> bool:
        """Whether it is proven that no larger EPS scores as high as the best so far."""
        return math.isinf(self.limit) or self.ceiling < self.values.max()


def mean_curve(curves: Sequence[Curve], weights: Sequence[float] | None = None) -> Curve:
    """The mean of curves that have the same limit."""
    shares = np.ones(len(curves)) if weights is None else np.array(weights)
    shares = shares / shares.sum()
    eps = np.concatenate([curve.eps for curve in curves])
    order = np.argsort(eps, kind="stable")
    steps = last_of_ties(eps[order])

    def mean(values: Iterable[np.ndarray]) -> np.ndarray:
        changes = [np.diff(v, prepend=0) * share for v, share in zip(values, shares, strict=True)]
        return np.cumsum(np.concatenate(changes)[order])[steps]

    values = mean(curve.values for curve in curves).round(12)  # so that equal scores stay equal
    variance = mean(curve.values**2 for curve in curves) - values**2
    return Curve(
        eps[order][steps],
        values,
        np.sqrt(variance.round(10).clip(0)),
        mean(curve.clusters for curve in curves),
        curves[0].limit,
        float(shares @ [curve.ceiling for curve in curves]),
        curves[0].on_grid,
    )


def settle(curve_up_to: Callable[[float], Curve], limits: Iterable[float]) -> Curve:
    """The first curve whose best EPS is proven to be the best of all."""
    return next(curve for curve in map(curve_up_to, limits) if curve.is_settled())


def last_of_ties(heights: np.ndarray) -> np.ndarray:
    """The index of the last in each run of equal heights, which must be sorted."""
    return np.flatnonzero(np.append(heights[1:] > heights[:-1] * (1 + TIE), True))


def round_up_to_grid(heights: np.ndarray) -> np.ndarray:
    """The grid is the same for every tree, so the mean of their curves is exact on it too."""
    with np.errstate(divide="ignore"):
        return 2 ** (np.ceil(GRID * np.log2(heights.astype(float).clip(0) / (1 + TIE))) / GRID)
