"""A labelled set after a method's parameter-free work, and its subsets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from clustering.methods.method import Method, Parameters
from clustering.tree import MergeTree
from search.data.datasets import Draw, LabelledSet

PROBES = 16  # glyphs that are prepared a second time, alone


@dataclass(frozen=True)
class PreparedSet:
    data: LabelledSet
    method: Method
    prepared: Any
    # Whether `prepared` has a row for each glyph that does not depend on the other glyphs. A subset
    # then takes its rows. Otherwise it is prepared anew, as inference on that subset would do.
    by_rows: bool = False
    samples: Mapping[int, "PreparedSet"] = field(default_factory=dict)  # by size

    def __len__(self) -> int:
        return len(self.data)

    def take(self, indices: np.ndarray) -> "PreparedSet":
        if len(indices) == len(self):
            return self
        part = self.data.take(indices)
        if self.by_rows:
            return PreparedSet(part, self.method, self.prepared[np.sort(indices)], True)
        return PreparedSet(part, self.method, self.method.prepared(part.glyphs))

    def subset(self, size: int, *seed: int) -> "PreparedSet":
        return self.take(self.data.shuffled(*seed)[:size])

    def sample(self, size: int) -> "PreparedSet":
        """The same subset in every trial."""
        return self.samples[size] if size in self.samples else self.subset(size, Draw.SAMPLE)

    def tree(self, limit: float, parameters: Parameters) -> MergeTree:
        return self.method.tree_of(self.prepared, len(self), limit, parameters)

    def cluster(self, eps: float | None, parameters: Parameters) -> np.ndarray:
        return self.method.cluster_prepared(self.prepared, len(self), eps, parameters)


def prepare(method: Method, data: LabelledSet, sample_sizes: Iterable[int] = ()) -> PreparedSet:
    """Prepare a set, and the samples of it that every trial will need."""
    prepared = method.prepared(data.glyphs)
    whole = PreparedSet(data, method, prepared, _has_own_rows(method, data, prepared))
    samples = {size: whole.sample(size) for size in sample_sizes if size < len(data)}
    return replace(whole, samples=samples)


def prepare_on_worker(
    method: Method, data: LabelledSet, sample_sizes: Iterable[int]
) -> tuple[Any, bool, Mapping[int, PreparedSet]]:
    """What `prepare` adds to the set and the method, which the driver already has."""
    whole = prepare(method, data, sample_sizes)
    return whole.prepared, whole.by_rows, whole.samples


def _has_own_rows(method: Method, data: LabelledSet, prepared: Any) -> bool:
    if not isinstance(prepared, np.ndarray) or prepared.dtype.kind not in "biuf":
        return False
    if prepared.shape[:1] != (len(data),) or len(data) <= PROBES:
        return False
    chosen = np.sort(data.shuffled(Draw.SAMPLE)[:PROBES])
    try:
        alone = np.asarray(method.prepared(data.glyphs.take(chosen)), float)
    except Exception:  # such as a PCA with more components than glyphs
        return False
    expected = prepared[chosen].astype(float)
    rounding = 1e-5 * abs(expected).max()  # a network's sums depend on the size of its batch
    return alone.shape == expected.shape and np.allclose(alone, expected, rtol=0, atol=rounding)
