"""Connecting to the database, and riding out its outages."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote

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
LOCK_POLL_SECONDS = 0.001
POSTGRES_DISK_FULL = "53100"

TABLES = sql.MetaData()
FILES = sql.Table(
    "glyphtune_files",
    TABLES,
    sql.Column("id", sql.String(36), primary_key=True),
    sql.Column("content", sql.LargeBinary, nullable=False),
)
TICKETS = sql.Table(
    "glyphtune_tickets",
    TABLES,
    sql.Column("owner", sql.String(36), primary_key=True),
    sql.Column("study", sql.String(36), nullable=False),
    sql.Column("number", sql.Integer),
    sql.Column("heartbeat", sql.DateTime(timezone=True), default=sql.func.now()),
)


class NoStudiesError(InputError):
    """No search has used the database, or its file does not exist."""


def database_error(error: BaseException | None) -> DBAPIError | None:
    """The database's own error, which Optuna may have wrapped."""
    cause = error.__cause__ if isinstance(error, StorageInternalError) else error
    return cause if isinstance(cause, DBAPIError) else None


def explain(error: DBAPIError, url: sql.URL) -> str:
    return f"cannot use the database {shown(url)}: {_reason(error)}"


def _reason(error: DBAPIError) -> str:
    return str(error.orig).strip().partition("\n")[0]


def _is_outage(error: BaseException) -> bool:
    """Whether waiting may help. It does not with a full disk or a damaged file."""
    cause = database_error(error)
    if not isinstance(cause, OperationalError | InterfaceError):
        return False
    if name := getattr(cause.orig, "sqlite_errorname", None):
        return name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
    return getattr(cause.orig, "sqlstate", None) != POSTGRES_DISK_FULL


def _announce_outage(attempt: tenacity.RetryCallState) -> None:
    error = database_error((attempt.outcome and attempt.outcome.exception()) or None)
    if error and attempt.attempt_number == 3:
        print(
            f"Waiting up to {OUTAGE_SECONDS} s for the database: {_reason(error)}", file=sys.stderr
        )


# For steps that are safe to repeat.
patiently = tenacity.retry(
    retry=tenacity.retry_if_exception(_is_outage),
    wait=tenacity.wait_random_exponential(0.1, max=2),
    stop=tenacity.stop_after_delay(OUTAGE_SECONDS),
    before_sleep=_announce_outage,
    reraise=True,
)


def open_storage(
    url: sql.URL, *, create: bool = False, check: bool = True
) -> optuna.storages.RDBStorage:
    """Optuna's storage. It may `create` its tables, and `check` that they are of its version."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    storage = optuna.storages.RDBStorage(
        url.render_as_string(hide_password=False),
        _engine_options(url),
        skip_compatibility_check=not check,
        skip_table_creation=not create,
    )
    _relax(storage.engine)
    return storage


def taking_turns(url: sql.URL) -> AbstractContextManager[Any]:
    """Optuna changes a trial's state under a row lock. SQLite has none, so a file stands in."""
    file = sqlite_file(url)
    return _file_lock(f"{file}.trials.lock") if file else nullcontext()


def _file_lock(path: str) -> AbstractContextManager[Any]:
    return FileLock(path).acquire(poll_interval=LOCK_POLL_SECONDS)


def _relax(engine: sql.Engine) -> None:
    """With the write-ahead log, a power cut can then lose the last trials, but not the file."""
    if sqlite_file(engine.url):
        sql.event.listen(engine, "connect", lambda link, _: link.execute("PRAGMA synchronous=1"))
        engine.dispose()


def _engine_options(url: sql.URL) -> dict[str, Any]:
    if sqlite_file(url):
        return {"connect_args": {"timeout": 30}}
    timeouts = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
    return {"pool_pre_ping": True, "pool_size": 2, "connect_args": timeouts}


def _read_only(file: Path) -> sql.URL:
    """SQLite cannot even read a file in WAL mode unless it may write beside it, or is told so."""
    is_open_elsewhere = Path(f"{file}-wal").exists()
    mode = {"mode": "ro"} if is_open_elsewhere else {"immutable": "1"}
    return sql.URL.create(
        "sqlite", database=f"file:{quote(str(file))}", query={"uri": "true", **mode}
    )


class Database:
    """The database of a driver. Errors that escape its `with` block become one line."""

    def __init__(self, url: sql.URL, *, create: bool = False) -> None:
        self.url, self.file, self.create = url, sqlite_file(url), create
        self._opened = url
        if self.file and self.file.is_file() and not create:
            writable = all(os.access(path, os.W_OK) for path in (self.file, self.file.parent))
            self._opened = url if writable else _read_only(self.file)
        self.engine = sql.create_engine(self._opened, **_engine_options(url))
        _relax(self.engine)

    def __enter__(self) -> "Database":
        try:
            if self.create:
                self._set_up()
            elif (self.file and not self.file.is_file()) or not self._has(FILES):
                hint = "; give the run's --out, or its study.db as --storage" if self.file else ""
                raise NoStudiesError(f"no studies in {shown(self.url)}{hint}")
            self.storage = open_storage(self._opened)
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
        """Keep other drivers out. The lock ends with the process that holds it. Do not nest it."""
        if self.file:
            with _file_lock(f"{self.file}.lock"):
                yield
        else:
            with self.engine.begin() as connection:
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(LOCK_KEY)))
                yield

    def _has(self, table: sql.Table) -> bool:
        return sql.inspect(self.engine).has_table(table.name)

    def _set_up(self) -> None:
        if self.file:
            self.file.parent.mkdir(parents=True, exist_ok=True)
        with self.exclusive():
            if not self._has(FILES):
                if self.file:
                    with self.engine.connect() as connection:
                        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                open_storage(self.url, create=True).engine.dispose()
            TABLES.create_all(self.engine)

    def _explain(self, error: BaseException | None) -> None:
        if cause := database_error(error):
            raise InputError(explain(cause, self.url)) from None
