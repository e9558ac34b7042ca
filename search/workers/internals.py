"""Every use of Ray's private names, each for something that has no public way.

pyproject.toml allows one minor version of Ray because of this file.
"""

# Ray's stubs leave out most of these names.
# mypy: disable-error-code="attr-defined, arg-type, dict-item"

import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from unittest import mock

import grpc
from ray import _raylet
from ray._private import grpc_utils, node, parameter, ray_constants, services

AGENT_COMMAND = re.compile(r"^(--\w+_agent_command=).*", re.DOTALL)
AGENT_PORTS = (
    _raylet.METRICS_AGENT_PORT_NAME,
    _raylet.METRICS_EXPORT_PORT_NAME,
    _raylet.DASHBOARD_AGENT_LISTEN_PORT_NAME,
    _raylet.RUNTIME_ENV_AGENT_PORT_NAME,
)
NO_PORT = -1
PRELOADED = ["optuna", "sqlalchemy.orm"]  # not our own code, which is found on the driver's path


def start_bare_head(cpus: int, gpus: int | None, sockets: Path) -> str:
    """Start a head node that has only Ray's two servers and its workers, and give its address.

    `ray.init` always adds five Python services. They take most of its time, and one of them asks
    cloud metadata addresses who hosts it. It also has no option for the folder of the sockets.
    With `gpus=None`, Ray counts the GPUs.
    """
    settings = parameter.RayParams(
        num_cpus=cpus,
        num_gpus=gpus,
        no_monitor=True,
        include_log_monitor=False,
        raylet_socket_name=str(sockets / "raylet"),
        plasma_store_socket_name=str(sockets / "store"),
        _system_config={
            "enable_metrics_collection": False,
            "task_events_report_interval_ms": 0,  # none, since only a dashboard reads them
            # Workers start and import now. By default they wait for a driver, and it for them.
            "enable_worker_prestart": True,
            "prestart_worker_first_driver": False,
            "preload_python_modules": PRELOADED,
        },
    )
    return _BareNode(settings, head=True, shutdown_at_exit=False).address


class _BareNode(node.Node):
    def start_api_server(self, **options: Any) -> None:
        pass

    def start_raylet(self, *arguments: Any, **options: Any) -> None:
        for name in AGENT_PORTS:  # the raylet waits until its agents have written their ports
            _raylet.persist_port(self.get_session_dir_path(), self.node_id, name, NO_PORT)
        start_process = services.start_ray_process

        def start_without_agents(command: list[str], *rest: Any, **keywords: Any) -> Any:
            # The raylet refuses an empty command for an agent, and skips a blank one.
            blanked = [AGENT_COMMAND.sub(r"\1 ", word) for word in command]
            return start_process(blanked, *rest, **keywords)

        with mock.patch.object(services, "start_ray_process", start_without_agents):
            super().start_raylet(*arguments, **options)


def staying_on_loopback() -> AbstractContextManager[Any]:
    """Once imported, Ray ignores the variable for this, and aims a socket at a public server."""
    return mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False)


def forget_token() -> None:
    """Ray would offer the first token that this process used to every later cluster."""
    _raylet.AuthenticationTokenLoader.instance().reset_cache()


def resolve_address(address: str) -> str:
    """What `auto` stands for."""
    return services.get_ray_address_from_environment(address, None)


def head_answers(address: str, seconds: float) -> bool:
    """`ray.init` would try a wrong address for minutes. This follows Ray's settings for TLS."""
    with grpc_utils.init_grpc_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        try:
            grpc.channel_ready_future(channel).result(timeout=seconds)
        except grpc.FutureTimeoutError:
            return False
    return True
