"""Which image a row of a labels file is about."""

import math
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustering.errors import InputError
from clustering.files.labels import Row

Parts = tuple[str, ...]
# A file's ending, and for a box any page, its number and its place. Numbers shift when a page is
# cut again.
ENDING = re.compile(r"(\.\w+)(?:(#(?:\d+-)?)\d+(_\d+-\d+))?$")


class Match(NamedTuple):
    row: int
    image: int
    depth: float  # how many folders of the root the row has too; infinite if all of it fits
    start: Parts  # the row's folders above the image's own name


class Assignment(NamedTuple):
    rows: dict[int, Row]  # by the image that each is about
    foreign: list[Row]  # about none of the images
    changed: list[Row]  # about another picture than the one that has their name here


def assign_rows(
    path: Path, rows: Sequence[Row], names: Sequence[str], root: Path, stamps: np.ndarray | None
) -> Assignment:
    """Give each image, named relative to `root`, its row of the labels file `path`."""
    matches = _match_files([row.file for row in rows], names, root)
    fitting = [
        each
        for each in matches
        if stamps is None or rows[each.row].check in (None, stamps[each.image])
    ]
    named, placed = {each.row for each in matches}, {each.row for each in fitting}
    changed = [rows[number] for number in sorted(named - placed)]
    if len(changed) > len(placed):
        raise InputError(
            f"{path}: labels another batch of images, which has the same file names (its "
            f"{changed[0].file} is not the one in {root}); if you only edited the images, delete "
            "the column Check"
        )
    if not placed:
        first = f"; the first row is about {rows[0].file}" if rows else ""
        raise InputError(
            f"{path}: no row gives a label for any of the images, such as {root / names[0]}{first}"
        )

    claims: dict[int, list[tuple[float, Row]]] = defaultdict(list)
    taken: dict[int, int] = {}
    for number, image, depth, _ in fitting:
        row = rows[number]
        if taken.setdefault(number, image) != image and row.label:
            raise InputError(
                f"{path}, line {row.line}: {row.file} could be {names[taken[number]]} or "
                f"{names[image]}; give its folder too"
            )
        claims[image].append((depth, row))
    foreign = [row for number, row in enumerate(rows) if number not in named]
    return Assignment({image: _agreed(path, claims[image]) for image in claims}, foreign, changed)


def bare_name(file: str) -> str:
    """A glyph's name without its folders and the number of its box."""
    return _loose(_plain(file).rpartition("/")[2])


def _agreed(path: Path, claims: list[tuple[float, Row]]) -> Row:
    if len(claims) == 1:
        return claims[0][1]
    claims = [claim for claim in claims if claim[1].label] or claims
    closest = max(likeness for likeness, _ in claims)
    first, *others = (row for likeness, row in claims if likeness == closest)
    for other in others:
        if other.label != first.label:
            raise InputError(
                f"{path}: conflicting labels for {first.file}: {first.label!r} on line "
                f"{first.line} and {other.label!r} on line {other.line}"
            )
    return first


def _exact_then_loose(files: Sequence[str], names: Sequence[str], root: Path) -> list[Match]:
    """Rows and images that are left over may differ in the case of their ending, or box number."""
    matches = list(_by_ending(dict(enumerate(files)), enumerate(names), root))
    rows, images = {each.row for each in matches}, {each.image for each in matches}
    if len(rows) == len(files):
        return matches
    left_files = {row: _loose(file) for row, file in enumerate(files) if row not in rows}
    left_names = ((image, _loose(name)) for image, name in enumerate(names) if image not in images)
    return matches + list(_by_ending(left_files, left_names, root))


def _loose(name: str) -> str:
    return ENDING.sub(lambda ending: ending[1].lower() + ending.expand(r"\2\3"), name)


def _match_files(files: Sequence[str], names: Sequence[str], root: Path) -> list[Match]:
    """Pair each of `files` with the images, named relative to `root`, that end most like it.

    A path that begins differently may be from another machine, and still counts. It does not if
    it leads into a neighbour of `root`, on the disk or among the other rows: that is a namesake.
    """
    matches = _exact_then_loose(files, names, root)
    parents_of_root = {each.start[:-1] for each in matches if each.depth and each.start}

    @cache
    def is_neighbour(depth: float, start: Parts) -> bool:
        if depth == math.inf:
            return False
        ours = [root, *root.parents][int(depth)]
        theirs = ours.parent / start[-int(depth) - 1]
        if root.is_absolute() and os.path.isdir(theirs):
            return theirs.resolve() != ours.resolve()
        return not depth and start[:-1] in parents_of_root

    return [each for each in matches if not is_neighbour(each.depth, each.start)]


def _by_ending(
    files: dict[int, str], names: Iterable[tuple[int, str]], root: Path
) -> Iterator[Match]:
    rows, above = {row: _parts(file) for row, file in files.items()}, _parts(str(root))
    wanted = {parts[-1] for parts in rows.values() if parts}
    own = {
        image: _parts(name)
        for image, name in names
        if _plain(name).rpartition("/")[2] in wanted  # a book has many more glyphs than rows
    }
    images = defaultdict(list)
    for image, parts in own.items():
        for ending in _endings(above + parts):
            images[ending].append(image)
    images.update((parts, [image]) for image, parts in own.items())

    for row, parts in rows.items():
        ending = next((ending for ending in _endings(parts) if ending in images), ())
        for image in images.get(ending, ()):
            depth = math.inf if ending == parts else len(ending) - len(own[image])
            if depth >= 0:
                yield Match(row, image, depth, parts[: -len(own[image])])


def _plain(file: str) -> str:
    # macOS stores accented letters decomposed, and people type them composed.
    return unicodedata.normalize("NFC", file).strip().replace("\\", "/")


def _parts(file: str) -> Parts:
    return tuple(part for part in _plain(file).split("/") if part not in ("", ".", ".."))


def _endings(parts: Parts) -> Iterator[Parts]:
    return (parts[start:] for start in range(len(parts)))
