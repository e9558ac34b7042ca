"""What the result files are written from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustering.naming.clusters import Arrangement
from clustering.results.run import Run


class Sorting(NamedTuple):
    run: Run
    arrangement: Arrangement
    stand_ins: np.ndarray  # for each of the run's sets, the shown glyph that it resembles, or -1
    summary: Sequence[str]  # lines for the reader: the method, and the scores if there are labels
    skipped: Sequence[str] = ()  # a line for each unreadable file
