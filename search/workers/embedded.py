"""A Ray of the driver's own, in a process that starts while the driver does other things.

That process has a session of its own, so a signal to the driver's group does not end Ray under
the driver's feet. It ends Ray when its standard input closes, as it does even if the driver is
killed.
"""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from clustering.errors import InputError

LONGEST_SOCKET_FOLDER = 70  # in bytes; a socket's whole path may have 103 on macOS, 107 on Linux
SCRIPT = f"""
import json, sys
sys.path[:], size = json.loads(sys.argv[1])
from {__name__} import serve
serve(**size)
"""


class EmbeddedRay:
    """Has room for `workers` tasks of `cpus` CPUs each; without `workers`, every usable CPU."""

    def __init__(
        self, workers: int | None, cpus: int, with_gpus: bool, variables: dict[str, str]
    ) -> None:
        self.token = secrets.token_hex(32)  # given one, Ray leaves no token file
        threads = {"OMP_NUM_THREADS": str(cpus)}  # Ray sets it only after numpy is preloaded
        env = threads | dict(os.environ) | variables | {"RAY_AUTH_TOKEN": self.token}
        env.pop("GLYPHTUNE_STORAGE", None)  # Ray's processes have no need of the password
        size = {"cpus": workers and workers * cpus, "with_gpus": with_gpus}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", SCRIPT, json.dumps([list(map(str, sys.path)), size])],
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def wait_for_address(self) -> str:
        assert self.process.stdout
        report = json.loads(self.process.stdout.readline() or '{"error": "its process ended"}')
        if "error" in report:
            raise InputError(f"cannot start Ray: {report['error']}")
        return report["address"]

    def close(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.close()
        self.process.wait()
        self.process.stdout.close()


def usable_cpus() -> int:
    """Within the limits of `taskset`, a container and Slurm. Ray heeds only the container's."""
    import joblib

    # Slurm does not bind a job to its CPUs on every cluster.
    granted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE")
    return min(joblib.cpu_count(), int(granted or sys.maxsize))


def serve(cpus: int | None, with_gpus: bool) -> None:
    """The embedded Ray's process. It prints one line of JSON: the address or an error."""
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what Ray prints is no report
    is_short = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_SOCKET_FOLDER
    sockets = Path(tempfile.mkdtemp(prefix="glyphtune-", dir=None if is_short else "/tmp"))
    ending = threading.Thread(target=_end_with_driver, args=[sockets])
    ending.start()
    signal.signal(signal.SIGTERM, lambda *_: _end(sockets))
    try:
        from search.workers.internals import start_bare_head

        report = {
            "address": start_bare_head(cpus or usable_cpus(), None if with_gpus else 0, sockets)
        }
    except Exception as error:  # Ray has no common type for these
        report = {"error": str(error).partition("\n")[0]}
    print(json.dumps(report), file=reports, flush=True)
    ending.join()


def _end_with_driver(sockets: Path) -> None:
    os.read(sys.stdin.fileno(), 1)
    _end(sockets)


def _end(sockets: Path) -> None:
    """Ray's own way to end takes over a second, and it holds nothing that is worth saving."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    shutil.rmtree(sockets, ignore_errors=True)
    os._exit(0)
