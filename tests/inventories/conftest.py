import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from enerprop.cli.main import main

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("ENERPROP_DATA", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _despite_idle_threads(monkeypatch):
    """Threads that other tests leave behind would make every worker start afresh, at a second each."""
    count, idle = threading.active_count, set(threading.enumerate()) - {threading.current_thread()}
    monkeypatch.setattr(threading, "active_count", lambda: count() - sum(each.is_alive() for each in idle))


@pytest.fixture
def command(monkeypatch, capsys, caplog):
    """Run the command line in this process. Gives its exit status and its messages."""

    def call(*arguments):
        caplog.clear()
        monkeypatch.setattr(sys, "argv", ["enerprop", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, caplog.text + capsys.readouterr().err

    return call


@pytest.fixture
def launch():
    """Start Python with some `faults`, or none. All that it starts is ended after the test."""
    started = []

    def start(*arguments, faults=None, **options):
        path = [str(HERE.parents[1]), *([str(HERE / "faults")] if faults else []), *sys.path]
        environment = os.environ | (faults or {}) | {"PYTHONPATH": os.pathsep.join(path)}
        started.append(psutil.Popen([sys.executable, *map(str, arguments)], env=environment, **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
        with process:
            pass


@pytest.fixture
def launch_command(launch):
    def start(*arguments, **options):
        program = "from enerprop.cli.main import main; main()"
        return launch("-c", program, *arguments, stderr=subprocess.PIPE, text=True, **options)

    return start


@pytest.fixture
def wait_until():
    def wait(condition, limit_s=120):
        deadline = time.monotonic() + limit_s
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    return wait


@pytest.fixture
def alcohols():
    """Write a table of different small molecules, and give them."""

    def write(count, name="in.csv"):
        smiles = [f"{'C' * (1 + row % 20)}O{'C' * (row // 20)}" for row in range(count)]
        Path(name).write_text(
            "id,smiles\n" + "".join(f"{row:04},{text}\n" for row, text in enumerate(smiles))
        )
        return smiles

    return write
