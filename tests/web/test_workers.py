import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from fastapi import HTTPException

from enerprop.errors import InputError, import_extra
from enerprop.parallel.worker import WorkerError
from enerprop.report.inventory import Choices
from enerprop.web import limits
from enerprop.web.jobs import Job, Jobs
from enerprop.web.submissions import Submission, read_submission
from enerprop.web.workers import Workers


def test_a_task_that_fails_or_crashes_costs_only_itself():
    with closing(Workers(bool)) as workers, ThreadPoolExecutor() as threads:
        workers.wait_until_prepared()
        bystander = threads.submit(workers.run, time.sleep, 1)
        with pytest.raises(WorkerError, match="crashed"):
            workers.run(os._exit, 1)
        with pytest.raises(WorkerError, match="ValueError"):
            workers.run(int, "x")
        with pytest.raises(InputError, match="'web' extra"):
            workers.run(import_extra, "no_such_module", "web")
        assert bystander.result() is None
        assert workers.run(abs, -2) == 2


def test_a_worker_that_died_while_idle_costs_nothing():
    with closing(Workers(bool)) as workers:
        os.kill(workers.run(os.getpid), signal.SIGTERM)
        time.sleep(0.2)
        assert [workers.run(abs, -2) for _ in range(2)] == [2, 2]


def test_a_structure_that_crashes_its_worker_costs_its_own_row(monkeypatch):
    monkeypatch.delenv("ENERPROP_DATA", raising=False)

    def run(task, argument):
        if task is not read_submission and any("CCN" in repr(row[0]) for row in argument):
            raise WorkerError("it crashed")
        return task(argument)

    rows = Job(SimpleNamespace(run=run), Submission(Choices(), ["CCO", "CCN", "CCON=O"])).assess().table()
    assert rows.status.eq("error").tolist() == [False, True, False]
    assert rows.hazard[1] == "not_assessed" and "it crashed" in rows.message[1]


def test_a_task_that_hangs_is_stopped():
    with closing(Workers(bool, time_limit_s=0.1)) as workers, pytest.raises(WorkerError, match="time limit"):
        workers.run(time.sleep, 600)


def job(key, rows, has_ended=True):
    ended = threading.Event()
    if has_ended:
        ended.set()
    return SimpleNamespace(heading=SimpleNamespace(id=key, rows=rows), ended=ended, run=bool)


def test_the_results_unused_for_longest_are_forgotten_but_never_a_running_job():
    jobs, third = Jobs(), limits.KEPT_ROWS // 3
    for each in (job("running", third, has_ended=False), job("read again", third), job("unused", third)):
        jobs.start(each)
    jobs.find("read again")
    jobs.start(job("new", 1))
    assert all(jobs.find(key) for key in ("running", "read again", "new"))
    with pytest.raises(HTTPException, match="no longer in memory"):
        jobs.find("unused")


def test_only_so_many_jobs_run_at_once():
    jobs = Jobs()
    for key in range(limits.RUNNING_JOBS):
        jobs.start(job(key, 1, has_ended=False))
    with pytest.raises(HTTPException, match="429"):
        jobs.start(job("late", 1))
    jobs.forget(0)
    jobs.start(job("late", 1))
