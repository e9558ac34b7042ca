"""Loading a set together with its labels."""

import os
from pathlib import Path

import platformdirs

from clustering.errors import InputError
from clustering.files.sources import Source, load_glyphs


def load_labelled(data: Path, csv: Path | None = None, *, skip_unreadable: bool = False) -> Source:
    """Labels come from `csv`, or else from box files, or else from the one CSV in the folder."""
    source = load_glyphs(data, skip_unreadable=skip_unreadable)
    if csv is None and any(source.labels):
        return source
    return source.labelled_by(csv or _only_csv(source.root))


def fetched_folder() -> Path:
    """Where `glyphtune fetch` puts Boruń's images."""
    return Path(
        os.environ.get("GLYPHTUNE_DATA") or platformdirs.user_data_path("glyphtune") / "sus"
    )


def fetched_set() -> Path:
    if not fetched_folder().is_dir():
        raise InputError("no data: give --data DIR, or download a set with `glyphtune fetch`")
    return fetched_folder()


def _only_csv(folder: Path) -> Path:
    found = sorted(folder.glob("[!.]*.[cC][sS][vV]"))
    if len(found) != 1:
        listed = ", ".join(path.name for path in found) or "none"
        raise InputError(f"{folder}: needs exactly one labels CSV (found {listed}); give --labels")
    return found[0]
