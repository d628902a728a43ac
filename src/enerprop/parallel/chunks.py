"""A task over many rows, chunk by chunk and in order. A row that fails costs only itself."""

import logging
import math
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, Generic, Self, TypeVar

from threadpoolctl import threadpool_limits

from enerprop.errors import InputError
from enerprop.parallel.child import described
from enerprop.parallel.cluster import Cluster
from enerprop.parallel.pool import Pool
from enerprop.parallel.worker import Worker, WorkerError

log = logging.getLogger(__name__)

Row = TypeVar("Row")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # rows done, rows in all

CHUNK_ROWS = 512
# Fewer rows are cut finer, so that every core gets some.
_LEAST_CHUNK_ROWS, _LEAST_CHUNKS = 64, 8
TIME_LIMIT_S = 60.0
# How many chunks may wait, finished, behind a slow one.
_LEAD, _LEAD_PER_WORKER = 128, 16


@dataclass(frozen=True)
class Task(Generic[Row, Result]):
    """What to do with each chunk. It must pickle."""

    work: Callable[[Sequence[Row]], Result]
    # Gives the row that stands in for one that failed, and says why. Without it, a failure ends the run.
    spoil: Callable[[Row, str], Row] | None = None
    # Working on these loads the models, which the time limit should not count.
    example: Sequence[Row] = ()
    is_slow: bool = False  # seconds or more a row, so each is a chunk of its own


def batched(rows: Iterable[Row], size: int) -> Iterator[list[Row]]:
    """Lists of `size` rows, and then the rest. No rows give one empty list."""
    rows = iter(rows)
    yield list(islice(rows, size))
    while chunk := list(islice(rows, size)):
        yield chunk


def sparing(
    work: Callable[[Sequence[Row]], Result],
    rows: Sequence[Row],
    spoil: Callable[[Row, str], Row] | None,
    failures: int = 0,
) -> list[Result]:
    """The result for the rows, or several results around each row that has failed twice and last alone."""
    try:
        return [work(rows)]
    except (InputError, InterruptedError):
        raise
    except Exception as error:
        if not (spoil and rows):
            raise
        log.debug("a chunk failed", exc_info=True)
        reason = str(error) if isinstance(error, WorkerError) else described(error)
    if failures and len(rows) == 1:
        return [work([spoil(rows[0], f"this structure could not be processed ({reason})")])]
    # Each failure may cost a time limit and a new process, so there are three at most.
    parts = batched(rows, 1 if failures else math.isqrt(len(rows)))
    return [result for part in parts for result in sparing(work, part, spoil, failures + 1)]


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Any:
    return pickle.loads(packed)


def _work(packed: bytes, rows: Sequence[Any] | None) -> Any:
    task = _unpacked(packed)
    return task.work(task.example if rows is None else rows)


def _guarded(
    worker: Worker,
    packed: bytes,
    rows: Sequence[Row],
    spoil: Callable[[Row, str], Row] | None,
    time_limit_s: float | None,
) -> list[Any]:
    def work(part: Sequence[Row]) -> Any:
        if not worker.is_running:
            worker.send(_work, packed, None)
        return worker.call(_work, packed, part, time_limit_s=time_limit_s)

    return sparing(work, rows, spoil)


class Runner(Generic[Row, Result]):
    """Runs one task on `workers`, which it closes, or else in this process."""

    def __init__(self, task: Task[Row, Result], workers: Pool | Cluster | None) -> None:
        self._task, self._workers, self._exits = task, workers, ExitStack()

    def __enter__(self) -> Self:
        if self._workers is None:
            self._exits.enter_context(threadpool_limits(1))
        else:
            self._exits.callback(self._workers.close)
        if isinstance(self._workers, Cluster):
            self._exits.enter_context(self._workers.explaining_failures())
        return self

    def __exit__(self, *failure: Any) -> None:
        self._exits.__exit__(*failure)

    @cached_property
    def _packed(self) -> bytes:
        return pickle.dumps(self._task)

    def chunk_rows(self, rows: int) -> int:
        """The number of workers has no say, so that it cannot change a result."""
        if self._task.is_slow and self._workers:
            return 1
        return min(CHUNK_ROWS, max(_LEAST_CHUNK_ROWS, math.ceil(rows / _LEAST_CHUNKS)))

    def expect(self, chunks: int, warm_up: bool = False) -> None:
        """Start enough workers. Call it before `submit`."""
        for worker in self._workers.grow(chunks) if isinstance(self._workers, Pool) else ():
            if warm_up:
                worker.send(_work, self._packed, None)

    def submit(self, rows: Sequence[Row]) -> Future[list[Result]]:
        """The results of one chunk: several, if a row failed."""
        task = self._task
        if self._workers is None:
            return finished(sparing(task.work, rows, task.spoil))
        return self._workers.submit(_guarded, self._packed, rows, task.spoil, task.spoil and TIME_LIMIT_S)

    def in_order(
        self, futures: Iterable[Future[list[Result]]], arrived: Callable[[int, list[Result]], None]
    ) -> Iterator[list[Result]]:
        """Each chunk's results. `futures` is drawn on as workers come free; `arrived` is told at once."""
        numbered = enumerate(futures)
        window: deque[Future[list[Result]]] = deque()
        running: dict[Future[list[Result]], int] = {}
        while True:
            size = self._workers.size if self._workers else 0
            room = min((2 * size or 1) - len(running), _LEAD + _LEAD_PER_WORKER * size - len(window))
            for number, future in islice(numbered, max(room, 0)):
                window.append(future)
                running[future] = number
            if not window:
                return
            # The timeout lets a cluster grow meanwhile, and Ctrl-C through on Windows.
            for future in sorted(wait(running, 1, FIRST_COMPLETED).done, key=running.__getitem__):
                arrived(running.pop(future), future.result())
            while window and window[0] not in running:
                yield window.popleft().result()


def finished(result: Result) -> Future[Result]:
    """A future that has its result."""
    future: Future[Result] = Future()
    future.set_result(result)
    return future


def in_chunks(
    work: Callable[[Sequence[Row]], Result], rows: Sequence[Row], jobs: int | None = 1
) -> Iterator[Result]:
    """The results of `work` on the rows, in order. `jobs=None` uses every core. A failure ends the run."""
    pool = Pool(jobs)
    with Runner(Task(work), pool if pool.size > 1 and len(rows) > _LEAST_CHUNK_ROWS else None) as runner:
        chunks = list(batched(rows, runner.chunk_rows(len(rows))))
        runner.expect(len(chunks))
        for results in runner.in_order(map(runner.submit, chunks), lambda *_: None):
            yield from results
