"""The driver's handle on the workers."""

import signal
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property
from types import ModuleType
from typing import Any

from clustering.errors import InputError
from search.workers.cluster import cluster_address, running_ray
from search.workers.tasks import code_version, run_task


class WorkerLostError(Exception):
    """A worker's process or node died."""


class Pool(ExitStack):
    """Runs functions on Ray, one CPU each. An embedded Ray starts when it is first needed."""

    def __init__(self, address: str | None, workers: int | None, *, one_machine: bool) -> None:
        super().__init__()
        self.address, self.workers = cluster_address(address), workers
        self.one_machine = one_machine

    @cached_property
    def ray(self) -> ModuleType:
        on_terminate = signal.getsignal(signal.SIGTERM)
        ray = self.enter_context(running_ray(self.address, self.workers))
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)  # Ray's handler would skip our clean-up
        return ray

    def check(self) -> None:
        """Refuse a cluster that cannot do the work, before any is done."""
        if self.address:
            self.size()

    def size(self) -> int:
        """How many tasks to keep going. Nodes come and go, so ask again."""
        cpus = sum(node["Resources"].get("CPU", 0) for node in self._usable_nodes())
        return self.workers or max(int(cpus), 1)  # a waiting task wakes an autoscaler

    def share(self, value: Any, defined_in: ModuleType | None = None) -> Any:
        """Put a value in the object store. The code of the module `defined_in` goes with it."""
        if defined_in:
            self.ray.cloudpickle.register_pickle_by_value(defined_in)
        return self.ray.put(value)

    def submit(self, function: Callable[..., Any], *arguments: Any, retries: int = 3) -> Any:
        return self._task.options(max_retries=retries).remote(code_version(), function, *arguments)

    def result(self, task: Any) -> Any:
        errors = self.ray.exceptions
        try:
            return self.ray.get(task)
        except errors.RayTaskError as error:
            cause = error.cause
            message = cause if isinstance(cause, InputError) else f"a worker failed: {cause!r}"
            raise InputError(str(message)) from error
        except errors.RayError as error:
            raise WorkerLostError(str(error).strip().partition("\n")[0]) from error

    def gather(self, calls: Iterable[tuple[Any, ...]]) -> list[Any]:
        """The results of `(function, *arguments)` in order. Ray repeats lost calls."""
        tasks: list[Any] = []
        running: list[Any] = []
        for call in calls:
            if self.workers and len(running) >= self.workers:
                running = self.ray.wait(running)[1]
            tasks.append(self.submit(*call))
            running.append(tasks[-1])
        try:
            return [self.result(task) for task in tasks]
        except WorkerLostError as error:
            raise InputError(f"workers keep dying: {error}") from error

    @cached_property
    def _task(self) -> Any:
        # With SQLite, stay on this machine even if others join.
        pinned = {f"node:{self._own_address}": 0.001} if self.one_machine else {}
        return self.ray.remote(num_cpus=1, resources=pinned)(run_task)

    @cached_property
    def _own_address(self) -> str:
        own, nodes = self.ray.util.get_node_ip_address(), self._live_nodes()
        others = sorted({node["NodeManagerAddress"] for node in nodes} - {own})
        if others:
            raise InputError(
                f"SQLite works on one machine, but the cluster has nodes at {', '.join(others)}; "
                "give --storage postgresql://USER:PASSWORD@HOST/DATABASE"
            )
        return own

    def _live_nodes(self) -> list[dict[str, Any]]:
        return [node for node in self.ray.nodes() if node["Alive"]]

    def _usable_nodes(self) -> list[dict[str, Any]]:
        return [
            node
            for node in self._live_nodes()
            if not self.one_machine or node["NodeManagerAddress"] == self._own_address
        ]
