"""Telling whether what a result was made from has changed."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from clustering.files.finding import find_images
from clustering.files.known import LAYOUT_ENDINGS, LAYOUT_FOLDERS, TEXT_ENDINGS
from clustering.files.outputs import digest

ENDINGS = (*LAYOUT_ENDINGS, *TEXT_ENDINGS)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def of_contents(*files: Path | None) -> str:
    """Files that do not exist count too."""
    return fingerprint(*(digest(file) if file and file.is_file() else None for file in files))


def of_book(source: Path) -> str:
    """By the sizes and dates of its files, since reading a whole library would take hours."""
    root, images = find_images(source, with_pdfs=True)
    files = [Path(root, image) for image in images]
    files += sorted(_describing(files))
    statuses = {str(file): file.stat() for file in files if file.exists()}
    return fingerprint({file: (s.st_size, s.st_mtime_ns) for file, s in statuses.items()})


def _describing(images: list[Path]) -> Iterator[Path]:
    """The files with the text, lines or boxes of these images."""
    stems = {(image.parent, stem) for image in images for stem in (image.stem, image.name)}
    for folder in {image.parent for image in images}:
        places = filter(Path.is_dir, [folder, *(folder / name for name in LAYOUT_FOLDERS)])
        for place in places:
            for name in os.listdir(place):
                own = [name[: -len(end)] for end in ENDINGS if name.lower().endswith(end)]
                unnumbered = [re.sub(r"-\d{4,}$", "", stem) for stem in own]
                if any((folder, stem) in stems for stem in own + unnumbered):
                    yield place / name
