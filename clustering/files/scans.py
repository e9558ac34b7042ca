"""The record of a page image."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import msgspec


class Scan(msgspec.Struct, frozen=True):
    """One page of an input. Boxes on it are counted in its own pixels, `width` by `height`."""

    path: str  # of its file below the input's root, as `printable` spells it
    frame: int  # in a TIFF or PDF of several pages, counted from 0
    stem: str  # for output files: no other page of the input has it, and it holds no slash
    width: int
    height: int
    aspect: float = 1.0  # a pixel's height over its width: 2 in a fax of 204 x 98 dpi
    dpi: float = 0.0  # across, or 0 if the file does not say
    frames: int = 1  # in its file, thumbnails included
    number: int = 0  # among the pages of its file, counted from 1; 0 if it is the only one
    as_stored: bool = False  # its boxes ignore the file's EXIF orientation, so readers must too

    @property
    def title(self) -> str:
        """What messages call it."""
        return f"{self.path}, page {self.number}" if self.number else self.path

    @property
    def own_stem(self) -> str:
        """The name, without an ending, of the files beside it that describe it."""
        stem = PurePosixPath(self.path).stem
        return f"{stem}-{self.number:04}" if self.number else stem

    def file(self, root: Path) -> Path:
        if (root / self.path).exists():
            return root / self.path
        spelled = re.compile(rb"%(0A|0D|[89A-F][0-9A-F])")
        name = spelled.sub(lambda byte: bytes([int(byte[1], 16)]), self.path.encode())
        return root / os.fsdecode(name)


def aspect_of(across: float, down: float) -> float:
    """A pixel's height over its width, from the resolutions that a file states.

    Resolutions are often rounded by a per cent or two, and no scanner has a ratio over five.
    """
    if across > 0 and down > 0 and 1.02 < max(across / down, down / across) < 5:
        return across / down
    return 1.0


def printable(name: str) -> str:
    """Bytes of a file name that are not UTF-8, and line ends, are spelled as in a URL."""
    return re.sub("[\n\r\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 255:02X}", name)


def with_unique_stems(scans: Sequence[Scan]) -> list[Scan]:
    """Where pages share a stem, tell them apart by their folders, and then by a number."""
    uses = Counter(scan.own_stem.casefold() for scan in scans)
    taken = {stem for stem, number in uses.items() if number == 1}
    named = []
    for scan in scans:
        stem = scan.own_stem
        if uses[stem.casefold()] > 1:
            stem = base = "-".join([*PurePosixPath(scan.path).parent.parts, stem])
            number = 1
            while stem.casefold() in taken:
                number += 1
                stem = f"{base}-{number}"
            taken.add(stem.casefold())
        named.append(msgspec.structs.replace(scan, stem=stem))
    return named
