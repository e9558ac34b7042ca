"""glyphs.npz: what `--like` needs to know of an earlier run."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from clustering.errors import InputError
from clustering.files.labels import read_labels
from clustering.glyphs import Glyphs
from clustering.params import Params

FILE = "glyphs.npz"
FORMAT = 1


class Memory(NamedTuple):
    glyphs: Glyphs  # the run's own, then those that it took over from the run before
    clusters: Sequence[str]  # the cluster's name, for each glyph
    own: int
    params: Params | None


class _Index(msgspec.Struct):
    format: int
    names: list[str] = []
    clusters: list[str] = []
    params: Params | None = None


def write_memory(folder: Path, memory: Memory) -> None:
    glyphs = memory.glyphs
    index = _Index(FORMAT, list(glyphs.names[: memory.own]), list(memory.clusters), memory.params)
    as_array = np.frombuffer(msgspec.json.encode(index), np.uint8)
    np.savez(folder / FILE, index=as_array, pixels=glyphs.pixels, shapes=glyphs.shapes)


def recall(folder: Path, labels: Path | None) -> Memory:
    """An earlier run under the names in `labels`, by default its result.csv."""
    memory = _read(folder / FILE)
    given = read_labels(labels or folder / "result.csv", memory.glyphs.names[: memory.own])
    names = _corrected(memory.clusters, given)
    kept = np.flatnonzero([name is not None for name in names])
    return memory._replace(
        glyphs=memory.glyphs.take(kept),
        clusters=[name for name in names if name is not None],
        own=int((kept < memory.own).sum()),
    )


def _corrected(clusters: Sequence[str], given: Sequence[str | None]) -> list[str | None]:
    """A glyph without a label follows the commonest label in its cluster.

    But if most of its cluster have one, it was dropped on purpose, and is forgotten.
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
    return own + [renamed.get(cluster, cluster) for cluster in clusters[len(given) :]]


def _read(path: Path) -> Memory:
    if not path.is_file():
        raise InputError(f"{path.parent}: not the output folder of a glyphsort run (no {FILE})")
    try:
        with np.load(path) as arrays:
            index = msgspec.json.decode(arrays["index"].tobytes(), type=_Index)
            pixels, shapes = arrays["pixels"], arrays["shapes"]
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path}: damaged; run glyphsort on those images again") from None
    if index.format > FORMAT:
        raise InputError(f"{path}: format {index.format} is newer than {FORMAT}; upgrade glyphtune")
    names = index.names + [""] * (len(shapes) - len(index.names))
    return Memory(Glyphs(names, pixels, shapes), index.clusters, len(index.names), index.params)
