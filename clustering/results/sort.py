"""One run of glyphsort, from files to results."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clustering.errors import InputError
from clustering.files.sources import Source
from clustering.glyphs import Glyphs
from clustering.methods.average import shape_vectors
from clustering.methods.params import Params, choose_params
from clustering.naming.clusters import arrange, extend
from clustering.results.memory import Memory, recall
from clustering.results.sorting import Sorting
from clustering.results.writing import write_results
from clustering.scores import UNLABELLED, number_classes, score

RANDOM_SIZE = 5000
PAGE_SIDE = 500  # pixels


@dataclass(frozen=True)
class FixedCount:
    """K-means or centroid agglomerative clustering of the glyphs' shapes."""

    method: str
    k: int
    seed: int

    def cluster(self, glyphs: Glyphs) -> np.ndarray:
        from clustering.points.agglomerative import agglomerate
        from clustering.points.kmeans import kmeans

        if self.method == "kmeans":
            return kmeans(shape_vectors(glyphs), self.k, seed=self.seed).labels.astype(np.int64)
        return agglomerate(shape_vectors(glyphs), self.k).labels.astype(np.int64)

    def describe(self, count: int) -> str:
        return f"{self.method}, K = {self.k}"


def warm_up(recipe: Params | FixedCount | None) -> None:
    """Load the compiled kernels, which takes as long as reading thousands of images."""
    if recipe and (isinstance(recipe, FixedCount) or recipe.method == "dbscan"):
        recipe.cluster(Glyphs.pack([255 - 255 * np.eye(size, dtype=np.uint8) for size in (2, 3)]))


def draw_random(source: Source, seed: int) -> Source:
    drawn = np.random.default_rng(seed).permutation(len(source.glyphs))[:RANDOM_SIZE]
    return source.take(np.sort(drawn))


def sort(source: Source, recipe: Params | FixedCount, out: Path) -> Sorting:
    sorting = _sorting(source, recipe, recipe.cluster(source.glyphs))
    return sorting.noting(*write_results(out, sorting, _memory(sorting, recipe), source))


def sort_like(
    source: Source, recipe: Params | FixedCount | None, out: Path, like: Path, labels: Path | None
) -> Sorting:
    """Sort into the clusters of the run in `like`. `labels` corrects that run's names."""
    earlier = recall(like, labels)
    recipe = recipe or choose_params(earlier.params)
    # The labels may cover the new glyphs too, unless the two batches share file names.
    if labels and set(earlier.glyphs.names).isdisjoint(source.glyphs.names):
        with suppress(InputError):
            source = source.labelled_by(labels)
    classes, names = number_classes(earlier.clusters)
    clusters = extend(earlier.glyphs, classes, source.glyphs, recipe.cluster)
    placed = int((clusters < len(names)).sum())
    note = f"{placed} went into earlier clusters, and {len(clusters) - placed} into new ones"
    sorting = _sorting(source, recipe, clusters, names).noting(note)

    own = _memory(sorting, recipe)
    memory = own._replace(
        glyphs=Glyphs.join([own.glyphs, earlier.glyphs]),
        clusters=[*own.clusters, *earlier.clusters],
    )
    return sorting.noting(*write_results(out, sorting, memory, source))


def _sorting(
    source: Source, recipe: Params | FixedCount, clusters: np.ndarray, names: Sequence[str] = ()
) -> Sorting:
    glyphs, classes = source.glyphs, number_classes(source.labels)[0]
    arranged = arrange(glyphs, clusters, names)
    summary = [f"{len(glyphs)} glyphs in {len(arranged)} clusters ({recipe.describe(len(glyphs))})"]
    labelled = int((classes != UNLABELLED).sum())
    if labelled:
        ari, rand = score(classes, clusters)
        summary.append(f"ARI {ari:.6f}, Rand index {rand:.6f}, on {labelled} labelled glyphs")
    if len(pages := np.flatnonzero(glyphs.shapes.min(axis=1) >= PAGE_SIDE)):
        others = f" and {len(pages) - 1} more" if len(pages) > 1 else ""
        summary.append(
            f"As large as a page, but taken as one glyph without a box file: "
            f"{glyphs.names[pages[0]]}{others}"
        )
    return Sorting(glyphs, arranged, summary, source.labels if labelled else None, source.skipped)


def _memory(sorting: Sorting, recipe: Params | FixedCount) -> Memory:
    params = recipe if isinstance(recipe, Params) else None
    return Memory(sorting.glyphs, sorting.cluster_names(), params)
