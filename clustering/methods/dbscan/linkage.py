"""Exact single linkage under a Minkowski distance, in linear memory.

Prim's algorithm, which measures few of the pairs: a lower bound in 8-bit arithmetic rules out
first whole groups of similar glyphs and then single ones. Distances are in grey levels here.
The kernels share one file because numba's cache does not notice a change in another.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array
from numpy import uint8, uint32, uint64  # unsigned indices spare numba's check for negative ones

from clustering.jit import inner_kernel, kernel
from clustering.methods.dbscan.canvas import CHUNK, Rows
from clustering.tree import TIE, MergeTree

GROUP = 32
LARGEST_P = 1e15  # indistinguishable from the maximum norm in float64
UNDERFLOW_P = 100  # (1/255)^P is safely above the smallest float64 up to here


class Envelopes(NamedTuple):
    """The first chunks of each row, and their least and greatest ink in each GROUP of rows."""

    heads: Array
    lows: Array
    highs: Array


def single_linkage(rows: Rows, p: float, limit: float, *, cut_only: bool = False) -> MergeTree:
    """The merges up to `limit`. With `cut_only`, just enough of them for the cut at `limit`."""
    size, p = len(rows.first), float(min(p, LARGEST_P))
    lengths = np.sort(rows.length)
    head_length = min(lengths[(size - 1) * 9 // 10], 2 * lengths[(size - 1) // 2])
    order = _group_similar(rows.head(min(head_length, 4)))
    rows = Rows(rows.chunks, rows.first[order], rows.length[order])
    heads = rows.head(head_length)
    groups = np.pad(np.arange(size), (0, -size % GROUP), "edge").reshape(-1, GROUP)
    lows, highs = heads[groups[:, 0]], heads[groups[:, 0]]
    for members in groups.T:
        np.minimum(lows, heads[members], out=lows)
        np.maximum(highs, heads[members], out=highs)

    radius = np.nextafter(min(255 * limit * (1 + TIE), 1e18), np.inf)
    parent, distance = np.full(size, -1), np.full(size, radius)
    near_enough = radius if cut_only else 0.0
    _prim(rows, Envelopes(heads, lows, highs), p, _powers(p), near_enough, parent, distance)
    joined = parent >= 0
    return MergeTree(size, order[joined], order[parent[joined]], distance[joined] / 255)


def _powers(p: float) -> Array:
    """powers[scale, 255 + d] = (|d| / scale)^p, for the scales that `_distance` uses."""
    powers = np.zeros((256, 511))
    scales = np.arange(255 if p <= UNDERFLOW_P else 1, 256)
    powers[scales] = np.minimum(np.abs(np.arange(-255, 256)) / scales[:, None], 1) ** p
    return powers


def _group_similar(heads: Array) -> Array:
    """An order in which each run of GROUP glyphs is alike. It affects only the speed."""
    groups, rest = [], np.arange(len(heads))
    gaps = np.empty(len(heads), np.int32)
    while len(rest) > GROUP:
        _gaps_to_first(heads, rest, gaps)
        nearest = np.argpartition(gaps[: len(rest)], GROUP)[:GROUP]
        groups.append(rest[nearest])
        rest = np.delete(rest, nearest)
    return np.concatenate([*groups, rest])


@inner_kernel
def _gaps_to_first(heads: Array, glyphs: Array, gaps: Array) -> None:
    for at in range(len(glyphs)):
        gaps[at] = _excess(heads, glyphs[0], heads, heads, glyphs[at], uint8(0), int(1e18))


@inner_kernel
def _excess(
    heads: Array, glyph: int, lows: Array, highs: Array, box: int, knee: uint8, budget: int
) -> int:
    """The sum of max(d - knee, 0), d being how far a pixel lies outside the box's range.

    It stops once the sum is over `budget`.
    """
    total = 0
    for chunk in range(heads.shape[1]):
        part = uint32(0)
        for pixel in range(CHUNK):
            ink = heads[uint64(glyph), chunk, pixel]
            low, high = lows[uint64(box), chunk, pixel], highs[uint64(box), chunk, pixel]
            part = uint32(part + uint8(max(uint8(max(ink, low) - min(ink, high)), knee) - knee))
        total += int(part)
        if total > budget:
            break
    return total


@kernel
def _bound(radius: float, p: float) -> tuple[uint8, int]:
    """A knee and a budget such that an `_excess` over the budget proves a distance over `radius`.

    d^p is convex, so it lies above its tangent, which is a multiple of d - knee. The tangent
    touches near the differences that decide a distance of about `radius`.
    """
    knee = int(min(radius, 255.0) * (p - 1) / (p + 1))
    touch = min(max(knee * p / (p - 1), knee + 1.0), 255.0) if knee else 1.0
    return uint8(knee), int(min((touch - knee) * (radius / touch * (1 + 1e-14)) ** p, 1e18))


@inner_kernel
def _distance(rows: Rows, a: int, b: int, p: float, powers: Array, radius: float) -> float:
    """(sum of |d|^p)^(1/p) in float64, or infinity as soon as that is sure to exceed `radius`."""
    chunks, first, length = rows
    steps, scale = max(length[a], length[b]), 255
    if p > UNDERFLOW_P:
        largest = uint8(1)
        for step in range(steps):
            x = uint64(first[a] + step if step < length[a] else 0)
            y = uint64(first[b] + step if step < length[b] else 0)
            for pixel in range(CHUNK):
                one, other = chunks[x, pixel], chunks[y, pixel]
                largest = max(largest, uint8(max(one, other) - min(one, other)))
        scale = int(largest)
    most, total = (radius / scale * (1 + 1e-14)) ** p, 0.0
    for step in range(steps):
        x = uint64(first[a] + step if step < length[a] else 0)
        y = uint64(first[b] + step if step < length[b] else 0)
        even = odd = 0.0  # two sums, so that an addition need not wait for the last
        for pixel in range(0, CHUNK, 2):
            even += powers[scale, uint64(255 + chunks[x, pixel] - chunks[y, pixel])]
            odd += powers[scale, uint64(255 + chunks[x, pixel + 1] - chunks[y, pixel + 1])]
        total += even + odd
        if total > most:
            return np.inf
    return scale * total ** (1 / p)


@kernel
def _prim(
    rows: Rows,
    envelopes: Envelopes,
    p: float,
    powers: Array,
    near_enough: float,
    parent: Array,
    distance: Array,
) -> None:
    """Give each glyph its parent in the minimum spanning forest, and the distance to it.

    `distance` starts at the radius. A glyph within `near_enough` looks for no nearer parent.
    """
    heads, lows, highs = envelopes
    size = len(parent)
    widest_knee, widest_budget = _bound(distance[0], p)
    knee, budget = np.empty(size, uint8), np.empty(size, np.int64)
    looking, open_in_group = np.empty(size, uint8), np.empty(len(lows), np.int64)
    for glyph in range(size):
        knee[glyph], budget[glyph], looking[glyph] = widest_knee, widest_budget, 1
        open_in_group[glyph // GROUP] = glyph % GROUP + 1
    frontier = np.empty(size, np.int64)

    for seed in range(size):
        frontier[0], waiting = seed, 1 if looking[seed] else 0
        while waiting:
            nearest = waiting - 1
            if distance[frontier[nearest]] > near_enough:
                for at in range(waiting):
                    if distance[frontier[at]] < distance[frontier[nearest]]:
                        nearest = at
            glyph, waiting = frontier[nearest], waiting - 1
            frontier[nearest] = frontier[waiting]
            open_in_group[glyph // GROUP] -= looking[glyph]
            looking[glyph] = 0

            for group in range(len(lows)):
                if not open_in_group[group] or widest_budget < _excess(
                    heads, glyph, lows, highs, group, widest_knee, widest_budget
                ):
                    continue
                for other in range(group * GROUP, min(size, (group + 1) * GROUP)):
                    if not looking[other] or budget[other] < _excess(
                        heads, glyph, heads, heads, other, knee[other], budget[other]
                    ):
                        continue
                    measured = _distance(rows, glyph, other, p, powers, distance[other])
                    if measured < distance[other]:
                        if parent[other] < 0:
                            frontier[waiting], waiting = other, waiting + 1
                        parent[other], distance[other] = glyph, measured
                        knee[other], budget[other] = _bound(measured, p)
                        if measured <= near_enough:
                            looking[other] = 0
                            open_in_group[group] -= 1
