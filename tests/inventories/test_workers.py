"""Worker processes: order, faults that cost one row, thread counts, and none left behind."""

import os
import signal
from contextlib import closing
from pathlib import Path

import pandas as pd
import psutil
import pytest

import enerprop
from enerprop.errors import InputError
from enerprop.parallel import chunks, pool, worker
from enerprop.parallel.chunks import Runner, Task, batched, in_chunks
from enerprop.parallel.worker import Worker, WorkerError
from tests.inventories import tasks

ROWS = [f"row {number}" for number in range(300)]


def flat(results):
    return [row for result in results for row in result]


def spared(work, rows):
    with Runner(Task(work, tasks.spoil), pool.Pool(2)) as runner:
        runner.expect(len(parts := list(batched(rows, 64))))
        return flat(flat(runner.in_order(map(runner.submit, parts), lambda *_: None)))


@pytest.mark.parametrize("forks", [True, False])
@pytest.mark.parametrize(
    ("fault", "reason"),
    [("crash", "CRASHED (EXIT STATUS -11)"), ("hang", "TIME LIMIT"), ("raise", "KEYERROR")],
)
def test_a_fault_costs_its_own_row(monkeypatch, forks, fault, reason):
    monkeypatch.setattr(worker, "FORKS", forks and worker.FORKS)
    monkeypatch.setattr(chunks, "TIME_LIMIT_S", 0.4 if fault == "hang" else 60)
    before = set(psutil.Process().children())
    found = spared(tasks.upper, [*ROWS[:77], fault, *ROWS[77:]])
    assert reason in found.pop(77)
    assert found == tasks.upper(ROWS)
    assert set(psutil.Process().children()) <= before


def test_a_wrong_call_or_a_fault_that_no_row_can_take_ends_the_run():
    with pytest.raises(InputError, match="a wrong call"):
        spared(tasks.upper, [*ROWS, "refuse"])
    with pytest.raises(WorkerError, match="exit status 3"):
        flat(in_chunks(tasks.upper, [*ROWS, "exit"], 2))


def test_a_worker_logs_through_its_parent_and_prints_nothing(caplog, capfd):
    assert spared(tasks.upper, ["chatter"]) == ["CHATTER"]
    assert "from the worker" in caplog.text
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("forks", [True, False])
def test_a_worker_has_one_thread_for_each_library(monkeypatch, forks):
    from threadpoolctl import threadpool_limits

    monkeypatch.setattr(worker, "FORKS", forks and worker.FORKS)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    with threadpool_limits(2):
        assert set(spared(tasks.thread_counts, ["a"])) == {1}


def test_the_time_limit_waits_for_a_workers_own_worker():
    outer = Worker()
    outer.send(tasks.outer, "fine", None)
    assert outer.call(tasks.outer, "hang", 1.0, time_limit_s=0.6) == "stopped at the time limit of 1 s"
    outer.stop()


def test_where_there_is_no_fork_the_first_worker_starts_early(monkeypatch):
    monkeypatch.setattr(worker, "FORKS", False)
    monkeypatch.setattr("os.environ", dict(os.environ))
    pool.start_early("tests.inventories.tasks")
    early = set(psutil.Process().children())
    with closing(pool.Pool(1)) as workers:
        assert workers.grow(1)[0].call(tasks.upper, ["a"], time_limit_s=None) == ["A"]
        assert set(psutil.Process().children()) == early


@pytest.mark.parametrize("arguments", [("predict", "--properties", "formula"), ("bonds", "--jobs", "1")])
def test_a_native_crash_among_three_molecules_costs_one(launch_command, arguments):
    run = launch_command(*arguments, "C", "CCO", "CO", "-o", "out.csv", faults={"CRASH_ON": "CCO"})
    assert run.wait() == 0
    table = pd.read_csv("out.csv").drop_duplicates("input")
    assert table[["input", "status"]].to_numpy().tolist() == [["C", "ok"], ["CCO", "error"], ["CO", "ok"]]
    assert "crashed" in table["message"].iloc[1]


def test_a_hung_worker_dies_with_its_parent(launch_command, wait_until):
    faults = {"HANG_ON": "CCO", "NOTE_IN": "read.txt"}
    run = launch_command("descriptors", "CCO", "-o", "out.csv", faults=faults)
    wait_until(Path("read.txt").exists)
    workers = run.children()
    run.send_signal(signal.SIGKILL)
    wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in workers), 10)
    assert workers and list(Path().iterdir()) == [Path("read.txt")]


def test_python_calls_give_one_result_for_any_jobs_and_chunks(monkeypatch):
    smiles = [
        "CN(=O)=O",
        "nonsense(",
        "Cc1c(N(=O)=O)cc(N(=O)=O)cc1N(=O)=O",
        "[K+].[Br-]",
        "CC(=O)Nc1ccc(O)cc1",
    ]
    frame = pd.DataFrame({"smiles": smiles, "dsc_energy_j_g": ["1,234", "", "5,5", "x", ""]}, list("vwxyz"))
    whole = [enerprop.predict(frame), enerprop.bonds(frame)]
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)
    heard = []
    pd.testing.assert_frame_equal(
        enerprop.predict(frame, jobs=2, progress=lambda *a: heard.append(a)), whole[0]
    )
    pd.testing.assert_frame_equal(enerprop.bonds(frame, jobs=2), whole[1])
    assert len(heard) == 3 and heard[-1] == (5, 5)
    assert whole[0]["status"]["v"] != "error"
