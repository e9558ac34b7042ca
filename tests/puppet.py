"""A method that tests control through files in the folder that it was loaded in."""

import os
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np

from clustering import MergeTree, Method, Range

FOLDER = Path.cwd()
if os.environ.get("PUPPET_NO_PLOTS"):  # they would take half of a driver's time
    sys.modules["search.reports.plots"] = mock.Mock()


def tree(glyphs, limit, x):
    with (FOLDER / "calls").open("a") as calls:
        calls.write(f"{os.getpid()} {x}\n")
    if (FOLDER / "fail").exists() or ((FOLDER / "picky").exists() and x > 0.6):
        raise RuntimeError("the ink has run dry")
    if (FOLDER / "crash").exists():
        os._exit(1)
    while (FOLDER / "hold").exists() or ((FOLDER / "slow").exists() and x == 0.5):
        time.sleep(0.05)
    ink = np.array([image.mean() + x * image.shape[1] for image in glyphs])
    order = np.argsort(ink)
    return MergeTree(len(glyphs), order[:-1], order[1:], np.diff(ink[order]))


method = Method(tree, {"x": Range(0, 1, 0.5)})
