"""The options of glyphtune apply."""

from pathlib import Path
from typing import NamedTuple


class Options(NamedTuple):
    books: tuple[Path, ...]
    out: Path
    params: str | None = None
    like: Path | None = None
    labels: Path | None = None
    formats: tuple[str, ...] = ("txt",)
    skip_unreadable: bool = False
    address: str | None = None
    workers: int | None = None
