"""The time and memory that a process and its descendants take."""

import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from os import times
from pathlib import Path

import psutil

_SAMPLE_S = 0.1


@dataclass(frozen=True)
class Timing:
    wall_s: float
    cpu_s: float
    peak_mb: float  # of all the processes together
    other_cores: float  # what the rest of the machine used meanwhile
    when: str


def median_timing(timings: Iterable[Timing]) -> Timing:
    """The run of middling wall time."""
    ordered = sorted(timings, key=lambda timing: timing.wall_s)
    return ordered[len(ordered) // 2]


class _Family:
    """A process and its descendants, as last seen."""

    def __init__(self, process: psutil.Process) -> None:
        self._process = process
        self._cpu_s: dict[int, float] = {}
        self.peak_bytes = 0

    def look(self) -> None:
        with suppress(psutil.Error):  # one of them has just ended
            members = [self._process, *self._process.children(recursive=True)]
            self._cpu_s = self._cpu_s | {each.pid: sum(each.cpu_times()[:2]) for each in members}
            self.peak_bytes = max(self.peak_bytes, sum(each.memory_info().rss for each in members))

    def watch(self, finished: threading.Event) -> None:
        while not finished.wait(_SAMPLE_S):
            self.look()

    def cpu_s(self) -> float:
        self.look()
        return sum(self._cpu_s.values())


def _machine_cpu_s() -> float:
    spent = psutil.cpu_times()
    return spent.user + spent.nice + spent.system - time.process_time()


def timed(process: psutil.Process, work: Callable[[], object]) -> Timing:
    """Watch `process` while `work` runs."""
    family, finished = _Family(process), threading.Event()
    clocks = (family.cpu_s, lambda: sum(times()[2:4]), _machine_cpu_s)
    before, start_s = [clock() for clock in clocks], time.perf_counter()
    threading.Thread(target=family.watch, args=[finished], daemon=True).start()
    try:
        work()
    finally:
        finished.set()
    wall = time.perf_counter() - start_s
    seen, reaped, machine = (clock() - start for clock, start in zip(clocks, before, strict=True))
    # The system's own count is exact, but misses a descendant that nobody waited for.
    own = max(seen, reaped)
    when = f"{datetime.now(UTC):%Y-%m-%d %H:%M}"
    return Timing(wall, own, family.peak_bytes / 1e6, max(machine - own, 0) / wall, when)


def time_command(command: Sequence[object], folder: Path, environment: dict[str, str]) -> Timing:
    """A whole process, from its start."""
    words = list(map(str, command))
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with subprocess.Popen(words, cwd=folder, env=environment, stdout=log, stderr=log) as process:
            timing = timed(psutil.Process(process.pid), process.wait)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"failed: {' '.join(words)}\n{log.read()[-2000:]}")
    return timing
