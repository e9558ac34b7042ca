"""What a clustering method is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from clustering.glyphs import Glyphs
from clustering.tree import MergeTree


class Range(NamedTuple):
    """A distance parameter: the interval that the search covers, and the untuned value."""

    low: float
    high: float
    default: float


@dataclass(frozen=True)
class Method:
    """A function from glyphs and distance parameters to a merge tree.

    `tree(glyphs, limit, **parameters)` gets one keyword for each entry of `space`. It may leave
    out the merges above `limit`, which may be infinite.
    """

    tree: Callable[..., MergeTree]
    space: Mapping[str, Range] = field(default_factory=dict)
    preprocessing: str = ""
    # Whether the search should spend a small sample on finding a low `limit`.
    limit_saves_time: bool = False
    # Optional: a quicker `tree` that needs to be right only when it is cut at `limit`.
    tree_to_cut: Callable[..., MergeTree] | None = None

    @property
    def defaults(self) -> dict[str, float]:
        return {name: span.default for name, span in self.space.items()}

    def cluster(self, glyphs: Glyphs, eps: float, parameters: Mapping[str, float]) -> np.ndarray:
        """Each glyph's cluster."""
        return (self.tree_to_cut or self.tree)(glyphs, eps, **parameters).cut(eps)
