"""One run of glyphsort, from files to results."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from clustering.errors import InputError
from clustering.files.sources import Source
from clustering.glyphs import Glyphs
from clustering.methods.params import Params
from clustering.naming.clusters import arrange, extend
from clustering.results.memory import Memory, recall
from clustering.results.sorting import Sorting
from clustering.results.writing import write_results
from clustering.scores import UNLABELLED, number_classes, score

RANDOM_SIZE = 5000
PAGE_SIDE = 500  # pixels


def draw_random(source: Source, seed: int) -> Source:
    drawn = np.random.default_rng(seed).permutation(len(source.glyphs))[:RANDOM_SIZE]
    return source.take(np.sort(drawn))


def sort(source: Source, params: Params, out: Path) -> Sorting:
    sorting = _sorting(source, params, params.cluster(source.glyphs))
    return sorting.noting(*write_results(out, sorting, _memory(sorting, params), source))


def sort_like(
    source: Source, choose: Callable[..., Params], out: Path, like: Path, labels: Path | None
) -> Sorting:
    """Sort into the clusters of the run in `like`. `labels` corrects that run's names."""
    earlier = recall(like, labels)
    params = choose(earlier=earlier.params)
    # The labels may cover the new glyphs too, unless the two batches share file names.
    if labels and set(earlier.glyphs.names).isdisjoint(source.glyphs.names):
        with suppress(InputError):
            source = source.labelled_by(labels)
    classes, names = number_classes(earlier.clusters)
    clusters = extend(earlier.glyphs, classes, source.glyphs, params.cluster)
    placed = int((clusters < len(names)).sum())
    note = f"{placed} went into earlier clusters, and {len(clusters) - placed} into new ones"
    sorting = _sorting(source, params, clusters, names).noting(note)

    own = _memory(sorting, params)
    memory = own._replace(
        glyphs=Glyphs.join([own.glyphs, earlier.glyphs]),
        clusters=[*own.clusters, *earlier.clusters],
    )
    return sorting.noting(*write_results(out, sorting, memory, source))


def _sorting(
    source: Source, params: Params, clusters: np.ndarray, names: Sequence[str] = ()
) -> Sorting:
    glyphs, classes = source.glyphs, number_classes(source.labels)[0]
    arranged = arrange(glyphs, clusters, names)
    summary = [f"{len(glyphs)} glyphs in {len(arranged)} clusters ({params.describe(len(glyphs))})"]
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


def _memory(sorting: Sorting, params: Params) -> Memory:
    return Memory(sorting.glyphs, sorting.cluster_names(), params)
