"""Connecting the driver to an embedded Ray, or to a cluster."""

import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from unittest import mock

from clustering.errors import InputError
from search.workers.embedded import EmbeddedRay

# Ray reads these as it is imported.
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
ANSWER_SECONDS = 5


def cluster_address(address: str | None) -> str | None:
    """None stands for an embedded Ray. `ray job submit` sets RAY_ADDRESS."""
    address = address or os.environ.get("RAY_ADDRESS")
    return None if address in (None, "", "local") else address


def belongs_to_a_job(path: Path) -> bool:
    """Whether it lies in the copy of `--working-dir` that Ray deletes afterwards."""
    return "runtime_resources" in path.parts


class Connection(ExitStack):
    """The way to Ray. An embedded Ray begins to start at once; `open` waits for it.

    If the caller's program has initialised Ray, that one is used, and stays up.
    """

    def __init__(self, address: str | None, workers: int | None, cpus: int, gpus: float) -> None:
        super().__init__()
        self.address, self.embedded = address, None
        self.is_borrowed = "ray" in sys.modules and sys.modules["ray"].is_initialized()
        if not (address or self.is_borrowed):
            self.embedded = EmbeddedRay(workers, cpus, bool(gpus), QUIET | LOOPBACK)
            self.callback(self.embedded.close)

    def open(self) -> ModuleType:
        self.enter_context(mock.patch.dict(os.environ, QUIET))
        import ray

        if self.is_borrowed:
            return ray
        address = self._reach(self.embedded) if self.embedded else str(self.address)
        self.callback(ray.shutdown)
        try:
            with _keeping_sigterm_handler():
                address = address if self.embedded else _answering(address)
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:  # Ray has no common type for these
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"cannot join Ray at {address}: {reason}") from None
        return ray

    def _reach(self, embedded: EmbeddedRay) -> str:
        from search.workers.internals import forget_token, staying_on_loopback

        os.environ.update(LOOPBACK, RAY_AUTH_TOKEN=embedded.token)
        os.environ.pop("RAY_RUNTIME_ENV_HOOK", None)  # it has no agent for such environments
        forget_token()
        self.callback(forget_token)
        self.enter_context(staying_on_loopback())
        return embedded.wait_for_address()


def _answering(address: str) -> str:
    from search.workers.internals import head_answers, resolve_address

    found = resolve_address(address) if address == "auto" else address
    if not re.fullmatch(r"[^/]+:\d+", found):
        raise ValueError("give the HOST:PORT that `ray start` printed, or auto")
    if not head_answers(found, ANSWER_SECONDS):
        raise ConnectionError("no Ray head answers there")
    return address


@contextmanager
def _keeping_sigterm_handler() -> Iterator[None]:
    """Ray's handler would skip our clean-up."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
