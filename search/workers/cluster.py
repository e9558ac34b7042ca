"""Starting an embedded Ray, or joining a cluster."""

import logging
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from unittest import mock

import psutil

from clustering.errors import InputError
from search.workers import watchdog

# Ray reads these as it is imported.
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
OPTIONS = {"logging_level": logging.ERROR, "log_to_driver": False}


def cluster_address(address: str | None) -> str | None:
    """None stands for an embedded Ray. `ray job submit` sets RAY_ADDRESS."""
    address = address or os.environ.get("RAY_ADDRESS")
    return None if address in (None, "", "local") else address


@contextmanager
def running_ray(address: str | None, cpus: int | None) -> Iterator[ModuleType]:
    with mock.patch.dict(os.environ, QUIET if address else QUIET | LOOPBACK):
        import ray

        if ray.is_initialized():
            yield ray
            return
        with ExitStack() as afterwards:
            try:
                if address:
                    _join(ray, address)
                else:
                    afterwards.callback(_forget_token, ray)
                    afterwards.enter_context(_embed(ray, cpus))
                yield ray
            finally:
                ray.shutdown()


def _embed(ray: ModuleType, cpus: int | None) -> subprocess.Popen[bytes]:
    """Start Ray, and return the watchdog over its processes."""
    from ray._private import node, ray_constants

    os.environ.pop("GLYPHTUNE_STORAGE", None)  # Ray's processes have no need of the password
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)  # so that Ray leaves no token file
    _forget_token(ray)
    with (
        # The API server asks cloud metadata addresses who hosts it, whatever the settings say.
        mock.patch.object(node.Node, "start_api_server"),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),  # if imported before
    ):
        ray.init("local", num_cpus=cpus, num_gpus=0, include_dashboard=False, **OPTIONS)
    [raylet] = ray._private.worker._global_node.all_processes["raylet"]
    agents = [str(child.pid) for child in psutil.Process(raylet.process.pid).children()]
    command = [sys.executable, "-P", watchdog.__file__, *agents]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)


def _forget_token(ray: ModuleType) -> None:
    """Ray would offer the first token that this process used to every later cluster."""
    ray._raylet.AuthenticationTokenLoader.instance().reset_cache()


def _join(ray: ModuleType, address: str) -> None:
    try:
        find = ray._private.services.get_ray_address_from_environment
        _probe(find(address, None) if address == "auto" else address)
        ray.init(address, **OPTIONS)
    except Exception as error:  # Ray has no common type for these
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot join Ray at {address}: {reason}") from None


def _probe(address: str) -> None:
    """Ray itself would try a wrong address for minutes."""
    import grpc
    from ray._private.grpc_utils import init_grpc_channel

    if not re.fullmatch(r"[^/]+:\d+", address):
        raise ValueError("give the HOST:PORT that `ray start` printed, or auto")
    try:
        with init_grpc_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
            grpc.channel_ready_future(channel).result(timeout=5)
    except grpc.FutureTimeoutError:
        raise ConnectionError("no Ray head answers there") from None
