"""Submissions being assessed, and their results, which are kept in memory only."""

import secrets
import threading
from typing import Literal

import pandas as pd
from fastapi import HTTPException

from enerprop.errors import InputError
from enerprop.parallel.chunks import batched, sparing
from enerprop.parallel.worker import WorkerError
from enerprop.report.results import Compound, Results
from enerprop.web import limits
from enerprop.web.submissions import Submission, read_submission
from enerprop.web.tasks import Heading, page_html
from enerprop.web.workers import Workers

State = Literal["running", "done", "failed"]

# Small enough that other requests, and the progress bar, never wait long.
_CHUNK_ROWS = 128
_MOST_TEXT_KEPT = 20_000


class Job:
    """One submission, read and ready to be assessed."""

    def __init__(self, workers: Workers, submission: Submission) -> None:
        self._workers = workers
        self._inventory = workers.run(read_submission, submission)
        self._results: Results | None = None
        self._summary_html = ""
        self.heading = Heading(
            secrets.token_urlsafe(16),
            len(self._inventory.rows),
            submission.text if len(submission.text) <= _MOST_TEXT_KEPT else "",
            self._inventory.provenance,
            submission.measurements,
        )
        self.done, self.error = 0, ""
        self.ended = threading.Event()

    def assess(self) -> Results:
        """Work through the rows, stopping early if the job is ended."""
        task, frames = self._inventory.task, []
        for rows in batched(self._inventory.rows, 1 if task.is_slow else _CHUNK_ROWS):
            if self.ended.is_set():
                raise WorkerError("the job was stopped")
            frames += sparing(lambda part: self._workers.run(task.work, part), rows, task.spoil)
            self.done += len(rows)
        return Results(self._inventory, pd.concat(frames))

    def run(self) -> None:
        """Assess, and keep the results or the reason why there are none."""
        try:
            self._results = self.assess()
        except (InputError, InterruptedError, WorkerError) as error:
            self.error = f"the job failed within {_CHUNK_ROWS} rows of row {self.done + 1:,}: {error}"
        finally:
            self.ended.set()

    @property
    def state(self) -> State:
        return "running" if not self.ended.is_set() else "done" if self._results else "failed"

    @property
    def results(self) -> Results:
        if self._results is None:
            raise HTTPException(409, self.error or f"the job has no results; its state is {self.state}")
        return self._results

    def summary_html(self) -> str:
        """Kept, since a long table takes seconds to write and users keep coming back to it."""
        if not self._summary_html:
            compounds = self.results.compounds
            self._summary_html = self._workers.run(
                page_html, "web/results.html", self.heading, compounds=compounds
            )
        return self._summary_html

    def compound(self, number: int) -> Compound:
        """By its row's number, from 1."""
        if not 1 <= number <= self.heading.rows:
            raise HTTPException(404, f"there is no row {number}")
        return self.results.compounds[number - 1]


class Jobs:
    """Each is found by an id that cannot be guessed."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}  # the one used last comes last
        self._lock = threading.Lock()

    def start(self, job: Job) -> None:
        with self._lock:
            ended = [key for key, each in self._jobs.items() if each.ended.is_set()]
            if len(self._jobs) - len(ended) >= limits.RUNNING_JOBS:
                raise HTTPException(
                    429, f"{limits.RUNNING_JOBS} jobs are running; try again when one is done"
                )
            self._jobs[job.heading.id] = job
            rows = sum(each.heading.rows for each in self._jobs.values())
            while ended and (rows > limits.KEPT_ROWS or len(self._jobs) > limits.KEPT_JOBS):
                rows -= self._jobs.pop(ended.pop(0)).heading.rows
        threading.Thread(target=job.run, daemon=True).start()

    def find(self, key: str) -> Job:
        with self._lock:
            if key not in self._jobs:
                raise HTTPException(404, "these results are no longer in memory; send the input again")
            job = self._jobs[key] = self._jobs.pop(key)
        return job

    def forget(self, key: str) -> None:
        """Stop the job if it is running."""
        with self._lock:
            if job := self._jobs.pop(key, None):
                job.ended.set()

    def close(self) -> None:
        for key in list(self._jobs):
            self.forget(key)
