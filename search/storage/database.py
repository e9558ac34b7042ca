"""Connecting to the database, and riding out its outages."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import optuna
import sqlalchemy as sql
import tenacity
from filelock import FileLock
from optuna.exceptions import StorageInternalError
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from clustering.errors import InputError
from search.storage.urls import shown, sqlite_file

OUTAGE_SECONDS = 120
LOCK_KEY = int.from_bytes(b"glyph")

FILES = sql.Table(
    "glyphtune_files",
    sql.MetaData(),
    sql.Column("id", sql.String(36), primary_key=True),
    sql.Column("content", sql.LargeBinary, nullable=False),
)


class NoStudiesError(InputError):
    """No search has used the database, or its file does not exist."""


def _unwrapped(error: BaseException | None) -> BaseException | None:
    return error.__cause__ if isinstance(error, StorageInternalError) else error


def _is_outage(error: BaseException) -> bool:
    return isinstance(_unwrapped(error), OperationalError | InterfaceError)


# For steps that are safe to repeat.
patiently = tenacity.retry(
    retry=tenacity.retry_if_exception(_is_outage),
    wait=tenacity.wait_random_exponential(0.1, max=2),
    stop=tenacity.stop_after_delay(OUTAGE_SECONDS),
    reraise=True,
)


def connect(url: sql.URL) -> sql.Engine:
    """An engine for a database that `Database` has set up."""
    engine = sql.create_engine(url, **_engine_options(url))
    if sqlite_file(url):
        # With the write-ahead log, a power cut can then lose the last trials, but not the file.
        sql.event.listen(engine, "connect", lambda link, _: link.execute("PRAGMA synchronous=1"))
    return engine


def _engine_options(url: sql.URL) -> dict[str, Any]:
    if sqlite_file(url):
        return {"connect_args": {"timeout": 30}}
    timeouts = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
    return {"pool_pre_ping": True, "pool_size": 2, "connect_args": timeouts}


class Database:
    """The database of a driver. Errors that escape its `with` block become one line."""

    def __init__(self, url: sql.URL, *, create: bool = False) -> None:
        self.url, self.file, self.create = url, sqlite_file(url), create
        self.engine = connect(url)

    def __enter__(self) -> "Database":
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        try:
            if self.create:
                self._set_up()
            elif (self.file and not self.file.is_file()) or not self._is_set_up():
                hint = "; give the run's --out, or its study.db as --storage" if self.file else ""
                raise NoStudiesError(f"no studies in {shown(self.url)}{hint}")
            self.storage = self._open_storage()
        except BaseException as error:
            self.engine.dispose()
            self._explain(error)
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.storage.engine.dispose()
        self.engine.dispose()
        self._explain(error)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other drivers out. The lock ends with the process that holds it."""
        if self.file:
            with FileLock(f"{self.file}.lock"):
                yield
        else:
            with self.engine.begin() as connection:
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(LOCK_KEY)))
                yield

    def _is_set_up(self) -> bool:
        return sql.inspect(self.engine).has_table(FILES.name)

    def _set_up(self) -> None:
        if self.file:
            self.file.parent.mkdir(parents=True, exist_ok=True)
        with self.exclusive():
            if self._is_set_up():
                return
            if self.file:
                with self.engine.connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            self._open_storage().engine.dispose()
            FILES.create(self.engine)

    def _open_storage(self) -> optuna.storages.RDBStorage:
        url = self.url.render_as_string(hide_password=False)
        return optuna.storages.RDBStorage(url, engine_kwargs=_engine_options(self.url))

    def _explain(self, error: BaseException | None) -> None:
        if isinstance(cause := _unwrapped(error), DBAPIError):
            raise InputError(explain(cause, self.url)) from None


def explain(error: DBAPIError, url: sql.URL) -> str:
    return f"cannot use the database {shown(url)}: {str(error.orig).strip().splitlines()[0]}"
