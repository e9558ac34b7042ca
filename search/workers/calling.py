"""What every task does in its worker, whichever function it runs."""

import hashlib
import socket
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController

import clustering
import search
from clustering.errors import InputError


@cache
def code_version() -> str:
    """A hash of the source: a version number would miss an edit that was never synced."""
    digest = hashlib.sha256()
    for package in (clustering, search):
        for file in sorted(Path(package.__path__[0]).rglob("[!.]*.py")):
            digest.update(file.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:12]


def run_task(version: str, threads: int, function: Callable[..., Any], *arguments: Any) -> Any:
    if version != code_version():
        raise InputError(
            f"the worker on {node_name()} has another version of glyphtune ({code_version()}) than "
            f"the driver ({version}); install the same code on every node"
        )
    with _thread_pools().limit(limits=threads):
        return function(*arguments)


def node_name() -> str:
    import ray

    return f"{socket.gethostname()} ({ray.get_runtime_context().get_node_id()[:6]})"


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
