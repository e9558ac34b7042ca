"""Serving optuna-dashboard on loopback."""

import json
import socketserver
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import optuna
import optuna_dashboard
from sqlalchemy import URL

from clustering.errors import InputError
from search.reports.console import say
from search.storage.database import Database, NoStudiesError
from search.storage.files import FileStore
from search.storage.urls import shown

Request = dict[str, Any]
Respond = Callable[..., Any]

# The dashboard caches by study id, and SQLite gives a deleted study's id to the next one. With a
# process for each request, nothing is remembered. Windows cannot fork.
_CAN_FORK = hasattr(socketserver, "ForkingMixIn")
_Concurrency: Any = socketserver.ForkingMixIn if _CAN_FORK else socketserver.ThreadingMixIn


class _Server(_Concurrency, WSGIServer):
    block_on_close = False
    daemon_threads = True

    def finish_request(self, request: Any, client_address: Any) -> None:
        if _CAN_FORK:  # or a browser's idle connection would hold the port after the server ends
            self.socket.close()
        super().finish_request(request, client_address)


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def serve(url: URL, port: int) -> None:
    warnings.simplefilter("ignore", UserWarning)  # each request would repeat Optuna's
    try:
        with Database(url):
            pass
    except NoStudiesError:
        say(f"There are no studies in {shown(url)} yet. They will appear once a search starts.")
        optuna.storages.RDBStorage("sqlite://")  # imports what each request would import anew
    try:
        server = make_server("127.0.0.1", port, partial(_answer, url), _Server, _QuietHandler)
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}; give --port") from None
    say(f"Open http://127.0.0.1:{port}/ (Ctrl-C ends it)")
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()


def _answer(url: URL, request: Request, respond: Respond) -> Iterator[bytes]:
    """Each request opens the database, which may have been made or deleted since the last."""
    # A web page could point a name of its own at loopback, and then delete studies.
    if urlsplit(f"//{request.get('HTTP_HOST')}").hostname not in ("127.0.0.1", "localhost"):
        yield _refuse(respond, "403 Forbidden", "Open the dashboard as localhost or 127.0.0.1.")
        return
    try:
        with Database(url) as database:
            dashboard = optuna_dashboard.wsgi(database.storage, FileStore(database))
            body = b"".join(_with_json_body(dashboard, request, respond))
    except NoStudiesError as error:
        if request["REQUEST_METHOD"] == "GET":
            empty = optuna_dashboard.wsgi(optuna.storages.InMemoryStorage())
            body = b"".join(empty(request, respond))
        else:
            body = _refuse(respond, "409 Conflict", str(error))
    except InputError as error:
        body = _refuse(respond, "503 Service Unavailable", str(error))
    yield body


def _with_json_body(dashboard: Any, request: Request, respond: Respond) -> Iterable[bytes]:
    """The dashboard's client parses each reply as JSON, so it takes an empty one for a failure."""
    is_empty = False

    def respond_in_full(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
        nonlocal is_empty
        if is_empty := status.startswith("204"):
            return respond("200 OK", [("Content-Type", "application/json")])
        return respond(status, headers, *error)

    body = dashboard(request, respond_in_full)
    return [b"{}"] if is_empty else body


def _refuse(respond: Respond, status: str, reason: str) -> bytes:
    respond(status, [("Content-Type", "application/json")])
    return json.dumps({"reason": reason}).encode()
