"""What a clustering method is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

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
    out merges above `limit`: inference passes its EPS there, and the search passes infinity.
    """

    tree: Callable[..., MergeTree]
    space: Mapping[str, Range] = field(default_factory=dict)
    preprocessing: str = ""
