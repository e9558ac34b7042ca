"""The driver's handle on the workers. It imports little, so that Ray can start early."""

import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from types import ModuleType
from typing import Any, Self

from clustering.errors import InputError
from search.workers.calling import code_version, run_task
from search.workers.cluster import Connection, cluster_address

REPEATS = 3  # of a gathered call whose worker died
STOP_SECONDS = 2  # a worker on a node that no longer answers is not waited for


class WorkerLostError(Exception):
    """A worker's process died, perhaps through the fault of its task."""


class NodeLostError(WorkerLostError):
    """A worker went with its whole node, which says nothing about its task."""


class Pool:
    """Runs functions on Ray, each with `cpus` CPUs and `gpus` GPUs. Use it in a `with` block."""

    def __init__(
        self, address: str | None, workers: int | None, *, cpus: int = 1, gpus: float = 0
    ) -> None:
        self.address, self.workers = cluster_address(address), workers
        self.cpus, self.gpus = cpus, gpus
        self.one_machine = False

    def __enter__(self) -> Self:
        self._connection = Connection(self.address, self.workers, self.cpus, self.gpus)
        return self

    def __exit__(self, *error: object) -> None:
        self._connection.close()

    @cached_property
    def ray(self) -> ModuleType:
        return self._connection.open()

    def check(self, *, one_machine: bool) -> None:
        """Refuse a Ray that cannot do the work, before any is done.

        With `one_machine`, as SQLite needs, tasks stay on this machine even if others join.
        """
        self.one_machine = one_machine
        if not (self.address or self.cpus > 1 or self.gpus):
            return
        # A cluster may yet grow a node that is large enough, unless it must not be used.
        if not self._room() and (self._connection.embedded or one_machine):
            raise InputError(
                f"a trial needs {self.cpus} CPU and {self.gpus:g} GPU, but this machine offers "
                f"{self._offered('CPU'):g} CPU and {self._offered('GPU'):g} GPU"
            )

    def size(self) -> int:
        """How many tasks to keep going. Nodes come and go, so ask again."""
        return self.workers or max(self._room(), 1)  # a waiting task wakes an autoscaler

    def share(self, value: Any, *modules: ModuleType | None) -> Any:
        """Put a value in the object store. The code of the modules goes with it."""
        for module in filter(None, modules):
            self.ray.cloudpickle.register_pickle_by_value(module)
        return self.ray.put(value)

    def start(self, function: Callable[..., Any], *arguments: Any, repeats: int = 0) -> Any:
        """Give the task. If its worker dies, Ray runs it again up to `repeats` times."""
        task = self._task.options(max_retries=repeats)
        return task.remote(code_version(), self.cpus, function, *arguments)

    def finished(self, tasks: Iterable[Any], timeout: float) -> list[Any]:
        """All the tasks that have ended, after waiting up to `timeout` seconds for the first."""
        tasks = list(tasks)
        if not tasks:
            return []
        self.ray.wait(tasks, timeout=timeout)
        return self.ray.wait(tasks, num_returns=len(tasks), timeout=0)[0]

    def result(self, task: Any) -> Any:
        errors = self.ray.exceptions
        try:
            return self.ray.get(task)
        except errors.RayTaskError as error:
            cause = error.cause
            message = cause if isinstance(cause, InputError) else f"a worker failed: {cause!r}"
            raise InputError(str(message)) from error
        except errors.RayError as error:
            kind = NodeLostError if isinstance(error, errors.NodeDiedError) else WorkerLostError
            raise kind(str(error).strip().partition("\n")[0]) from error

    def stop(self, tasks: Iterable[Any]) -> None:
        """Kill the workers of the running tasks, and drop the tasks that wait for one."""
        tasks = list(tasks)
        if tasks:
            self._cancel_on_rays_thread(tasks)
            self.ray.wait(tasks, num_returns=len(tasks), timeout=STOP_SECONDS)

    def gather(self, calls: Iterable[tuple[Any, ...]]) -> list[Any]:
        """The results of `(function, *arguments)` in order. Ray repeats lost calls."""
        tasks: list[Any] = []
        running: list[Any] = []
        try:
            for call in calls:
                if self.workers and len(running) >= self.workers:
                    running = self.ray.wait(running)[1]
                tasks.append(self.start(*call, repeats=REPEATS))
                running.append(tasks[-1])
            return [self.result(task) for task in tasks]
        except BaseException as error:
            self.stop(running)
            if isinstance(error, WorkerLostError):
                raise InputError(f"workers keep dying: {error}") from error
            raise

    def _cancel_on_rays_thread(self, tasks: list[Any]) -> None:
        """Ray takes in a task's reply in two steps, and a cancel between them aborts the driver.

        One thread takes in replies and runs the callbacks of futures, so a cancel from such a
        callback cannot come between the steps.
        """
        caller, done = threading.current_thread(), threading.Event()

        def cancel(_: object) -> None:
            if threading.current_thread() is not caller:  # as it is if the future was too quick
                for task in reversed(tasks):  # the waiting ones first, or they would start
                    self.ray.cancel(task, force=True)
                done.set()

        for _ in range(STOP_SECONDS * 50):
            self.ray.put(None).future().add_done_callback(cancel)
            if done.wait(1 / 50):
                return

    @cached_property
    def _task(self) -> Any:
        pinned = {f"node:{self._own_address}": 0.001} if self.one_machine else {}
        # By default, Ray ends a worker after each task that had a GPU.
        needs = {"num_cpus": self.cpus, "num_gpus": self.gpus, "resources": pinned, "max_calls": 0}
        return self.ray.remote(**needs)(run_task)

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

    def _room(self) -> int:
        """How many tasks the nodes can run at once."""
        return sum(tasks_that_fit(node, self.cpus, self.gpus) for node in self._usable_resources())

    def _offered(self, resource: str) -> float:
        return max((node.get(resource, 0) for node in self._usable_resources()), default=0)

    def _live_nodes(self) -> list[dict[str, Any]]:
        return [node for node in self.ray.nodes() if node["Alive"]]

    def _usable_resources(self) -> list[dict[str, float]]:
        return [
            node["Resources"]
            for node in self._live_nodes()
            if not self.one_machine or node["NodeManagerAddress"] == self._own_address
        ]


def tasks_that_fit(resources: dict[str, float], cpus: int, gpus: float) -> int:
    """On one node. A task's fraction of a GPU cannot span two of them."""
    by_cpus, offered = int(resources.get("CPU", 0)) // cpus, int(resources.get("GPU", 0))
    if not gpus:
        return by_cpus
    return min(by_cpus, offered * int(1 / gpus) if gpus < 1 else int(offered // gpus))
