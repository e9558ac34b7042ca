"""glyphs.npz: what later runs need to know of an earlier one."""

import hashlib
import os
import shutil
import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from clustering.errors import InputError
from clustering.files.labels import read_labels
from clustering.files.sources import Source
from clustering.glyphs import Glyphs, unplaced
from clustering.methods.params import Params
from clustering.naming.plausibility import look_random
from clustering.results.sorting import GENERATED_NAME
from clustering.scores import number_classes

FILE, TABLE = "glyphs.npz", "result.csv"
FORMAT = 1


class Memory(NamedTuple):
    """Named glyphs, and the parameters that they were clustered with."""

    glyphs: Glyphs
    clusters: Sequence[str]  # the cluster's name, for each glyph
    params: Params | None


class _Index(msgspec.Struct):
    format: int
    clusters: list[str] = []  # of the run's own glyphs, then of those from earlier batches
    names: list[str] = []  # of its own
    labels: list[str | None] = []
    root: bytes = b""
    table_digest: str = ""
    params: Params | None = None


def write_memory(folder: Path, memory: Memory, source: Source) -> None:
    """`memory` begins with the glyphs of `source`. The folder already holds result.csv."""
    index = _Index(
        FORMAT,
        list(memory.clusters),
        list(source.glyphs.names),
        list(source.labels),
        bytes(source.root),
        _digest(folder / TABLE),
        memory.params,
    )
    as_array = np.frombuffer(msgspec.json.encode(index), np.uint8)
    np.savez(
        folder / FILE, index=as_array, pixels=memory.glyphs.pixels, shapes=memory.glyphs.shapes
    )


def keep_edits(folder: Path) -> Path | None:
    """If result.csv is not as glyphsort wrote it, copy it to a name that no run overwrites."""
    if not (folder / TABLE).is_file():
        return None
    digest = _digest(folder / TABLE)
    with suppress(InputError):
        if _read(folder / FILE)[0].table_digest == digest:
            return None
    return Path(shutil.copy(folder / TABLE, folder / f"result-edited-{digest[:8]}.csv"))


def recall(folder: Path, labels: Path | None) -> Memory:
    """An earlier run, under the names in `labels`, an edited result.csv, or its own labels."""
    index, (pixels, shapes) = _read(folder / FILE, "pixels", "shapes")
    files = index.names + [""] * (len(shapes) - len(index.names))
    glyphs = Glyphs(files, pixels, shapes, unplaced(len(shapes)))
    if not labels and (folder / TABLE).is_file() and _digest(folder / TABLE) != index.table_digest:
        labels = folder / TABLE
    root = Path(os.fsdecode(index.root))
    given = read_labels(labels, index.names, root) if labels else index.labels
    if look_random(glyphs, number_classes(given)[0]):
        raise InputError(
            f"{labels or 'the labels of that run'}: no fit with the shapes in {folder}, so they "
            "seem to label another batch; give --labels for the batch that was last sorted there"
        )
    names = _corrected(index.clusters, given)
    kept = np.flatnonzero([name is not None for name in names])
    return Memory(glyphs.take(kept), [name for name in names if name is not None], index.params)


def _corrected(clusters: Sequence[str], given: Sequence[str | None]) -> list[str | None]:
    """A glyph without a label follows the commonest label in its cluster.

    But if most of its cluster have one, it was dropped on purpose, and is forgotten. Glyphs of
    earlier batches keep a name that a person gave them.
    """
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for cluster, label in zip(clusters, given, strict=False):
        if label is not None:
            votes[cluster][label] += 1
    renamed = {cluster: tally.most_common(1)[0][0] for cluster, tally in votes.items()}
    sizes = Counter(clusters[: len(given)])
    checked = {cluster for cluster, tally in votes.items() if 2 * tally.total() >= sizes[cluster]}
    own = [
        label or (None if cluster in checked else renamed.get(cluster, cluster))
        for cluster, label in zip(clusters, given, strict=False)
    ]
    return own + [
        renamed.get(cluster, cluster) if GENERATED_NAME.fullmatch(cluster) else cluster
        for cluster in clusters[len(given) :]
    ]


def _read(path: Path, *arrays: str) -> tuple[_Index, list[np.ndarray]]:
    if not path.is_file():
        raise InputError(f"{path.parent}: not the output folder of a glyphsort run (no {FILE})")
    try:
        with np.load(path) as archive:
            index = msgspec.json.decode(archive["index"].tobytes(), type=_Index)
            found = [archive[name] for name in arrays]
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path}: damaged; run glyphsort on those images again") from None
    if index.format > FORMAT:
        raise InputError(f"{path}: format {index.format} is newer than {FORMAT}; upgrade glyphtune")
    return index, found


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
