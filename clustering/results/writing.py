"""The files that glyphsort writes."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from clustering.errors import InputError
from clustering.files.labels import write_labels
from clustering.files.outputs import read_record, writing
from clustering.results.archive import ARCHIVE, PAGE, TABLE, read_taught_keys, write_archive
from clustering.results.page.render import render_page
from clustering.results.run import Run
from clustering.results.sorting import Sorting

# By their paths below the run folder: a file to move there, or the content.
Attachments = Mapping[str, Path | bytes]
PURPOSE = "glyphsort"


def write_results(out: Path, sorting: Sorting, attachments: Attachments) -> list[str]:
    """Replace the run in `out`, and return any lines that the user should read about that."""
    run = sorting.run
    purpose = f"{PURPOSE} {_fingerprint(run)}"
    with writing(out, purpose, supersedes=_superseded(out, run), complete=True) as (stage, notes):
        _write_lists(stage, run)
        (stage / PAGE).write_text(render_page(sorting, out), encoding="utf-8")
        write_archive(stage, run)
        for name, content in attachments.items():
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.move(content, stage / name)
            else:
                (stage / name).write_bytes(content)
    return notes


def _fingerprint(run: Run) -> str:
    """Runs with one fingerprint hold the same glyphs, so that each may replace the other."""
    keys = np.concatenate([run.keys, run.carried.keys])
    return hashlib.sha256(keys.astype("<u8").data).hexdigest()[:16]


def _superseded(out: Path, run: Run) -> list[str]:
    """The purpose of the run in `out`, unless it has learned names that `run` would lose."""
    earlier = read_record(out).get(ARCHIVE)
    if not earlier:
        return []
    try:
        own, carried = read_taught_keys(out)
    except InputError:
        return [earlier.purpose]
    # Some examples give way to newer ones in every run with --like, but not most of them.
    kept = np.isin(own, np.append(run.keys, run.carried.keys)), np.isin(carried, run.carried.keys)
    is_lost = any(2 * part.sum() < len(part) for part in kept)
    return [] if is_lost else [earlier.purpose]


def _write_lists(folder: Path, run: Run) -> None:
    order = np.argsort(run.clusters, kind="stable")
    files = np.array(list(run.glyphs.names), object)[order].tolist()
    titles = np.array(run.titles, object)[run.clusters[order]].tolist()
    write_labels(folder / TABLE, zip(files, titles, strict=True))
    ends = np.cumsum(np.bincount(run.clusters)).tolist()
    short = _without_folders(files)
    lines = (" ".join(short[start:end]) + "\n" for start, end in pairwise([0, *ends]))
    (folder / "result.txt").write_text("".join(lines), encoding="utf-8")


def _without_folders(files: Sequence[str]) -> list[str]:
    """Bare file names, except where that would make two alike."""
    bare = [file.rpartition("/")[2] for file in files]
    if bare == files:
        return bare
    uses = Counter(bare)
    return [name if uses[name] == 1 else file for name, file in zip(bare, files, strict=True)]
