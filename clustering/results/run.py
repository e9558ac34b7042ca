"""A run of glyphsort, as later commands read it from its folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from clustering.files.scans import Scan
from clustering.glyphs import Glyphs
from clustering.methods.params import Params
from clustering.naming.examples import Examples, best_examples
from clustering.naming.names import GENERATED_TITLE, Names, Origin
from clustering.scores import UNLABELLED


@dataclass(frozen=True, eq=False)
class Run:
    """Every array has an entry for each of `glyphs`."""

    glyphs: Glyphs
    root: Path
    scans: Sequence[Scan]
    keys: np.ndarray  # see files/stamps.py
    clusters: np.ndarray  # numbered from 0, largest first
    titles: Sequence[str]  # of each cluster in result.csv: cluster-N, or a name from --like
    names: Names
    sets: np.ndarray  # for a glyph that the page does not show, its row of the download; else -1
    params: Params | None
    carried: Examples  # from earlier batches
    notes: Sequence[str] = ()  # for the user, about the labels file that it was read with

    def examples(self) -> Examples:
        """What the next batch learns from: this batch, and those before it."""
        numbers = title_numbers(self.titles)
        numbers[numbers == 0] = self._unused_numbers(numbers)
        own = Examples(self.glyphs, self.keys, self.names, numbers[self.clusters])
        own = own.take(best_examples(self.names, self.clusters, self.keys))

        # A name for cluster-7 is one for the glyphs of earlier batches in cluster-7 too.
        majorities = dict(zip(numbers.tolist(), self.names.majorities(self.clusters), strict=True))
        codes = np.array(
            [majorities.get(n, UNLABELLED) for n in self.carried.numbers.tolist()], int
        )
        inherited = Names.coded(self.names.texts, codes, Origin.SUGGESTION, 0.5)
        carried = replace(self.carried, names=self.carried.names.over(inherited))
        both = own.followed_by(carried.take(np.flatnonzero(~np.isin(carried.keys, self.keys))))
        return both.take(best_examples(both.names, both.numbers, both.keys))

    def _unused_numbers(self, numbers: np.ndarray) -> np.ndarray:
        """For the clusters that --like named, in case a person has cleared that name."""
        highest = max(numbers.max(initial=0), self.carried.numbers.max(initial=0))
        return highest + 1 + np.arange((numbers == 0).sum())


def title_numbers(titles: Sequence[str]) -> np.ndarray:
    """The N of each cluster-N, and 0 for a name."""
    digits = (title.split("-")[1] if GENERATED_TITLE.fullmatch(title) else "0" for title in titles)
    return np.array([int(number[:9]) for number in digits], np.int64)
