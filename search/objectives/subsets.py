"""What workers measure on random subsets, one subset to a call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clustering.methods.method import Parameters
from clustering.methods.params import Params
from clustering.scores import score, work
from search.data.datasets import Draw
from search.objectives.curves import Curve
from search.objectives.problem import Problem
from search.objectives.scores import ARI, Score


class Subsets(NamedTuple):
    """A numbered series of random subsets, the same on every machine."""

    sizes: Sequence[int]  # one for each set
    seed: int
    draw: Draw
    score: Score | None = None  # in place of the problem's

    def of(self, problem: Problem, number: int) -> Problem:
        pairs = zip(problem.sets, self.sizes, strict=True)
        sets = [whole.subset(size, self.seed, self.draw, number) for whole, size in pairs]
        return replace(problem, sets=sets, score=self.score or problem.score)


class Marks(NamedTuple):
    """How one clustering did."""

    value: float  # of the search's score
    ari: float
    rand: float
    work: float


def subset_limits(problem: Problem, subsets: Subsets, parameters: Parameters) -> list[float]:
    return subsets.of(problem, 0).limits(parameters)


def subset_curve(
    problem: Problem, subsets: Subsets, number: int, parameters: Parameters, limit: float
) -> Curve:
    return subsets.of(problem, number).curve(parameters, limit)


def subset_marks(
    problem: Problem,
    subsets: Subsets,
    number: int,
    parameters: Parameters,
    eps: Sequence[float | None],
    rival: Params | None,
) -> list[list[Marks]]:
    """What inference gets on each set, with an EPS for each; then the same for a rival, if any."""
    sets = subsets.of(problem, number).sets
    found = [[each.cluster(cut, parameters) for each, cut in zip(sets, eps, strict=True)]]
    if rival:
        found.append([rival.cluster(each.data.glyphs) for each in sets])
    return [
        [_marks(each.data.classes, one, problem.score) for each, one in zip(sets, row, strict=True)]
        for row in found
    ]


def _marks(classes: np.ndarray, clusters: np.ndarray, chosen: Score) -> Marks:
    indices = score(classes, clusters)
    value = indices.ari if chosen.name == ARI.name else chosen(classes, clusters)
    return Marks(value, indices.ari, indices.rand, work(classes, clusters))
