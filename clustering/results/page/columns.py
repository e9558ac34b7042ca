"""The page's data. Its items are the shown glyphs, followed by the sets of the others."""

import numpy as np

from clustering.files.stamps import group_keys
from clustering.glyphs import NOWHERE, Glyphs
from clustering.results.page.sample import SHOWN, doubts, line_numbers
from clustering.results.sorting import Sorting
from clustering.shapes.distances import squared_distances

Columns = dict[str, np.ndarray]
HIDDEN = -2  # the cluster of a set that nothing shown resembles; corrections.js has it too
LEADERS = 500  # the largest clusters, which the others are placed beside


def item_columns(sorting: Sorting) -> Columns:
    run = sorting.run
    shown, hidden = np.flatnonzero(run.sets == SHOWN), np.flatnonzero(run.sets != SHOWN)
    members = np.zeros(len(sorting.stand_ins), int)
    members[run.sets[hidden]] = hidden
    glyphs = np.append(shown, members)  # a set has the cluster and name of any of its members
    item_of = np.full(len(run.sets) + 1, -1)
    item_of[shown] = np.arange(len(shown))
    stand_ins = item_of[np.append(shown, sorting.stand_ins)]
    order = item_of[sorting.arrangement.order]

    names = run.names.with_majorities(run.clusters)
    doubt, rows = doubts(names), names.rows[glyphs]
    return {
        "key": np.append(run.keys[shown], group_keys(run.keys, run.sets)).astype(np.float64),
        "weight": np.append(np.ones(len(shown)), np.bincount(run.sets[hidden])).astype(np.int32),
        "cluster": np.where(stand_ins < 0, HIDDEN, run.clusters[glyphs]).astype(np.int32),
        "standIn": stand_ins.astype(np.int32),
        "order": np.append(order[order >= 0], np.arange(len(shown), len(glyphs))).astype(np.int32),
        "text": rows["text"],
        "origin": rows["origin"],
        "mark": rows["mark"],
        "doubt": np.append(doubt[shown], np.bincount(run.sets[hidden], doubt[hidden])).astype("f"),
    }


def line_columns(glyphs: Glyphs, shown: np.ndarray) -> Columns:
    lines, places = line_numbers(glyphs), glyphs.places[shown]
    lengths = np.bincount(lines + 1)[lines[shown] + 1]
    return {
        "page": places["page"],
        "line": places["line"],
        "lineLength": np.where(places["line"] == NOWHERE, 0, lengths).astype(np.int32),
        "box": places["box"].ravel(),
        "baseline": places["baseline"] / glyphs.shapes[shown, 0].astype(np.float32),
        "startsWord": places["starts_word"].astype(np.uint8),
    }


def look_alike_ranks(means: np.ndarray) -> np.ndarray:
    """Each cluster's place in an order in which it follows the larger one that it is most like."""
    children: list[list[int]] = [[] for _ in means]
    for start in range(0, len(means), LEADERS):
        distances = squared_distances(means[start : start + LEADERS], means[:LEADERS])
        if not start:
            distances[np.triu_indices(len(distances))] = np.inf
        for cluster in np.argsort(-distances.min(1), kind="stable").tolist():
            if start + cluster:
                children[distances[cluster].argmin()].append(start + cluster)
    order, waiting = [], [0]
    while waiting:
        order.append(waiting.pop())
        waiting += children[order[-1]]
    return np.argsort(order).astype(np.int32)
