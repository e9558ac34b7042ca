"""Finding two shapes in one cluster."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustering.shapes.features import by_cell
from clustering.shapes.shapes import Shapes
from clustering.shapes.sizes import log_sizes, speckness
from clustering.shapes.threads import row_slices

EXAMINED = 1500  # members of a larger cluster, on which its halves are found
DIRECTIONS, MEMBERS_PER_DIRECTION, REFINEMENTS = 6, 4, 3
HEIGHT_WEIGHT, ASPECT_WEIGHT, LIFT_WEIGHT = 0.3, 0.3, 0.5  # beside a description of length 1
LOOSE_SPECK = 0.25  # the share of its outline that counts for a speck that stands on no line
OWN_HEIGHT = 0.4
WIDEST_SEPARATION = 10  # in standard deviations: more comes from copies, and proves no more


class Halves(NamedTuple):
    second: np.ndarray  # for each member, whether it is in the second half
    evidence: float  # that they are two letters; over 1 is enough


class Judge(NamedTuple):
    """Weighs the evidence that two halves of a cluster are different letters.

    Letters differ much in one spot, where weights and faces of one letter differ a little all
    over. So the evidence is the squared difference of the halves' means in the cell where that is
    largest, times `parting`. It grows with the gap between the halves, to the power `gap_power`.
    It falls by exp(-doubt / sqrt(size of the smaller half)), as a few odd glyphs may be damaged,
    and by exp(-size_doubt * d) if their lines are set in types whose log sizes differ by d.
    """

    parting: float
    gap_power: float
    doubt: float
    size_doubt: float

    def halves(self, shapes: Shapes, members: np.ndarray) -> Halves | None:
        """The two halves with the most evidence, if that is enough."""
        if len(members) < 2 or not self.parting:
            return None
        examined = shapes.take(members[:: (len(members) - 1) // EXAMINED + 1])
        rows = _rows(examined, centre=None)
        components, loadings = _principal_components(rows - rows.mean(0))
        if not components.shape[1]:
            return None
        seconds, normals, cuts = _cuts(components)
        evidence = self._evidence(examined, rows, components, seconds)
        best = int(evidence.argmax())
        if evidence[best] <= 1:
            return None
        if len(rows) == len(members):
            return Halves(seconds[:, best], float(evidence[best]))
        normal, centre = loadings @ normals[:, best], examined.details().mean(0)
        along = [
            _rows(shapes.take(members[part]), centre) @ normal for part in row_slices(len(members))
        ]
        second = np.concatenate(along) > cuts[best] + rows.mean(0) @ normal
        return Halves(second, float(evidence[best])) if 0 < second.sum() < len(second) else None

    def parts(self, shapes: Shapes, members: np.ndarray) -> Iterator[np.ndarray]:
        """The groups that remain when `members` are halved for as long as there is evidence."""
        waiting = [members]
        while waiting:
            group = waiting.pop()
            if halves := self.halves(shapes, group):
                waiting += [group[halves.second], group[~halves.second]]
            else:
                yield group

    def trust(self, sizes: int | np.ndarray) -> np.ndarray:
        """From 0 to 1: how far a difference counts that this many glyphs show."""
        return np.exp(-self.doubt / np.sqrt(sizes))

    def _evidence(
        self, shapes: Shapes, rows: np.ndarray, components: np.ndarray, seconds: np.ndarray
    ) -> np.ndarray:
        count, sizes = len(rows), seconds.sum(0)
        contrasts = (seconds / sizes - ~seconds / (count - sizes)).T.astype(np.float32)
        axes = shapes.frame.axes
        peaks = by_cell(contrasts @ rows[:, : axes.shape[1]], axes).max(1)
        balance = sizes * (count - sizes) / count
        between = (((components.T @ seconds) ** 2).sum(0) / balance).clip(max=1 - 1e-6)
        gaps = np.sqrt(between / (1 - between) * max(count - 2, 1) / balance)
        trust = self.trust(np.minimum(sizes, count - sizes))
        trust *= np.exp(-self.size_doubt * abs(contrasts @ _type_sizes(shapes)))
        return self.parting * peaks * gaps.clip(1, WIDEST_SEPARATION) ** self.gap_power * trust


def _rows(shapes: Shapes, centre: np.ndarray | None) -> np.ndarray:
    """The glyphs' details about `centre` (or their own mean), then height, aspect and lift."""
    details = shapes.details()
    details -= details.mean(0) if centre is None else centre
    if not shapes.lifts.any():
        details *= 1 - (1 - LOOSE_SPECK) * speckness(shapes.sizes)[:, None].astype(np.float32)
    heights, widths = log_sizes(shapes.sizes_on_line()).T
    measures = (
        HEIGHT_WEIGHT * heights,
        ASPECT_WEIGHT * (heights - widths),
        LIFT_WEIGHT * shapes.lifts,
    )
    return np.column_stack([details, np.array(measures, np.float32).T])


def _type_sizes(shapes: Shapes) -> np.ndarray:
    """The log size of the type of each glyph. Off a line, only its own height hints at that."""
    return shapes.line_scales if shapes.lifts.any() else OWN_HEIGHT * log_sizes(shapes.sizes[:, 0])


def _principal_components(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal columns with an entry for each of the centred rows, and their map from rows."""
    wanted = min(max(len(rows) // MEMBERS_PER_DIRECTION, 1), DIRECTIONS)
    basis = rows[np.linspace(0, len(rows) - 1, min(len(rows), 2 * DIRECTIONS), dtype=int)].T
    for _ in range(3 if len(rows) > 2 * DIRECTIONS else 0):
        basis = rows.T @ (rows @ np.linalg.qr(basis)[0])
    basis = np.linalg.qr(basis)[0]
    along = (rows @ basis).astype(np.float64)
    variances, directions = np.linalg.eigh(along.T @ along)
    kept = np.flatnonzero(variances > 1e-6 * len(rows))[-wanted:]
    whitening = directions[:, kept] / np.sqrt(variances[kept])
    return along @ whitening, basis @ whitening


def _cuts(components: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From each component, a two-way cut that is refined as in 2-means.

    Returns for each cut a column that marks its second half, its normal, and its threshold.
    """
    count, normals = len(components), np.eye(components.shape[1])
    below, each = np.arange(1, count)[:, None], np.arange(len(normals))
    for refinement in range(REFINEMENTS + 1):
        along = components @ normals
        ordered = np.sort(along, axis=0)
        gains = np.cumsum(ordered[:-1], axis=0) ** 2 / (below * (count - below))
        last = np.where(ordered[1:] > ordered[:-1], gains, -1).argmax(0)
        seconds = along > ordered[last, each]
        if refinement == REFINEMENTS or len(normals) == 1:
            break
        normals = components.T @ seconds
    return seconds, normals, (ordered[last, each] + ordered[last + 1, each]) / 2
