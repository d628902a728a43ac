"""The time and memory that a process and its descendants take."""

import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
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


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


@contextmanager
def _memory_samples(process: psutil.Process) -> Iterator[list[int]]:
    samples, finished = [0], threading.Event()

    def sample() -> None:
        while True:
            with suppress(psutil.Error):  # one of them has just ended
                samples.append(sum(each.memory_info().rss for each in family(process)))
            if finished.wait(_SAMPLE_S):
                return

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        finished.set()


def _machine_cpu_s() -> float:
    spent = psutil.cpu_times()
    return spent.user + spent.nice + spent.system - time.process_time()


def timed(process: psutil.Process, work: Callable[[], object], cpu_s: Callable[[], float]) -> Timing:
    """Watch `process` while `work` runs. `cpu_s` is the clock of its CPU time."""
    clocks = (time.perf_counter, cpu_s, _machine_cpu_s)
    before = [clock() for clock in clocks]
    with _memory_samples(process) as samples:
        work()
        wall, own, machine = (clock() - start for clock, start in zip(clocks, before, strict=True))
    when = f"{datetime.now(UTC):%Y-%m-%d %H:%M}"
    return Timing(wall, own, max(samples) / 1e6, max(machine - own, 0) / wall, when)


def time_command(command: Sequence[object], folder: Path, environment: dict[str, str]) -> Timing:
    """A whole process, from its start."""
    words = list(map(str, command))
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with subprocess.Popen(words, cwd=folder, env=environment, stdout=log, stderr=log) as process:
            timing = timed(psutil.Process(process.pid), process.wait, lambda: sum(times()[2:4]))
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"failed: {' '.join(words)}\n{log.read()[-2000:]}")
    return timing
