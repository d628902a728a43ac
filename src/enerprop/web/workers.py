"""Processes that do all the chemistry, so that a request which crashes or hangs one costs only itself."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import ParamSpec, TypeVar

from enerprop.parallel.pool import Pool
from enerprop.parallel.worker import Worker, WorkerError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# A job takes one at a time, so the other is free for short requests.
_WORKERS = 2
_TIME_LIMIT_S = 300


class Workers:
    """Tasks run in the order of their arrival. Each process calls `prepare` before its first."""

    def __init__(self, prepare: Callable[[], object], time_limit_s: float = _TIME_LIMIT_S) -> None:
        self._prepare, self._time_limit_s, self._pool = prepare, time_limit_s, Pool(_WORKERS)
        for worker in self._pool.grow(_WORKERS):
            worker.send(prepare)

    def run(
        self, task: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """The result of a task that pickles. Raises its `InputError`, or a `WorkerError`."""
        result: Result = self._pool.submit(self._call, partial(task, *args, **kwargs)).result()
        return result

    def _call(self, worker: Worker, task: Callable[[], Result]) -> Result:
        if worker.is_running:
            with suppress(WorkerError):  # a death while it was idle is not this task's fault
                worker.call(bool, time_limit_s=self._time_limit_s)
        if not worker.is_running:
            worker.send(self._prepare)
        return worker.call(task, time_limit_s=self._time_limit_s)

    def wait_until_prepared(self) -> None:
        """Call it before the first task."""
        for _ in range(_WORKERS):
            self.run(bool)

    def close(self) -> None:
        """End the processes, even in the middle of a task."""
        self._pool.close()
