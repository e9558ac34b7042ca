"""The glyphs that earlier batches hand on to the next one."""

from dataclasses import dataclass

import numpy as np

from clustering.glyphs import Glyphs
from clustering.naming.names import Names, Origin
from clustering.scores import UNLABELLED

MOST = 50_000


@dataclass(frozen=True, eq=False)
class Examples:
    glyphs: Glyphs
    keys: np.ndarray
    names: Names
    numbers: np.ndarray  # for a glyph without a name, the N of its cluster-N

    @classmethod
    def none(cls) -> "Examples":
        return cls(Glyphs.pack([]), np.zeros(0, np.uint64), Names.blank(0), np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self.glyphs)

    def take(self, indices: np.ndarray) -> "Examples":
        glyphs, names = self.glyphs.take(indices), self.names.take(indices)
        return Examples(glyphs, self.keys[indices], names, self.numbers[indices])

    def followed_by(self, more: "Examples") -> "Examples":
        return Examples(
            Glyphs.join([self.glyphs, more.glyphs]),
            np.concatenate([self.keys, more.keys]),
            self.names.followed_by(more.names),
            np.concatenate([self.numbers, more.numbers]),
        )

    def classes(self) -> tuple[np.ndarray, list[str]]:
        """Each glyph's class, and the title of each class: a name, or cluster-N."""
        unnamed = self.names.codes == UNLABELLED
        kinds = np.where(unnamed, -self.numbers, self.names.codes)
        kinds, classes = np.unique(kinds, return_inverse=True)
        texts = self.names.texts
        return classes, [texts[kind] if kind >= 0 else f"cluster-{-kind}" for kind in kinds]


def best_examples(names: Names, clusters: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The indices of the glyphs to learn from. Past MOST, the commonest shapes give up some."""
    withdrawn = (names.origins == Origin.GLYPH) & (names.codes == UNLABELLED)
    usable = np.flatnonzero(~withdrawn)
    if len(usable) <= MOST:
        return usable
    kinds = (clusters.astype(np.int64) << 32) + names.codes
    usable = usable[np.lexsort((keys[usable], -names.origins[usable].astype(int), kinds[usable]))]
    ranks = np.arange(len(usable)) - np.searchsorted(kinds[usable], kinds[usable])
    return np.sort(usable[np.lexsort((ranks, names.codes[usable] == UNLABELLED))[:MOST]])
