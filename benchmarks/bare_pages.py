"""What glyphsort makes of labelled pages when it gets neither their boxes nor their text.

    python benchmarks/bare_pages.py SHARED [SET...]

A true box is found if a glyph's box overlaps it with an IoU over 0.5. It is right if that glyph is
in one of the 150 largest clusters, and the box has that cluster's commonest label.
"""

import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from clustering import glyphsort
from clustering.files.sources import load_glyphs

NAMED = 150


def overlaps(one, other):
    sides = np.minimum(one[:, None, 2:], other[:, 2:]) - np.maximum(one[:, None, :2], other[:, :2])
    shared = sides.clip(0).prod(2)
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (one, other)]
    return shared / (areas[0][:, None] + areas[1] - shared)


def score(path, work):
    truth = load_glyphs(path)
    (work / "scans").mkdir(parents=True)
    for scan in truth.scans:
        shutil.copyfile(scan.file(truth.root), work / "scans" / scan.path)
    run = glyphsort(work / "scans", work / "run").run
    labels, votes, found = np.array(truth.labels), defaultdict(Counter), 0
    for number, scan in enumerate(run.scans):
        twin = [(each.path, each.frame) for each in truth.scans].index((scan.path, scan.frame))
        true, cut = truth.glyphs.places["page"] == twin, run.glyphs.places["page"] == number
        shares = overlaps(truth.glyphs.places["box"][true], run.glyphs.places["box"][cut])
        hit = shares.max(1) > 0.5
        found += hit.sum()
        clusters = run.clusters[cut][shares.argmax(1)[hit]]
        for cluster, label in zip(clusters, labels[true][hit], strict=True):
            votes[cluster][label] += 1
    right = sum(max(tally.values()) for cluster, tally in votes.items() if cluster < NAMED)
    return found / len(labels), right / len(labels)


if __name__ == "__main__":
    data = Path(sys.argv[1], "data")
    sets = [*sorted(data.glob("fraktur/*.tif")), *sorted(data.glob("boxed/*"))]
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        for path in sets:
            if path.stem in sys.argv[2:] or (not sys.argv[2:] and path.stem != "greek-sheet"):
                rows.append(score(path, Path(temporary, path.stem)))
                print("| {} | {:.1%} | {:.1%} |".format(path.stem, *rows[-1]), flush=True)
    print("| Mean | {:.1%} | {:.1%} |".format(*np.mean(rows, axis=0)))
