"""Which image a row of a labels file is about."""

import math
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

Parts = tuple[str, ...]


class Match(NamedTuple):
    row: int
    image: int
    depth: float  # how many folders of the root the row has too; infinite if all of it fits
    start: Parts  # the row's folders above the image's own name


def match_files(files: Sequence[str], names: Sequence[str], root: Path) -> list[Match]:
    """Pair each of `files` with the images, named relative to `root`, that end most like it.

    A path that begins differently may be from another machine, and still counts. It does not if
    it leads into a neighbour of `root`, on the disk or among the other rows: that is a namesake.
    """
    matches = list(_by_ending(files, names, root))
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


def _by_ending(files: Sequence[str], names: Sequence[str], root: Path) -> Iterator[Match]:
    own, above = [_parts(name) for name in names], _parts(str(root))
    images = defaultdict(list)
    for image, parts in enumerate(own):
        for ending in _endings(above + parts):
            images[ending].append(image)
    images.update((parts, [image]) for image, parts in enumerate(own))

    for row, parts in enumerate(map(_parts, files)):
        ending = next((ending for ending in _endings(parts) if ending in images), ())
        for image in images.get(ending, ()):
            depth = math.inf if ending == parts else len(ending) - len(own[image])
            if depth >= 0:
                yield Match(row, image, depth, parts[: -len(own[image])])


def _parts(file: str) -> Parts:
    # macOS stores accented letters decomposed, and people type them composed.
    parts = unicodedata.normalize("NFC", file).strip().replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", ".", ".."))


def _endings(parts: Parts) -> Iterator[Parts]:
    return (parts[start:] for start in range(len(parts)))
