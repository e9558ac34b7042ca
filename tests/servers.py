"""Real Postgres and Ray for tests. Each is a process started here, and ended by its id."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path

import psutil
import psycopg
import pytest

BIN = Path(sys.executable).parent
SECOND = "127.0.0.3"  # the address of the node that joins `head`


def own_ports():
    """Below those that the system hands out, and apart from those of the other pytest workers."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
    ports = range(20_000 + worker, 32_000, workers)
    return islice(cycle(ports), secrets.randbelow(len(ports)), None)


PORTS = own_ports()


def free_port():
    """It stays free until its server has started, which can take seconds."""
    for port in PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_for(condition, seconds=90):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "gave up waiting"
        time.sleep(0.05)
    return found


def is_listening(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def processes_with(variable, value):
    """The live processes that inherited a value which only one test or fixture sets."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(variable) == value:
                found.append(process)
    return found


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def end_all(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(signal.SIGKILL)


class Postgres:
    password = f"Secret{secrets.token_hex(6)}"

    def __init__(self, binaries, folder):
        self.binaries, self.folder, self.port = binaries, folder, free_port()
        self.user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root
        (folder / "password").write_text(self.password)
        if self.user:
            shutil.chown(folder, self.user)
        login = ["-U", "tuner", "--pwfile=password", "-A", "scram-sha-256"]
        self._run("initdb", "-D", "data", "--no-sync", *login)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "start")

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def url(self, database):
        return f"postgresql://tuner:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        command = [self.binaries / program, *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)


def postgres_binaries():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).parent for path in found if path), None)


@contextmanager
def running_postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(postgres_binaries(), Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres(missing):
    if not postgres_binaries():
        missing("Postgres is not installed")
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def storage(request, tmp_path):
    """The URL of an empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'study.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def isolated(missing):
    """Ray cannot form a cluster of several nodes without also looking for an outside address."""
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    if up != {"lo"}:
        missing("needs a network namespace with nothing but loopback: see docs/architecture.md")


class Cluster:
    """A Ray cluster on loopback, which reports no usage and asks no metadata address."""

    def __init__(self, host="127.0.0.1"):
        self.home = Path(tempfile.mkdtemp())  # short, as Ray's sockets go in it
        (self.home / "ray_bootstrap_config.yaml").write_text("{}")
        self.host, self.port, self.dashboard_port = host, free_port(), free_port()
        self.address = f"{host}:{self.port}"
        self.started = []  # other processes to end with the cluster
        self.env = os.environ | {
            "HOME": str(self.home),
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "RAY_TMPDIR": str(self.home),
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            "RAY_USAGE_STATS_ENABLED": "0",
            "SPT_NOENV": "1",  # or a process that sets its title hides its environment
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0" if host == "127.0.0.1" else "1",
            # Notice a lost node in a second. A slow node still has 10 s for each answer.
            "RAY_health_check_period_ms": "200",
            "RAY_health_check_initial_delay_ms": "1000",
            "RAY_enable_metrics_collection": "0",
        }

    def __enter__(self):
        return self

    def __exit__(self, *error):
        end_all([*self.started, *processes_with("HOME", str(self.home))])
        shutil.rmtree(self.home, ignore_errors=True)

    def start_head(self, cpus, jobs=False):
        dashboard = [f"--include-dashboard={jobs}", f"--dashboard-port={self.dashboard_port}"]
        self._start(self.host, cpus, "--head", f"--port={self.port}", "--no-monitor", *dashboard)

    def add_node(self, host, cpus, **env):
        self._start(host, cpus, f"--address={self.address}", **env)

    def kill_node(self, host):
        end_all(processes_with("TEST_NODE", f"{self.port} {host}"))

    def live_nodes(self):
        """How many there are. Like the jobs, this needs a head that was started with `jobs`."""
        nodes = self._ask("GET", "v0/nodes")["data"]["result"]["result"]
        return sum(node["state"] == "ALIVE" for node in nodes)

    def submit_job(self, *arguments):
        """Gives its name at once. The command would follow its log for seconds after its end."""
        job, address = f"job{secrets.token_hex(4)}", f"http://127.0.0.1:{self.dashboard_port}"
        options = [f"--address={address}", "--no-wait", f"--submission-id={job}"]
        self.ray("job", "submit", *options, *arguments)
        return job

    def stop_job(self, job):
        """The request that `ray job stop` sends."""
        self._ask("POST", f"jobs/{job}/stop")

    def finish_job(self, job, status="SUCCEEDED"):
        """Gives its log."""
        wait_for(lambda: self._ask("GET", f"jobs/{job}")["end_time"], seconds=240)
        log = self._ask("GET", f"jobs/{job}/logs")["logs"]
        assert self._ask("GET", f"jobs/{job}")["status"] == status, log
        return log

    def ray(self, *arguments, cwd=None, **env):
        done = subprocess.run(
            [BIN / "ray", *map(str, arguments)],
            env=self.env | env,
            cwd=cwd or self.home,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=240,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    def _ask(self, method, path):
        with closing(HTTPConnection("127.0.0.1", self.dashboard_port)) as dashboard:
            token = {"Authorization": f"Bearer {self.env['RAY_AUTH_TOKEN']}"}
            dashboard.request(method, f"/api/{path}", headers=token)
            return json.load(dashboard.getresponse())

    def _start(self, host, cpus, *options, **env):
        ports = ("ray-client-server", "dashboard-agent-listen")
        self.ray(
            "start",
            f"--node-ip-address={host}",
            f"--num-cpus={cpus}",
            "--object-store-memory=200000000",
            "--include-log-monitor=false",
            "--min-worker-port=0",
            "--max-worker-port=0",
            *(f"--{name}-port={free_port()}" for name in ports),
            *options,
            TEST_NODE=f"{self.port} {host}",
            **env,
        )


@pytest.fixture(scope="session")
def cluster():
    """One node with two CPUs, started as users start one."""
    with Cluster() as running:
        running.start_head(cpus=2)
        yield running


@pytest.fixture(scope="module")
def head(isolated):
    """One node with one CPU, which takes jobs and which other nodes can join."""
    with Cluster("127.0.0.2") as cluster:
        cluster.start_head(cpus=1, jobs=True)
        yield cluster


@pytest.fixture
def second_node(head):
    """Call it to add the node."""
    yield lambda cpus=1: head.add_node(SECOND, cpus=cpus)
    head.kill_node(SECOND)
    wait_for(lambda: head.live_nodes() == 1)
