"""The one way that `predict`, `bonds` and `descriptors` go through their rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pandas as pd

from enerprop.api.versions import versions
from enerprop.parallel.chunks import Progress, Runner, Task, batched, finished
from enerprop.parallel.cluster import Cluster, Versions
from enerprop.parallel.pool import Pool
from enerprop.tables.blocks import Table, pieces
from enerprop.tables.inputs import Source, beside, kept_names

if TYPE_CHECKING:
    from enerprop.api.partial_runs import PartialRun

Row = TypeVar("Row")

# A file this large has rows for one more worker, and takes long enough to read for it to load the models.
_FILE_BYTES_A_WORKER = 2**17


@dataclass(frozen=True)
class Plan(Generic[Row]):
    """A task gives one or more lines for each row of a chunk, indexed by the row's position in it."""

    task: Task[Row, pd.DataFrame]
    table: Source | Table  # the user's columns
    rows: Callable[[], Iterable[Row]]
    identity: Mapping[str, object]  # all else that the user chose and that changes the results
    uses_references: bool = False

    @property
    def versions(self) -> Versions:
        return partial(versions, self.task.is_slow, self.uses_references)


class Run:
    """A plan whose input is read and whose workers are ready."""

    def __init__(self, plan: Plan[Any], runner: Runner[Any, pd.DataFrame], progress: Progress | None) -> None:
        self.plan, self._runner, self._progress = plan, runner, progress
        if isinstance(plan.table, Source):
            runner.expect(plan.table.file_bytes // _FILE_BYTES_A_WORKER, warm_up=True)
        self.rows = len(plan.table)
        self._chunk_rows = runner.chunk_rows(self.rows)
        self._starts = range(0, max(self.rows, 1), self._chunk_rows)
        runner.expect(self.chunks)

    @property
    def chunks(self) -> int:
        return len(self._starts)

    def results(self, saved: "PartialRun | None" = None) -> Iterator[pd.DataFrame]:
        """Each chunk's lines, indexed by position in the chunk. Those in `saved` are not worked out again."""
        done = 0

        def size(number: int) -> int:
            return min(self._chunk_rows, self.rows - self._starts[number])

        def futures() -> Iterator[Future[list[pd.DataFrame]]]:
            for start, rows in zip(self._starts, batched(self.plan.rows(), self._chunk_rows), strict=True):
                known = saved.load(start, len(rows)) if saved else None
                yield self._runner.submit(rows) if known is None else finished([known])

        def arrived(number: int, parts: list[pd.DataFrame]) -> None:
            nonlocal done
            if saved:
                saved.save(self._starts[number], size(number), _in_sequence(parts))
            done += size(number)
            if self._progress:
                self._progress(done, self.rows)

        return map(_in_sequence, self._runner.in_order(futures(), arrived))

    def frames(self, saved: "PartialRun | None" = None) -> Iterator[pd.DataFrame]:
        """Each chunk's lines after the user's columns, indexed by position in the input."""
        own_columns, names = pieces(self.plan.table.blocks(), self._chunk_rows), None
        for start, own, lines in zip(self._starts, own_columns, self.results(saved), strict=True):
            names = names or kept_names(own.columns, lines.columns)
            yield beside(_repeated(own, lines), lines, names).set_axis(lines.index + start)


def _in_sequence(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """One frame, in which each part's positions follow on from the last part's."""
    if len(parts) == 1:
        return parts[0]
    shifted: list[pd.DataFrame] = []
    for part in parts:
        shifted.append(part.set_axis(part.index + (shifted[-1].index[-1] + 1 if shifted else 0)))
    return pd.concat(shifted)


def _repeated(own: pd.DataFrame, lines: pd.DataFrame) -> pd.DataFrame:
    return own if len(own) == len(lines) else own.iloc[lines.index]


@contextmanager
def started(
    plan: Plan[Any],
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
    in_process: bool = False,
) -> Iterator[Run]:
    """Start the workers and read the input. The workers end with the block."""
    workers = Cluster(scheduler, plan.versions) if scheduler else None if in_process else Pool(jobs)
    with Runner(plan.task, workers) as runner:
        yield Run(plan, runner, progress)


def whole_table(
    plan: Plan[Any], jobs: int | None, scheduler: str | None, progress: Progress | None
) -> pd.DataFrame:
    """All the results in memory, after the user's columns and with their index."""
    with started(plan, jobs, scheduler, progress, in_process=jobs == 1) as run:
        lines = _in_sequence(list(run.results()))
    return beside(_repeated(plan.table.whole(), lines), lines)
