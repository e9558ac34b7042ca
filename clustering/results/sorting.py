"""Glyphs in named clusters: what every result file is written from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from clustering.glyphs import Glyphs

GENERATED_NAME = re.compile(r"cluster-\d+(-new)*")  # corrections.js has the same pattern


class Cluster(NamedTuple):
    name: str
    members: np.ndarray  # glyph indices, from most to least typical; the first is the prototype


@dataclass(frozen=True)
class Sorting:
    glyphs: Glyphs
    clusters: Sequence[Cluster]  # largest first
    summary: Sequence[str]  # lines for the reader: the method, and the scores if there are labels
    labels: Sequence[str | None] | None = None  # the user's label for each glyph that has one
    skipped: Sequence[str] = ()  # a line for each unreadable file

    def noting(self, *lines: str) -> "Sorting":
        return replace(self, summary=[*self.summary, *lines])

    def cluster_names(self) -> list[str]:
        """The name of each glyph's cluster."""
        names = np.empty(len(self.glyphs), object)
        for cluster in self.clusters:
            names[cluster.members] = cluster.name
        return names.tolist()
