"""Which glyphs the page of a large run shows, and which of them stand for the others."""

from itertools import pairwise

import numpy as np

from clustering.files.stamps import MIXER
from clustering.glyphs import NOWHERE, Glyphs
from clustering.naming.clusters import Arrangement
from clustering.naming.names import Names, Origin
from clustering.shapes.distances import squared_distances

SHOWN = -1  # in place of a set's number
WHOLE = 80_000  # a page shows all of this many glyphs
IN_LINES, AS_EXAMPLES = 20_000, 30_000  # and of more, this many of each kind
STAND_INS = 8  # the others of a cluster follow the nearest of this many, when it is split
CANDIDATES = 200  # for those
NEIGHBOURS, WITH_NEIGHBOURS = 3, 1000  # on each side of the first glyph, for this many clusters


def choose_sets(
    glyphs: Glyphs, keys: np.ndarray, names: Names, arranged: Arrangement, vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each glyph SHOWN, or else the number of its set; and for each set its stand-in, or -1.

    The glyphs of a set have one name, and resemble the same shown glyph of their cluster.
    """
    sets = np.full(len(glyphs), SHOWN)
    if len(glyphs) <= WHOLE:
        return sets, np.zeros(0, int)
    shown = _examples(keys, arranged) | _doubtful_lines(glyphs, names, arranged.clusters)
    firsts = arranged.order[_starts(arranged.clusters)[:-1][:WITH_NEIGHBOURS]]
    firsts = firsts[glyphs.places["line"][firsts] != NOWHERE]
    shown[(firsts[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)).clip(0, len(keys) - 1)] = True

    rows = names.with_majorities(arranged.clusters).rows[~shown]
    stand_ins = _stand_ins(shown, arranged, vectors)[~shown]
    kinds = (stand_ins + 1) * (len(names.texts) + 1)
    kinds = (kinds + rows["text"] + 1) << 8 | rows["origin"] << 4 | rows["mark"]
    _, members, sets[~shown] = np.unique(kinds, return_index=True, return_inverse=True)
    return sets, stand_ins[members]


def _stand_ins(shown: np.ndarray, arranged: Arrangement, vectors: np.ndarray) -> np.ndarray:
    """For each glyph, a shown one of its cluster that resembles it, or -1 if none is shown."""
    found = np.full(len(shown), -1)
    starts = _starts(arranged.clusters)
    visible = np.add.reduceat(shown[arranged.order], starts[:-1], dtype=int)
    partly = (visible > 0) & (visible < np.diff(starts))
    for start, end in np.array(list(pairwise(starts)))[partly].tolist():
        members = arranged.order[start:end]
        examples = members[shown[members]]
        examples = examples[:: len(examples) // CANDIDATES + 1]
        examples = examples[_spread(vectors[examples], min(STAND_INS, 1 + len(members) // 50))]
        found[members] = examples[squared_distances(vectors[members], vectors[examples]).argmin(1)]
    return found


def _spread(points: np.ndarray, count: int) -> list[int]:
    """The first point, and then each time the one that brings all the others nearest."""
    if count == 1:
        return [0]
    chosen, distances = [0], squared_distances(points, points)
    for _ in range(count - 1):
        chosen.append(int(np.minimum(distances, distances[chosen].min(0)).sum(1).argmin()))
    return chosen


def line_numbers(glyphs: Glyphs) -> np.ndarray:
    """Each glyph's line, counted through the whole book, or NOWHERE."""
    places = glyphs.places
    placed = places["line"] != NOWHERE
    lines = np.full(len(places), NOWHERE)
    pairs = places["page"][placed].astype(np.int64) << 32 | places["line"][placed]
    lines[placed] = np.unique(pairs, return_inverse=True)[1]
    return lines


def doubts(names: Names) -> np.ndarray:
    """For each glyph, from 0 if a label or a person names it to 1 if nothing does."""
    return np.where(names.origins >= Origin.LABEL, 0, 1 - names.confidences.astype(np.float32))


def _examples(keys: np.ndarray, arranged: Arrangement) -> np.ndarray:
    """Each cluster's most typical glyph, and a draw that is much the same in another run."""
    clusters, starts = arranged.clusters, _starts(arranged.clusters)
    draws = keys * MIXER
    draws[arranged.order[starts[:-1]]] = 0
    order = np.lexsort((draws, clusters))
    ranks = np.arange(len(keys)) - starts[clusters[order]]
    # A cluster gets examples in proportion to the root of its size.
    urgency = (ranks + 0.1) / np.sqrt(np.diff(starts))[clusters[order]]
    chosen = np.zeros(len(keys), bool)
    chosen[order[np.argpartition(urgency, AS_EXAMPLES)[:AS_EXAMPLES]]] = True
    return chosen


def _doubtful_lines(glyphs: Glyphs, names: Names, clusters: np.ndarray) -> np.ndarray:
    lines = line_numbers(glyphs) + 1  # 0 is for glyphs in no line
    lengths = np.bincount(lines)
    ranked = 1 + np.argsort(-np.bincount(lines, doubts(names.with_majorities(clusters)))[1:])
    return np.isin(lines, ranked[np.cumsum(lengths[ranked]) <= IN_LINES])


def _starts(clusters: np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(np.bincount(clusters)))
