"""Finding two shapes in one cluster."""

from typing import NamedTuple

import numpy as np

from clustering.methods.average.cuts import best_cuts, principal_components, separations
from clustering.shapes.features import by_cell
from clustering.shapes.shapes import Shapes
from clustering.shapes.sizes import log_sizes, speckness
from clustering.shapes.threads import row_slices

EXAMINED = 1500  # members of a larger cluster, on which its halves are found
HEIGHT_WEIGHT, ASPECT_WEIGHT, LIFT_WEIGHT = 0.3, 0.3, 0.5  # beside a description of length 1
LOOSE_SPECK = 0.25  # the share of its outline that counts for a speck that stands on no line
CAPITAL = 0.15  # the peak that a squared difference in log height stands for, within a line
OWN_HEIGHT = 0.4  # off a line, this share of a glyph's log height is put down to its type
WIDEST_SEPARATION = 10  # in standard deviations: more comes from copies, and proves no more
OTHER_SCAN = 0.15  # the share of the evidence that counts if the halves never share a page
FEWEST_MEETINGS = 8  # on a page, that chance would give them; or never meeting means nothing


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
        components, loadings = principal_components(rows - rows.mean(0))
        if not components.shape[1]:
            return None
        seconds, normals, cuts = best_cuts(components)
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

    def _evidence(
        self, shapes: Shapes, rows: np.ndarray, components: np.ndarray, seconds: np.ndarray
    ) -> np.ndarray:
        count, sizes = len(rows), seconds.sum(0)
        contrasts = (seconds / sizes - ~seconds / (count - sizes)).T.astype(np.float32)
        axes = shapes.frame.axes
        peaks = by_cell(contrasts @ rows[:, : axes.shape[1]], axes).max(1)
        if shapes.lifts.any():
            heights = contrasts @ log_sizes(shapes.sizes_on_line()[:, 0])
            peaks = np.maximum(peaks, CAPITAL * heights**2)
        gaps = separations(components, seconds).clip(1, WIDEST_SEPARATION)
        trust = np.exp(-self.doubt / np.sqrt(np.minimum(sizes, count - sizes)))
        trust *= np.exp(-self.size_doubt * abs(contrasts @ _type_sizes(shapes)))
        trust[_on_pages_of_their_own(shapes.pages, seconds)] *= OTHER_SCAN
        return self.parting * peaks * gaps**self.gap_power * trust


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
    """The log size of the type of each glyph."""
    return shapes.line_scales if shapes.lifts.any() else OWN_HEIGHT * log_sizes(shapes.sizes[:, 0])


def _on_pages_of_their_own(pages: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """For each cut, whether its halves avoid each other, as two scans of one letter do."""
    _, pages, totals = np.unique(pages, return_inverse=True, return_counts=True)
    counts = np.array([np.bincount(pages, second) for second in seconds.T])
    shares = seconds.mean(0)
    by_chance = totals @ (totals - 1) * shares * (1 - shares)
    return ~(counts * (totals - counts)).any(1) & (by_chance >= FEWEST_MEETINGS)
