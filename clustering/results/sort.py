"""One run of glyphsort, from loaded glyphs to a run folder."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from clustering.errors import InputError
from clustering.files.sources import Source
from clustering.files.stamps import keys_of, positions
from clustering.glyphs import NOWHERE
from clustering.methods.average import shape_vectors
from clustering.methods.params import Params
from clustering.naming.clusters import arrange, extend
from clustering.naming.examples import Examples
from clustering.naming.given import Given, box_names, read_names
from clustering.naming.names import Names, Origin
from clustering.results.archive import read_sets
from clustering.results.page.sample import choose_sets
from clustering.results.run import Run
from clustering.results.sorting import Sorting
from clustering.results.writing import Attachments, write_results
from clustering.scores import UNLABELLED, misplaced, score

RANDOM_SIZE = 5000
PAGE_SIDE = 500  # pixels
MATCH_CONFIDENCE = 0.9


def draw_random(source: Source, seed: int) -> Source:
    drawn = np.random.default_rng(seed).permutation(len(source.glyphs))[:RANDOM_SIZE]
    return source.take(np.sort(drawn))


def sort(
    source: Source,
    params: Params,
    out: Path,
    *,
    labels: Path | None = None,
    like: Run | None = None,
    suggested: Names | None = None,
    notes: Sequence[str] = (),
    attachments: Attachments | None = None,
) -> Sorting:
    """Cluster the glyphs, and write the run folder `out`.

    With `like`, glyphs go into the clusters of that run, unless `suggested` has names for them
    already. `notes` are lines for the summary, and `attachments` are further files for `out`.
    """
    glyphs, keys = source.glyphs, keys_of(source.glyphs, source.scans)
    given = _given(source, keys, out, labels, like)
    names = box_names(source)
    notes = [*(like.notes if like else ()), *notes]
    if like:  # a glyph that is in both runs keeps its name
        names = like.names.take(positions(keys, like.keys)).over(names)
    if given:
        names = given.names.over(names)
        notes += [] if like else given.notes

    carried = like.examples() if like else Examples.none()
    titles: list[str] = []
    if like and suggested is None:
        classes, titles = carried.classes()
        clusters = extend(carried.glyphs, classes, glyphs, params)
        known = np.where(clusters < len(titles), clusters, UNLABELLED)
        suggested = Names.coded(titles, known, Origin.SUGGESTION, MATCH_CONFIDENCE)
        placed = int((known != UNLABELLED).sum())
        notes.append(
            f"{placed} went into earlier clusters, and {len(known) - placed} into new ones"
        )
    else:
        clusters = params.cluster(glyphs)
        # The earlier cluster-7 is not the one here.
        carried = carried.take(np.flatnonzero(carried.names.codes != UNLABELLED))
    if suggested is not None:
        names = suggested.over(names)

    vectors = shape_vectors(glyphs, **params.shape_parameters)
    arranged = arrange(vectors, clusters, titles)
    sets, stand_ins = choose_sets(glyphs, keys, names, arranged, vectors)
    run = Run(
        glyphs,
        source.root,
        source.scans,
        keys,
        arranged.clusters,
        arranged.titles,
        names,
        sets,
        params,
        carried,
    )
    summary = [*_describe(run, params, (given.names if given else names).classes), *notes]
    sorting = Sorting(run, arranged, stand_ins, summary, source.skipped)
    return sorting._replace(summary=[*summary, *write_results(out, sorting, attachments or {})])


def _given(
    source: Source, keys: np.ndarray, out: Path, labels: Path | None, like: Run | None
) -> Given | None:
    if not labels:
        return None
    files = source.glyphs.names
    if not like:
        return read_names(labels, files, source.root, keys, read_sets(out, keys))
    # These labels are for the earlier run. They may cover this one too, if that is beyond doubt.
    with suppress(InputError):
        given = read_names(labels, files, source.root, keys)
        if given.is_checked or set(like.glyphs.names).isdisjoint(files):
            return given
    return None


def _describe(run: Run, params: Params, classes: np.ndarray) -> Iterator[str]:
    glyphs = run.glyphs
    yield f"{len(glyphs)} glyphs in {len(run.titles)} clusters ({params.describe(len(glyphs))})"
    if labelled := int((classes != UNLABELLED).sum()):
        ari, rand = score(classes, run.clusters)
        yield (
            f"ARI {ari:.6f}, Rand index {rand:.6f}, on {labelled} labelled glyphs, of which "
            f"{misplaced(classes, run.clusters)} are misplaced"
        )
    alone = glyphs.places["page"] == NOWHERE
    if len(pages := np.flatnonzero(alone & (glyphs.shapes.min(axis=1) >= PAGE_SIDE))):
        others = f" and {len(pages) - 1} more" if len(pages) > 1 else ""
        yield (
            f"As large as a page, but taken as one glyph: {glyphs.names[pages[0]]}{others}; "
            "--as pages cuts such images"
        )
