"""Each book's folder in the output, and the record in it of what is done."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import msgspec
from filelock import FileLock

from clustering.errors import InputError
from clustering.files.outputs import NOT_GLYPHS
from clustering.files.scans import printable

RECORD, LOCK = "book.json", ".lock"
RUN, CORRECTIONS = "run", "corrected-labels.csv"
FORMAT = 1
MOST_PARENTS = 3  # folders above a book that may go into its name


class Text(msgspec.Struct):
    """The files of one format."""

    made_from: str  # a fingerprint
    pages: int
    named_share: float
    doubtful: list[str]


class Record(msgspec.Struct):
    source: str  # the book's absolute path
    format: int = FORMAT
    sorted_from: str = ""  # a fingerprint; empty unless the run is whole
    texts: dict[str, Text] = {}  # by format
    log: list[str] = []  # what the two commands would have printed

    def save(self, folder: Path) -> None:
        """A killed process leaves either the old record or the new one."""
        draft = folder / f".{RECORD}"
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")
        draft.replace(folder / RECORD)


def read_record(folder: Path) -> Record:
    try:
        record = msgspec.json.decode((folder / RECORD).read_bytes(), type=Record)
    except msgspec.DecodeError as error:
        raise InputError(f"{folder / RECORD}: damaged ({error}); move its folder away") from None
    if record.format > FORMAT:
        raise InputError(f"{folder / RECORD}: is from a newer glyphtune; upgrade")
    return record


def assign_folders(books: Sequence[Path], out: Path) -> dict[Path, Path]:
    """A book keeps its folder, whichever books come with it later. No other book ever gets it."""
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / LOCK):
        entries = sorted(out.iterdir())
        known = {source: folder for folder in entries if (source := _source_of(folder))}
        taken = {entry.name.casefold() for entry in entries if not _is_vacant(entry)}
        new = [book for book in books if printable(str(book)) not in known]
        uses = Counter(name.casefold() for book in new for name in _names(book))
        for book in new:
            own = [name for name in _names(book) if uses[name.casefold()] == 1]
            name = next(_free([*own, *_names(book)], taken))
            taken.add(name.casefold())
            (out / name).mkdir(exist_ok=True)
            (out / name / NOT_GLYPHS).touch()
            Record(printable(str(book))).save(out / name)
            known[printable(str(book))] = out / name
    return {book: known[printable(str(book))] for book in books}


def _source_of(folder: Path) -> str | None:
    try:
        return msgspec.json.decode((folder / RECORD).read_bytes(), type=Record).source
    except (OSError, msgspec.DecodeError):
        return None


def _is_vacant(entry: Path) -> bool:
    """As a driver leaves a folder if it is killed before it has written the record."""
    return entry.is_dir() and set(os.listdir(entry)) <= {NOT_GLYPHS, f".{RECORD}"}


def _names(book: Path) -> list[str]:
    """Its own name, and then that name after more and more of the folders above it."""
    parts = [*book.parent.parts[1:][-MOST_PARENTS:], book.name if book.is_dir() else book.stem]
    return [printable("-".join(parts[start:])) for start in reversed(range(len(parts)))]


def _free(names: Sequence[str], taken: set[str]) -> Iterator[str]:
    yield from (name for name in names if name.casefold() not in taken)
    numbered = (f"{names[0]}-{number}" for number in count(2))
    yield from (name for name in numbered if name.casefold() not in taken)
