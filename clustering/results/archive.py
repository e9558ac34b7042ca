"""glyphs.npz: a run as it is stored. docs/formats.md lists the contents."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from clustering.errors import InputError
from clustering.files.outputs import digest
from clustering.files.scans import Scan
from clustering.files.stamps import keys_of, positions
from clustering.glyphs import PLACE, Glyphs, unplaced
from clustering.methods.params import Params
from clustering.naming.examples import Examples
from clustering.naming.names import NAME, Names, Origin
from clustering.results.run import Run, title_numbers
from clustering.scores import number_classes

ARCHIVE, TABLE, PAGE = "glyphs.npz", "result.csv", "result.html"
FORMAT = 2
Arrays = Mapping[str, np.ndarray]


class _Versioned(msgspec.Struct):
    format: int


class _Index(_Versioned):
    root: bytes = b""
    table_digest: str = ""  # shows whether result.csv was edited
    params: Params | None = None
    scans: list[Scan] = []
    titles: list[str] = []
    texts: list[str] = []
    carried_texts: list[str] = []


class _FirstIndex(_Index):
    clusters: list[str] = []  # titles, for the run's own glyphs and then for the carried ones
    names: list[str] = []  # of its own files
    labels: list[str | None] = []


class _Lines(Sequence[str]):
    """The lines of a UTF-8 text, each decoded when it is asked for."""

    def __init__(self, text: np.ndarray) -> None:
        self._text = text.tobytes()
        self._starts = np.append(0, np.flatnonzero(text == ord("\n")) + 1)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        return self._text[self._starts[index] : self._starts[index + 1] - 1].decode()

    def __iter__(self) -> Iterator[str]:
        return iter(self._text.decode().split("\n")[:-1])


def write_archive(folder: Path, run: Run) -> None:
    """The folder already holds result.csv."""
    index = _Index(
        FORMAT,
        bytes(run.root),
        digest(folder / TABLE),
        run.params,
        list(run.scans),
        list(run.titles),
        list(run.names.texts),
        list(run.carried.names.texts),
    )
    arrays: dict[str, Any] = {
        "index": np.frombuffer(msgspec.json.encode(index), np.uint8),
        "files": np.frombuffer("\n".join([*run.glyphs.names, ""]).encode(), np.uint8),
        "clusters": run.clusters.astype(np.int32),
        "sets": run.sets.astype(np.int32),
        "carried_numbers": run.carried.numbers,
    }
    parts: dict[str, Run | Examples] = {"": run, "carried_": run.carried}
    for prefix, part in parts.items():
        arrays |= {
            prefix + key: getattr(part.glyphs, key) for key in ("pixels", "shapes", "places")
        }
        arrays |= {f"{prefix}keys": part.keys, f"{prefix}names": part.names.rows}
    np.savez(folder / ARCHIVE, **arrays)


def read_archive(folder: Path) -> tuple[Run, str]:
    """The run as it was written, and the hash that its result.csv had."""
    with _opened(folder) as (index, arrays):
        run = (
            _first_format(index, arrays) if isinstance(index, _FirstIndex) else _run(index, arrays)
        )
    return run, index.table_digest


def read_taught_keys(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """The keys of a run's glyphs that a label or a person named, and of its named carried ones."""
    with _opened(folder) as (_, arrays):
        own = arrays["keys"][arrays["names"]["origin"] >= Origin.LABEL]
        return own, arrays["carried_keys"][arrays["carried_names"]["origin"] > Origin.NONE]


def read_sets(folder: Path, keys: np.ndarray) -> np.ndarray | None:
    """The sets that the glyphs with these keys had in the run in `folder`, if there is one."""
    with suppress(InputError), _opened(folder) as (_, arrays):
        return np.append(arrays["sets"], -1)[positions(keys, arrays["keys"])]
    return None


@contextmanager
def _opened(folder: Path) -> Iterator[tuple[_Index, Arrays]]:
    path = folder / ARCHIVE
    if not path.is_file():
        raise InputError(f"{folder}: not the output folder of a glyphsort run (no {ARCHIVE})")
    try:
        with np.load(path) as arrays:
            text = arrays["index"].tobytes()
            format = msgspec.json.decode(text, type=_Versioned).format
            if format <= FORMAT:
                yield msgspec.json.decode(text, type=_Index if format > 1 else _FirstIndex), arrays
    except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path}: damaged; run glyphsort on those images again") from None
    if format > FORMAT:
        raise InputError(f"{path}: format {format} is newer than {FORMAT}; upgrade glyphtune")


def _run(index: _Index, arrays: Arrays) -> Run:
    files, numbers = _Lines(arrays["files"]), arrays["carried_numbers"]
    clusters, sets = arrays["clusters"], arrays["sets"]
    glyphs, keys, names = _part(arrays, "", files, index.texts)
    carried = Examples(
        *_part(arrays, "carried_", [""] * len(numbers), index.carried_texts), numbers
    )
    _require(len(clusters) == len(sets) == len(glyphs))
    _require(0 <= clusters.min() <= clusters.max() < len(index.titles))
    _require(-1 <= sets.min() <= sets.max() < len(sets))
    _require(glyphs.places["page"].max() < len(index.scans))
    root = Path(os.fsdecode(index.root))
    return Run(
        glyphs, root, index.scans, keys, clusters, index.titles, names, sets, index.params, carried
    )


def _part(
    arrays: Arrays, prefix: str, files: Sequence[str], texts: list[str]
) -> tuple[Glyphs, np.ndarray, Names]:
    pixels, shapes, places, keys, rows = (
        arrays[prefix + key] for key in ("pixels", "shapes", "places", "keys", "names")
    )
    glyphs = Glyphs(files, pixels, shapes, places)
    _require((places.dtype, rows.dtype, glyphs.starts[-1]) == (PLACE, NAME, len(pixels)))
    _require(len(files) == len(shapes) == len(places) == len(keys) == len(rows))
    _require(((rows["text"] >= -1) & (rows["text"] < len(texts))).all())
    return glyphs, keys, Names(texts, rows)


def _first_format(index: _FirstIndex, arrays: Arrays) -> Run:
    """Format 1 has no places, and holds the carried glyphs after the run's own."""
    count, shapes = len(index.names), arrays["shapes"]
    files = index.names + [""] * (len(shapes) - count)
    both = Glyphs(files, arrays["pixels"], shapes, unplaced(len(shapes)))
    _require(len(index.clusters) == len(both) and len(index.labels) == count)
    glyphs, earlier = both.take(np.arange(count)), both.take(np.arange(count, len(both)))
    own, others = index.clusters[:count], index.clusters[count:]
    # There, a label that stands on every glyph is a placeholder, such as a box file's "?".
    labels = index.labels if len(set(index.labels)) > 1 or count == 1 else [None] * count
    names = Names.of(labels, Origin.LABEL).over(Names.of(own, Origin.SUGGESTION))
    carried = Examples(
        earlier, keys_of(earlier, []), Names.of(others, Origin.LABEL), title_numbers(others)
    )
    clusters, titles = number_classes(own)
    root, keys, sets = Path(os.fsdecode(index.root)), keys_of(glyphs, []), np.full(count, -1)
    return Run(glyphs, root, [], keys, clusters, titles, names, sets, index.params, carried)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError
