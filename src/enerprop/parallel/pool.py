"""Workers on this machine, each driven by a thread."""

import math
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from enerprop.errors import InputError
from enerprop.parallel import child, worker
from enerprop.parallel.worker import Worker

Result = TypeVar("Result")

_waiting: list[Worker] = []


def available_cores() -> int:
    """The cores that this process may use, as its affinity and its container's quota allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # there is no quota
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


def _load(module: str) -> None:
    import_module(module)


def start_early(module: str) -> None:
    """For a command, before it imports `module`: keep to one thread, and let a worker import it meanwhile."""
    os.environ.update(child.ONE_THREAD)
    if not worker.FORKS and not _waiting:
        _waiting.append(Worker())
        _waiting[0].send(_load, module)


class Pool:
    """Up to `jobs` workers, or one a core. Close it to end them, even in the middle of a call."""

    def __init__(self, jobs: int | None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be at least 1, not {jobs}")
        self.size = jobs or available_cores()
        self._workers: list[Worker] = []
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        self._threads: ThreadPoolExecutor | None = None

    def grow(self, wanted: int) -> list[Worker]:
        """Start workers until there are `wanted`, and give the new ones. Call it before `submit`."""
        count = min(wanted, self.size) - len(self._workers)
        added = [_waiting.pop() if _waiting else Worker() for _ in range(count)]
        for each in added:
            self._workers.append(each)
            each.start()
            self._idle.put(each)
        return added

    def submit(self, action: Callable[..., Result], *arguments: object) -> Future[Result]:
        """Call `action(worker, *arguments)` on a thread, once a worker is free."""
        self._threads = self._threads or ThreadPoolExecutor(len(self._workers))
        return self._threads.submit(self._with_worker, action, *arguments)

    def _with_worker(self, action: Callable[..., Result], *arguments: object) -> Result:
        free = self._idle.get()
        try:
            return action(free, *arguments)
        finally:
            self._idle.put(free)

    def close(self) -> None:
        for each in self._workers:
            each.interrupt()
        if self._threads:
            self._threads.shutdown(cancel_futures=True)
        for each in self._workers:
            each.stop()
