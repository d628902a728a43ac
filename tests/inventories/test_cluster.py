"""A real Dask scheduler and its workers, on loopback."""

import json
import socket
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

# Importing Dask here would leave threads, after which no other test's workers could be forked.
pytestmark = pytest.mark.skipif(not find_spec("distributed"), reason="needs the extra 'cluster'")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture
def scheduler(launch, wait_until):
    options = ("--host", "127.0.0.1", "--port", 0, "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    process = launch(
        "-m", "distributed.cli.dask_scheduler", *options, "--scheduler-file", "dask.json", **QUIET
    )
    wait_until(lambda: Path("dask.json").exists() and Path("dask.json").read_text().endswith("}"))
    process.address = json.loads(Path("dask.json").read_text())["address"]
    return process


@pytest.fixture
def add_worker(launch, scheduler):
    def add(**faults):
        options = ("--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", "--local-directory", "dask")
        options += ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        return launch(
            "-m", "distributed.cli.dask_worker", scheduler.address, *options, faults=faults, **QUIET
        )

    return add


@pytest.mark.parametrize("level", ["graph", "xtb"])
def test_no_row_is_lost_or_doubled_when_a_worker_is_killed(
    command, launch_command, scheduler, add_worker, alcohols, wait_until, level
):
    if level == "xtb":
        pytest.importorskip("tblite")
    smiles = alcohols(200 if level == "graph" else 3)
    call = ("descriptors", "in.csv", "--level", "xtb")
    if level == "graph":
        call = ("predict", "in.csv", "--properties", "crystal_density_g_cm3")
    # The first worker is in the middle of a chunk when it dies.
    stuck = smiles[len(smiles) // 2]
    doomed = add_worker(HANG_ON=stuck, NOTE_IN="doomed.txt")
    run = launch_command(*call, "-o", "out.csv", "--scheduler", scheduler.address)
    wait_until(lambda: Path("doomed.txt").exists() and stuck in Path("doomed.txt").read_text().split())
    add_worker()
    orphans = doomed.children(recursive=True)
    doomed.kill()
    assert run.wait(120) == 0, run.stderr.read()
    assert orphans and not any(each.is_running() and each.status() != "zombie" for each in orphans)
    assert command(*call, "-o", "local.csv")[0] == 0
    assert Path("out.csv").read_bytes() == Path("local.csv").read_bytes()
    table = pd.read_csv("out.csv")
    assert table["smiles"].tolist() == smiles and "error" not in set(table["status"])


CLIENT = """
import sys, pytest, enerprop
from enerprop.api import versions

table = enerprop.predict(["C", "CCO"], properties="formula", scheduler=sys.argv[1])
assert table["status"].tolist() == ["ok", "error"]

versions._PACKAGE = versions.Path("another")
versions._installed.cache_clear()
pytest.MonkeyPatch().setenv("ENERPROP_DATA", "data")
with pytest.raises(enerprop.InputError, match="in its enerprop code, shipped models, reference data;"):
    enerprop.predict(["C"], scheduler=sys.argv[1])

enerprop.parallel.cluster._CONNECT_S = 2
with pytest.raises(enerprop.InputError, match="cannot reach a Dask scheduler"):
    enerprop.bonds("C", scheduler=sys.argv[2])
"""


def test_a_crash_costs_a_row_and_a_different_worker_is_refused(launch, scheduler, add_worker):
    add_worker(CRASH_ON="CCO")
    Path("data/mathieu2020").mkdir(parents=True)
    Path("data/mathieu2020/Mathieu_2020.csv").write_text("only on this computer")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        client = launch("-c", CLIENT, scheduler.address, f"127.0.0.1:{deaf.getsockname()[1]}")
        assert client.wait(120) == 0


def test_a_scheduler_that_goes_away_ends_the_run(launch, scheduler):
    program = "import enerprop.parallel.cluster as c, enerprop.cli.main as m; c._CONNECT_S = 5; m.main()"
    call = ("bonds", "C", "-o", "out.csv", "--scheduler", scheduler.address)
    run = launch("-c", program, *call, stderr=subprocess.PIPE, text=True)
    assert "no workers" in run.stderr.readline()
    scheduler.terminate()
    assert run.wait(120) == 2 and "lost the scheduler" in run.stderr.read()
