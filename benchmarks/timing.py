"""Timing whole processes, and printing Markdown tables."""

import statistics
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, TimeoutExpired
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent
# A child's peak memory starts at its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, signal, subprocess, sys, time
began = time.perf_counter()
child = subprocess.Popen(sys.argv[2:], stdout=subprocess.DEVNULL)
signal.signal(signal.SIGALRM, lambda *_: child.kill())
signal.alarm(int(sys.argv[1]))  # a timeout in `wait` would poll, and round up to 50 ms
code = child.wait()
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    problem: str = ""

    def __str__(self) -> str:
        return self.problem or f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"

    def beside(self, ours: "Cost") -> str:
        return self.problem or f"{self} ({self.seconds / ours.seconds:.1f}x)"


def cost(
    command: Sequence[object],
    folder: Path | str,
    repeats: int = 3,
    patience: int = 3600,
    env: Mapping[str, str] | None = None,
) -> Cost:
    """The median over runs. A run of over five seconds is not repeated."""
    runs = []
    for _ in range(repeats):
        measuring = [sys.executable, "-c", MEASURE, str(patience), *map(str, command)]
        process = psutil.Popen(measuring, cwd=folder, env=env, stdout=PIPE, stderr=PIPE, text=True)
        output, errors, sampled = _watch(process)
        seconds, peak = map(float, output.split())
        runs.append((seconds, max(sampled, peak * (1 if psutil.MACOS else 1024)) / 1e6))
        if seconds >= patience:
            return Cost(*runs[-1], f"over {patience} s")
        if "MemoryError" in errors:
            return Cost(*runs[-1], "out of memory")
        if process.returncode:
            raise RuntimeError(errors)
        if seconds > 5:
            break
    return Cost(*map(statistics.median, zip(*runs, strict=True)))


def _watch(process: psutil.Popen) -> tuple[str, str, int]:
    """Its output, and the most memory seen in a descendant: getrusage misses Ray's workers."""
    most = 0
    while True:
        with suppress(TimeoutExpired):
            return (*process.communicate(timeout=0.5), most)
        for child in process.children(recursive=True):
            with suppress(psutil.Error):
                most = max(most, child.memory_info().rss)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
