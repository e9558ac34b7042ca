"""Loading a set together with its labels."""

import os
from dataclasses import replace
from pathlib import Path

import platformdirs

from clustering.errors import InputError
from clustering.files.labels import has_header
from clustering.files.sources import Source
from clustering.files.stamps import keys_of
from clustering.naming.given import box_names, read_names
from clustering.pages.loading import load_source


def load_labelled(data: Path, csv: Path | None = None, *, skip_unreadable: bool = False) -> Source:
    """Labels come from `csv`, or else from box files, or else from the one CSV in the folder."""
    source = load_source(data, skip_unreadable=skip_unreadable)
    names = box_names(source)
    if csv is None and names.origins.any():
        _refuse_rival_labels(data)
    else:
        csv, keys = csv or _only_csv(source.root), keys_of(source.glyphs, source.scans)
        names, notes, _ = read_names(csv, source.glyphs.names, source.root, keys)
        source = replace(source, skipped=[*source.skipped, *notes])
    return replace(source, labels=names.labels())


def fetched_folder() -> Path:
    """Where `glyphtune fetch` puts Boruń's images."""
    return Path(
        os.environ.get("GLYPHTUNE_DATA") or platformdirs.user_data_path("glyphtune") / "sus"
    )


def fetched_set() -> Path:
    if not fetched_folder().is_dir():
        raise InputError("no data: give --data DIR, or download a set with `glyphtune fetch`")
    return fetched_folder()


def _refuse_rival_labels(data: Path) -> None:
    """For a folder with box files. A CSV in it may hold corrections, or may be older."""
    if rivals := list(filter(has_header, _csv_files(data))):
        raise InputError(
            f"{data}: has labels in box files and in {rivals[0].name}; give --labels to use the "
            "CSV, or move it away"
        )


def _only_csv(folder: Path) -> Path:
    found = _csv_files(folder)
    found = list(filter(has_header, found)) or found
    if len(found) != 1:
        listed = ", ".join(path.name for path in found) or "none"
        raise InputError(f"{folder}: needs exactly one labels CSV (found {listed}); give --labels")
    return found[0]


def _csv_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.[cC][sS][vV]"))
