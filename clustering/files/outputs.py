"""The one rule for output, which every command follows.

A command replaces only what it wrote itself, for the same purpose, and nobody has changed. A
hidden record in the folder holds the purpose and the hash of each file that was written there.
"""

import hashlib
import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec

from clustering.errors import InputError
from clustering.files.scans import printable

RECORD = ".glyphtune-files.json"
NOT_GLYPHS = ".not-glyphs"  # a subfolder that holds a file of this name is no input
MOST_NAMED = 4  # files in one note


class Written(msgspec.Struct):
    purpose: str
    sha256: str


class _Record(msgspec.Struct):
    format: int
    files: dict[str, Written]  # by their paths below the folder


class Output(NamedTuple):
    stage: Path  # write here, subfolders included
    notes: list[str]  # after the block: what was kept and where, for the user to read


@contextmanager
def writing(
    folder: Path, purpose: str, *, supersedes: Collection[str] = (), complete: bool = False
) -> Iterator[Output]:
    """Yield a hidden folder to write in. Its files move to `folder` if the block succeeds.

    A file in their way that was edited since it was written for `purpose` gets a new name. Files
    of another purpose or of unknown origin move together into a new subfolder.

    `supersedes` lists other purposes whose files the new ones make needless. With `complete`,
    unchanged files of these purposes that were not written again are removed.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as stage:
        output = Output(Path(stage), [])
        yield output
        new = {
            file.relative_to(stage).as_posix(): Written(purpose, digest(file))
            for file in sorted(output.stage.rglob("*"))
            if file.is_file()
        }
        record = read_record(folder)
        own = {name for name, old in record.items() if old.purpose in (purpose, *supersedes)}
        _write_record(output.stage, record | new)
        _make_folders(folder, new)
        output.notes.extend(_clear_the_way(folder, new, record, own))
        for name in (*new, RECORD):
            (output.stage / name).replace(folder / name)
        for name in own - new.keys() if complete else ():
            if _holds(folder / name, record[name]):
                (folder / name).unlink()


def read_record(folder: Path) -> dict[str, Written]:
    """What commands wrote in `folder`. Without a readable record, no file counts as theirs."""
    try:
        files = msgspec.json.decode((folder / RECORD).read_bytes(), type=_Record).files
    except (OSError, msgspec.DecodeError):
        return {}
    # A folder may come from a stranger, and its record must not reach outside it.
    inside = os.path.join(os.path.realpath(folder), "")
    return {
        name: written
        for name, written in files.items()
        if "\0" not in name and os.path.realpath(folder / name).startswith(inside)
    }


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write_record(folder: Path, files: dict[str, Written]) -> None:
    # JSON cannot hold a name that is not UTF-8. Such a file is later kept like a stranger's.
    named = {name: written for name, written in files.items() if printable(name) == name}
    (folder / RECORD).write_bytes(msgspec.json.encode(_Record(1, named)))


def _holds(path: Path, written: Written) -> bool:
    return path.is_file() and not path.is_symlink() and digest(path) == written.sha256


def _make_folders(folder: Path, names: Collection[str]) -> None:
    """Fail now, before any file has moved, if one could not take its place."""
    for name in names:
        if (folder / name).is_dir():
            raise InputError(f"{folder / name}: a folder is in the way; choose another --out")
    for parent in {(folder / name).parent for name in names}:
        parent.mkdir(parents=True, exist_ok=True)


def _clear_the_way(
    folder: Path, new: dict[str, Written], record: dict[str, Written], own: set[str]
) -> Iterator[str]:
    present = [name for name in new if os.path.lexists(folder / name)]
    own = {name for name in own if not (folder / name).is_symlink()}
    for name in present:
        path = folder / name
        if name in own and not _holds(path, record[name]) and not _holds(path, new[name]):
            kept = path.rename(path.with_stem(f"{path.stem}-edited-{digest(path)[:8]}"))
            yield f"Kept your edited {name} as {kept}"

    others = [name for name in present if name not in own]
    if all(_holds(folder / name, new[name]) for name in others):
        return
    kept = next(path for n in count(1) if not os.path.lexists(path := folder / f"kept-{n}"))
    kept.mkdir()
    (kept / NOT_GLYPHS).touch()
    _write_record(kept, {name: record[name] for name in others if name in record})
    for name in others:
        (kept / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).rename(kept / name)
    if len(others) == 1:
        yield f"Kept the earlier {others[0]} as {kept / others[0]}"
    else:
        more = f" and {len(others) - MOST_NAMED} more" if len(others) > MOST_NAMED else ""
        yield f"Kept the earlier {', '.join(others[:MOST_NAMED])}{more} in {kept}"
