"""Serving optuna-dashboard on loopback."""

from collections.abc import Iterable
from contextlib import suppress
from socketserver import ThreadingMixIn
from typing import Any
from urllib.parse import urlsplit
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import optuna_dashboard

from clustering.errors import InputError
from search.reports.console import say
from search.storage.database import Database
from search.storage.files import FileStore


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def serve(database: Database, port: int) -> None:
    dashboard = optuna_dashboard.wsgi(database.storage, artifact_store=FileStore(database))

    def app(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        # A web page could point a name of its own at loopback, and then delete studies.
        if urlsplit(f"//{environ.get('HTTP_HOST')}").hostname not in ("127.0.0.1", "localhost"):
            start_response("403 Forbidden", [("Content-Type", "text/plain")])
            return [b"Open the dashboard as localhost or 127.0.0.1."]
        return dashboard(environ, start_response)

    try:
        server = make_server("127.0.0.1", port, app, _Server, _QuietHandler)
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}; give --port") from None
    say(f"Open http://127.0.0.1:{port}/ (Ctrl-C ends it)")
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
