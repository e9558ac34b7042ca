"""The labels file: a CSV with the columns Filename and Cluster."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clustering.errors import InputError
from clustering.files.matching import match_files
from clustering.files.text import read_text

HEADER = ("Filename", "Cluster")
HEADER_LINES = 50
# A spreadsheet runs a cell that starts like this, unless an apostrophe stands in front.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Row(NamedTuple):
    line: int
    file: str
    label: str


def write_labels(path: Path, rows: Iterable[tuple[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            ["'" + cell if FORMULA.match(cell) else cell for cell in row] for row in (HEADER, *rows)
        )


def read_labels(path: Path, names: Sequence[str], root: Path = Path()) -> list[str | None]:
    """The label of each image that `names` gives relative to `root`; None where it has none."""
    rows = list(_rows(path))
    claims: dict[int, list[tuple[float, Row]]] = defaultdict(list)
    taken: dict[int, int] = {}
    for number, image, depth, _ in match_files([row.file for row in rows], names, root):
        row = rows[number]
        if taken.setdefault(number, image) != image:
            raise InputError(
                f"{path}, line {row.line}: {row.file} could be {names[taken[number]]} or "
                f"{names[image]}; give its folder too"
            )
        claims[image].append((depth, row))
    if not claims:
        first = f"; the first row is about {rows[0].file}" if rows else ""
        raise InputError(
            f"{path}: no row gives a label for any of the images, such as {root / names[0]}{first}"
        )
    return [_agreed(path, claims[at]) if at in claims else None for at in range(len(names))]


def has_header(path: Path) -> bool:
    with suppress(InputError):
        return bool(_find_header(path, read_text(path).split("\n", HEADER_LINES)))
    return False


def _agreed(path: Path, claims: list[tuple[float, Row]]) -> str:
    closest = max(likeness for likeness, _ in claims)
    first, *others = (row for likeness, row in claims if likeness == closest)
    for other in others:
        if other.label != first.label:
            raise InputError(
                f"{path}: conflicting labels for {first.file}: {first.label!r} on line "
                f"{first.line} and {other.label!r} on line {other.line}"
            )
    return first.label


def _rows(path: Path) -> Iterator[Row]:
    """The rows that give a label."""
    lines = io.StringIO(read_text(path)).readlines()
    header_line, delimiter, header = _find_header(path, lines)
    file_column, label_column = (header.index(name.lower()) for name in HEADER)
    for line, text in enumerate(lines[header_line:], header_line + 1):
        try:  # line by line: a stray quotation mark must not swallow the rows below it
            cells = _cells(text.rstrip("\n "), delimiter, strict=True)
        except csv.Error:
            raise InputError(
                f'{path}, line {line}: unbalanced quotation mark; write the label " as """"'
            ) from None
        cells += [""] * (len(header) - len(cells))
        file, label = _unguard(cells[file_column]), _unguard(cells[label_column])
        spare = cells[len(header) :]
        if any(spare) or (spare and file and not label):
            raise InputError(
                f"{path}, line {line}: more cells than the header; put quotation marks "
                f"around a name or label that holds {delimiter!r}"
            )
        if file and label:
            yield Row(line, file, label)


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and column names. Title rows may stand above it."""
    for line, text in enumerate(lines[:HEADER_LINES], 1):
        for delimiter in ",;\t":
            cells = [re.sub(r"[\s_]", "", cell.lower()) for cell in _cells(text[:9999], delimiter)]
            counts = [cells.count(name.lower()) for name in HEADER]
            if min(counts) == 1 == max(counts):
                return line, delimiter, cells
    raise InputError(f"{path}: no header row with one column Filename and one column Cluster")


def _cells(line: str, delimiter: str, strict: bool = False) -> list[str]:
    reader = csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=strict)
    return [cell.strip() for cell in next(reader)]


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
