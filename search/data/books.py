"""The books on which the reading is tuned."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clustering.books.typed_pages import (
    FEWEST_PAGES,
    TypedLines,
    TypedScan,
    fitting_pages,
    read_typed_scans,
    typed_text,
)
from clustering.errors import InputError
from search.data.datasets import name_of
from search.data.options import DataSettings


class Book(NamedTuple):
    pages: Sequence[TypedLines]
    shipped_error: float
    description: dict[str, Any]
    skipped: Sequence[str]


def load_books(settings: DataSettings, gather: Callable[..., list[Any]]) -> list[Book]:
    """The driver reads the files, and the workers find the lines."""
    paths = [Path(data) for data in settings.data]
    if not paths:
        raise InputError("--score cer needs --data: a book with some typed pages")
    read = [read_typed_scans(path, settings.skip_unreadable) for path in paths]
    for path, (scans, skipped) in zip(paths, read, strict=True):
        if len(scans) < FEWEST_PAGES:
            raise InputError(
                f"{path}: --score cer needs {FEWEST_PAGES} typed pages or more, and found "
                f"{len(scans)}; save a page's text as STEM.txt beside its scan"
                + "".join(f"\n  Skipped {line}" for line in skipped)
            )
    prepared = gather((fitting_pages, scans) for scans, _ in read)
    books = []
    for path, (scans, skipped), (pages, shipped) in zip(paths, read, prepared, strict=True):
        titles = {page.title for page in pages}
        unfit = [each.scan.title for each in scans if each.scan.title not in titles]
        if not shipped:
            raise InputError(
                f"{path}: --score cer needs {FEWEST_PAGES} typed pages or more, but the text of "
                f"{', '.join(unfit)} was not found on its page"
            )
        skipped += [f"{path / title}: its text was not found on it" for title in unfit]
        used = [each for each in scans if each.scan.title in titles]
        books.append(Book(pages, shipped.rate, _description(name_of(path), used), skipped))
    return books


def _description(name: str, scans: Sequence[TypedScan]) -> dict[str, Any]:
    images, texts = hashlib.sha256(), [typed_text(each.known) for each in scans]
    for each in scans:
        images.update(each.pixels.tobytes())
    return {
        "name": name,
        "images": len(scans),
        "characters": sum(map(len, texts)),
        "weight": 1.0,
        "image_fingerprint": images.hexdigest(),
        "label_fingerprint": hashlib.sha256("\f".join(texts).encode()).hexdigest(),
    }
