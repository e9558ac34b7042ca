"""Timing whole processes, and printing Markdown tables."""

import statistics
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
# A child's peak memory starts at its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
try:
    subprocess.run(sys.argv[2:], check=True, stdout=subprocess.DEVNULL, timeout=float(sys.argv[1]))
finally:
    print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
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
    patience: float = 3600,
    env: Mapping[str, str] | None = None,
) -> Cost:
    """The median over runs. A run of over five seconds is not repeated."""
    runs = []
    for _ in range(repeats):
        measuring = [sys.executable, "-c", MEASURE, str(patience), *map(str, command)]
        done = subprocess.run(measuring, cwd=folder, env=env, capture_output=True, text=True)
        seconds, peak = map(float, done.stdout.split())
        runs.append((seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)))
        if "TimeoutExpired" in done.stderr:
            return Cost(*runs[-1], f"over {patience:.0f} s")
        if "MemoryError" in done.stderr:
            return Cost(*runs[-1], "out of memory")
        if done.returncode:
            raise RuntimeError(done.stderr)
        if seconds > 5:
            break
    return Cost(*map(statistics.median, zip(*runs, strict=True)))


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
