"""Which database to use. No message here repeats the user's text, which may hold a password."""

import os
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from clustering.errors import InputError
from clustering.files.text import read_text

DEFAULT_FILE = "study.db"
FORMS = "FILE.db, sqlite:///FILE or postgresql://USER:PASSWORD@HOST:PORT/DATABASE"


def choose_url(storage: str | None, storage_file: str | Path | None, out: str | Path) -> URL:
    """The first of: the URL, the file, GLYPHTUNE_STORAGE, and a SQLite file in `out`."""
    text = storage or (
        read_text(Path(storage_file)) if storage_file else os.environ.get("GLYPHTUNE_STORAGE")
    )
    if not text and not storage_file:
        return _sqlite(Path(out) / DEFAULT_FILE)
    if storage and storage.endswith(".db") and "://" not in storage:
        return _sqlite(Path(storage))
    try:
        url = make_url((text or "").strip())
    except (ArgumentError, ValueError):
        raise InputError(f"the storage URL must look like {FORMS}") from None
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _sqlite(Path(str(url.database)))
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError(f"the storage URL must look like {FORMS}")
    if "@" in f"{url.host}{url.database}{list(url.query)}":
        raise InputError("write an @ in the database password as %40")
    return url.set(drivername="postgresql+psycopg")


def sqlite_file(url: URL) -> Path | None:
    return Path(str(url.database)) if url.get_backend_name() == "sqlite" else None


def shown(url: URL) -> str:
    """The database's name, for messages."""
    bare = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
    return str(sqlite_file(url) or bare)


def _sqlite(file: Path) -> URL:
    return URL.create("sqlite", database=str(file.expanduser().resolve()))
