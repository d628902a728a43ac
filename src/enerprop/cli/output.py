"""What commands share around their work: opening the inputs, showing progress, delivering the table."""

import io
import logging
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import typer

from enerprop.api.batches import Plan, Run, started
from enerprop.api.partial_runs import partial_folder, partial_run
from enerprop.parallel.chunks import Progress
from enerprop.storage import output_path
from enerprop.tables.inputs import path_or_text
from enerprop.tables.writing import check_destination, table_writer, write_csv, write_table

log = logging.getLogger(__name__)

_LOG_EVERY_S = 60
_TERMINAL_ROWS = 10_000


def prepare(
    arguments: list[str],
    output: Path | None,
    other_inputs: Iterable[Path | None] = (),
    as_input: Callable[[str], Path | str] = path_or_text,
) -> list[Path | str]:
    """The arguments as paths and structures, once the output is known to be writable."""
    # A file's name may hold bytes that are not text. A structure may not.
    inputs = [
        item if isinstance(item, Path) else item.encode(errors="replace").decode()
        for item in map(as_input, arguments)
    ]
    if output:
        table_writer(output)
        check_destination(output, [*inputs, *other_inputs])
    return inputs


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A callback that draws a bar on standard error or, if that is no terminal, logs a line now and then."""
    if not sys.stderr.isatty():
        yield _logged_progress()
        return
    from rich import console, progress

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    # Without a thread of its own, so that workers can be forked.
    with progress.Progress(
        *columns,
        console=console.Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Working", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


def _logged_progress() -> Progress:
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _LOG_EVERY_S:
            last = time.monotonic()
            log.info("%s of %s rows done", f"{done:,}", f"{total:,}")

    return report


def deliver(
    plan: Plan[Any],
    output: Path | None,
    jobs: int | None,
    scheduler: str | None,
    show: Callable[[pd.DataFrame], None],
    strict: bool,
) -> None:
    """Run the plan into a file, down a pipe as CSV, or to `show` on a terminal; then sum up."""
    counts: Counter[str] = Counter()
    shown: list[pd.DataFrame] = []

    def counted(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for frame in frames:
            counts.update(frame["status"].tolist())
            yield frame

    with progress_bar() as progress, started(plan, jobs, scheduler, progress) as run:
        if output:
            _write(run, output, counted)
        elif sys.stdout.isatty():
            shown = [each for each in counted(run.frames()) if counts.total() - len(each) < _TERMINAL_ROWS]
        else:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")
            write_csv(counted(run.frames()), sys.stdout)
    if shown:
        show(pd.concat(shown))
    is_cut = 0 < sum(map(len, shown)) < counts.total()
    if output or is_cut or "error" in counts:
        tally = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
        where = f" written to {output}" if output else ", too many to show (use -o)" if is_cut else ""
        typer.echo(f"enerprop: {counts.total():,} row(s){where}{tally and ': '}{tally}", err=True)
    if strict and "error" in counts:
        raise typer.Exit(1)


def _write(
    run: Run, output: Path, counted: Callable[[Iterable[pd.DataFrame]], Iterable[pd.DataFrame]]
) -> None:
    writer, plan = table_writer(output, run.rows), run.plan
    # One chunk leaves nothing to resume, and a single molecule should not wait for the checksums.
    if run.chunks == 1 and not partial_folder(output).is_dir():
        write_table(pd.concat(counted(run.frames())), output)
        return
    identity = {"input": plan.table.digest, **plan.identity, **plan.versions()}
    with partial_run(output, identity, run.rows) as saved, output_path(output, saved.scratch) as scratch:
        writer(counted(run.frames(saved)), scratch)
