"""What a clustering method is."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from clustering.errors import InputError
from clustering.glyphs import Glyphs
from clustering.tree import MergeTree

Parameters = dict[str, Any]  # keywords for a method, with values that JSON can hold


class Range(NamedTuple):
    """A numeric parameter: the interval that the search covers, and the untuned value."""

    low: float
    high: float
    default: float
    valid: tuple[float, float] = (-math.inf, math.inf)  # what the method accepts, ends included
    log: bool = False  # whether to search on a logarithmic scale
    integer: bool = False  # otherwise it is a float, even if the ends are integers
    title: str = ""  # for a plot's axis, if the parameter's name says too little


@dataclass(frozen=True)
class Method:
    """A way to cluster glyphs, with the parameters that can be tuned. Give one of two functions.

    `tree(glyphs, limit, **parameters)` returns a merge tree, which is cut at EPS. It may leave out
    the merges above `limit`, which may be infinite.

    `clusters(glyphs, **parameters)` returns an integer for each glyph. A negative one means noise:
    that glyph becomes a cluster of its own. Such a flat method has no EPS.

    `space` has a `Range` for each parameter, or is a function from an Optuna trial to parameters.
    """

    tree: Callable[..., MergeTree] | None = None
    space: Mapping[str, Range] | Callable[[Any], Parameters] = field(default_factory=dict)
    preprocessing: str = ""
    # Whether the search should spend a small sample on finding a low `limit`.
    limit_saves_time: bool = False
    # A quicker `tree` that needs to be right only when it is cut at `limit`.
    tree_to_cut: Callable[..., MergeTree] | None = None
    _: KW_ONLY
    clusters: Callable[..., np.ndarray] | None = None
    # The work that needs no parameter. Its result replaces `glyphs`, and must not be written to.
    prepare: Callable[[Glyphs], Any] | None = None
    # The untuned values of parameters that have no `Range`.
    untuned: Mapping[str, Any] = field(default_factory=dict)
    # Raised whenever the same parameters would give other clusters.
    version: int = 1
    # For an earlier version: the values of newer parameters with which this code reproduces it.
    earlier: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    # Values to show beside the parameters, such as P for Q = 1/P.
    derived: Callable[[Parameters], dict[str, Any]] | None = None
    # Whether the parameters are those of the metric on shapes, which matching uses too.
    tunes_shapes: bool = False
    # Whether the first call loads compiled code, which a command can do while it reads images.
    slow_to_load: bool = False

    def __post_init__(self) -> None:
        if (self.tree is None) == (self.clusters is None):
            raise InputError("a Method needs either tree or clusters")

    @property
    def is_flat(self) -> bool:
        return self.tree is None

    @property
    def function(self) -> Callable[..., Any]:
        """`tree` or `clusters`, whichever the method has."""
        function = self.tree or self.clusters
        assert function
        return function

    @property
    def ranges(self) -> Mapping[str, Range]:
        return {} if callable(self.space) else self.space

    @property
    def defaults(self) -> Parameters:
        return {name: span.default for name, span in self.ranges.items()} | dict(self.untuned)

    def at_version(self, version: int) -> "Method":
        """The method as it was, with its newer parameters fixed. Itself, if it cannot be that."""
        if version not in self.earlier:
            return self
        fixed = self.earlier[version]
        ranges = {name: span for name, span in self.ranges.items() if name not in fixed}
        space = self.space if callable(self.space) else ranges
        return replace(self, space=space, untuned={**self.untuned, **fixed}, version=version)

    def check(self, name: str, parameters: Parameters) -> None:
        """Refuse parameters that are unknown, missing or outside their valid domain."""
        if not callable(self.space) and (unknown := sorted(set(parameters) - set(self.defaults))):
            raise InputError(f"{name} has the parameters {sorted(self.defaults)}, not {unknown}")
        for key, span in self.ranges.items():
            value, (low, high) = parameters.get(key, span.default), span.valid
            if not isinstance(value, int | float) or not low <= value <= high:
                raise InputError(f"{key} must lie from {low} to {high}, not {value!r}")
            if span.integer and not isinstance(value, int):
                raise InputError(f"{key} must be an integer, not {value!r}")
        leading = [None] * (1 if self.is_flat else 2)
        try:
            inspect.signature(self.function).bind(*leading, **self.defaults | parameters)
        except TypeError as error:
            raise InputError(f"the parameters do not fit {name}: {error}") from None

    def prepared(self, glyphs: Glyphs) -> Any:
        return self.prepare(glyphs) if self.prepare else glyphs

    def cluster(self, glyphs: Glyphs, eps: float | None, parameters: Parameters) -> np.ndarray:
        """Each glyph's cluster, numbered from 0. A flat method ignores `eps`."""
        return self.cluster_prepared(self.prepared(glyphs), len(glyphs), eps, parameters)

    def cluster_prepared(
        self, prepared: Any, count: int, eps: float | None, parameters: Parameters
    ) -> np.ndarray:
        """The same, from what `prepared` returned for `count` glyphs."""
        if self.clusters:
            return _numbered(self.clusters(prepared, **self.defaults | parameters), count)
        assert eps is not None
        tree = (self.tree_to_cut or self.function)(prepared, eps, **self.defaults | parameters)
        return _checked(tree, count).cut(eps)

    def tree_of(self, prepared: Any, count: int, limit: float, parameters: Parameters) -> MergeTree:
        """The tree of `count` prepared glyphs, with every merge up to `limit`."""
        return _checked(self.function(prepared, limit, **self.defaults | parameters), count)


def _checked(tree: MergeTree, count: int) -> MergeTree:
    if not isinstance(tree, MergeTree):
        raise InputError("the method's tree returned no MergeTree; for labels, give clusters=")
    if tree.size != count:
        raise InputError(f"the merge tree has {tree.size} leaves for {count} glyphs")
    if np.isnan(tree.heights).any():
        raise InputError("the merge tree has heights that are NaN")
    return tree


def _numbered(clusters: np.ndarray, count: int) -> np.ndarray:
    clusters = np.asarray(clusters)
    if clusters.shape != (count,) or clusters.dtype.kind not in "iu":
        raise InputError(f"the method must return an integer for each of the {count} glyphs")
    noise_apart = np.where(clusters < 0, -1 - np.arange(count), clusters.astype(np.int64))
    return np.unique(noise_apart, return_inverse=True)[1]
