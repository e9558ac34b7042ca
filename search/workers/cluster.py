"""Starting an embedded Ray, or joining a cluster."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from unittest import mock
from urllib.parse import urlsplit

from clustering.errors import InputError

# Ray reads these as it is imported.
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
IMPATIENT = {"RAY_py_gcs_connect_timeout_s": "5", "RAY_NUM_REDIS_GET_RETRIES": "1"}
OPTIONS = {"logging_level": logging.ERROR, "log_to_driver": False}


def cluster_address(address: str | None) -> str | None:
    """None stands for an embedded Ray. `ray job submit` sets RAY_ADDRESS."""
    address = address or os.environ.get("RAY_ADDRESS")
    return None if address in (None, "", "local") else address


@contextmanager
def running_ray(address: str | None, cpus: int | None) -> Iterator[ModuleType]:
    with mock.patch.dict(os.environ, QUIET | (IMPATIENT if address else LOOPBACK)):
        import ray

        if ray.is_initialized():
            yield ray
            return
        try:
            _join(ray, address) if address else _embed(ray, cpus)
            yield ray
        finally:
            ray.shutdown()


def _embed(ray: ModuleType, cpus: int | None) -> None:
    from ray._private import node, ray_constants

    os.environ.pop("GLYPHTUNE_STORAGE", None)  # Ray's processes have no need of the password
    with (
        # The API server asks cloud metadata addresses who hosts it, whatever the settings say.
        mock.patch.object(node.Node, "start_api_server"),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),  # if imported before
    ):
        ray.init("local", num_cpus=cpus, num_gpus=0, include_dashboard=False, **OPTIONS)


def _join(ray: ModuleType, address: str) -> None:
    try:
        if address != "auto":
            parts = urlsplit(address if "://" in address else f"//{address}")
            if parts.scheme or not parts.port:
                raise ValueError("give the HOST:PORT that `ray start` printed, or auto")
            socket.create_connection((parts.hostname, parts.port), timeout=5).close()
        ray.init(address, **OPTIONS)
    except Exception as error:  # Ray has no common type for these
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot join Ray at {address}: {reason}") from None
