"""Sortings with chosen clusters and names, for the tests of the page."""

from pathlib import Path

import numpy as np

from clustering.files.scans import Scan
from clustering.files.stamps import keys_of
from clustering.glyphs import Glyphs, unplaced
from clustering.naming.clusters import Arrangement
from clustering.naming.examples import Examples
from clustering.naming.names import Names, Origin
from clustering.results.run import Run
from clustering.results.sorting import Sorting

SIZES = (4, 3, 2, 1, 1)


def make_sorting(
    sizes=SIZES, *, files=None, images=None, labels=None, suggested=None, line=None, **details
):
    """Glyphs 0.png, 1.png and so on, in order, in clusters of these sizes.

    With `line`, they stand on a page in lines of that many glyphs.
    """
    count = sum(sizes)
    random = np.random.default_rng(0)
    images = images or list(random.integers(0, 256, (count, 7, 5), np.uint8))
    places, scans = unplaced(count), []
    if line:
        rows, columns = np.divmod(np.arange(count), line)
        places["page"], places["line"], places["starts_word"] = 0, rows, columns % 2 == 0
        places["box"] = np.column_stack([columns * 7, rows * 9, columns * 7 + 5, rows * 9 + 7])
        scans = [Scan("page.png", 0, "page", 999, 999)]
    glyphs = Glyphs.pack(images, files or [f"{index}.png" for index in range(count)], places)
    names = Names.of(labels or [None] * count, Origin.LABEL)
    names = Names.of(suggested or [None] * count, Origin.SUGGESTION).over(names)
    names.confidences[names.origins == Origin.SUGGESTION] = 0.75
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    titles = [f"cluster-{number + 1}" for number in range(len(sizes))]
    keys, sets = keys_of(glyphs, scans), np.full(count, -1)
    run = Run(glyphs, Path(), scans, keys, clusters, titles, names, sets, None, Examples.none())
    means = details.pop("means", random.random((len(sizes), 2)))
    arranged = Arrangement(clusters, titles, np.array(means, float), np.arange(count))
    return Sorting(run, arranged, np.zeros(0, int), **{"summary": [], **details})
