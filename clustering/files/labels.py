"""The labels file: a CSV with the columns Filename and Cluster, and in a download two more."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clustering.errors import InputError
from clustering.files.text import read_text

HEADER = ("Filename", "Cluster")
DOWNLOAD_COLUMNS = ("Source", "Check")
HEADER_LINES = 50
OLD_DOWNLOAD_START = b"\xef\xbb\xbfFilename,Cluster\r\n"
CHECK = re.compile(r"(?P<kind>[gs])(?P<number>[0-9a-f]{8,12})")  # of a glyph, or of a set
# A spreadsheet would run such a cell, or rewrite it as a number, a date or a truth value, unless
# an apostrophe stands in front. download.js has the same pattern.
AT_RISK = re.compile(
    r"'*([=+\-@\t\r]|(?!(0|[1-9]\d{0,8})$)((?=.*\d)[\d.,:/%e()$ -]+|true|false)$)",
    re.ASCII | re.IGNORECASE,
)


class Row(NamedTuple):
    line: int
    file: str
    label: str  # composed (NFC); may be empty
    source: str = ""  # who gave the label, or the glyph's mark
    check: int | None = None  # the glyph's stamp, or the key of a set of glyphs
    is_set: bool = False  # it stands for glyphs that the page did not show


def write_labels(path: Path, rows: Iterable[tuple[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(HEADER)
        writer.writerows((_guard(name), _guard(label)) for name, label in rows)


def read_rows(path: Path) -> Iterator[Row]:
    """The rows that name a file."""
    lines = io.StringIO(read_text(path)).readlines()
    header_line, delimiter, header = _find_header(path, lines)
    columns = [header.index(name.lower()) for name in HEADER]
    extras = [header.index(name.lower()) for name in DOWNLOAD_COLUMNS if name.lower() in header]
    for line, text in enumerate(lines[header_line:], header_line + 1):
        try:  # line by line: a stray quotation mark must not swallow the rows below it
            cells = _cells(text.rstrip("\n "), delimiter, strict=True)
        except csv.Error:
            raise InputError(
                f'{path}, line {line}: unbalanced quotation mark; write the label " as """"'
            ) from None
        cells += [""] * (len(header) - len(cells))
        file, label = (_unguard(cells[column]) for column in columns)
        spare = cells[len(header) :]
        if any(spare) or (spare and file and not label and not extras):
            raise InputError(
                f"{path}, line {line}: more cells than the header; put quotation marks "
                f"around a name or label that holds {delimiter!r}"
            )
        if not file:
            continue
        row = Row(line, file, unicodedata.normalize("NFC", label))
        if extras and "source" in header:
            row = row._replace(source=unicodedata.normalize("NFC", cells[extras[0]]))
        if extras and (check := CHECK.fullmatch(cells[extras[-1]].lower())):
            row = row._replace(check=int(check["number"], 16), is_set=check["kind"] == "s")
        yield row


def has_header(path: Path) -> bool:
    with suppress(InputError):
        return bool(_find_header(path, read_text(path).split("\n", HEADER_LINES)))
    return False


def starts_like_old_download(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(OLD_DOWNLOAD_START)) == OLD_DOWNLOAD_START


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


def _guard(cell: str) -> str:
    return f"'{cell}" if AT_RISK.match(cell) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and AT_RISK.match(cell) else cell
