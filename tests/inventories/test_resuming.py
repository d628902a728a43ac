"""Streamed output, and runs that are stopped and repeated."""

import json
import re
import resource
import shutil
import signal
import sqlite3
import tracemalloc
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from enerprop.api import versions
from enerprop.api.partial_runs import PartialRun
from enerprop.parallel import chunks
from enerprop.tables import blocks, writing

PREDICT = ("predict", "in.csv", "--properties", "formula", "-o", "out.csv")
STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
FIXTURE = Path(__file__).with_name("format_1.csv.partial")


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.fixture
def stop_early(command, monkeypatch):
    """Run a command, and press Ctrl-C once two chunks are saved."""

    def stop(*arguments):
        save = PartialRun.save

        def interrupted(self, *chunk):
            save(self, *chunk)
            if self.rows_done >= 128:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(PartialRun, "save", interrupted)
            status, messages = command(*arguments, "--jobs", 1)
        assert status == 130 and "the same command resumes" in messages

    return stop


@pytest.mark.parametrize("suffix", writing.WRITERS)
def test_the_bytes_are_the_same_for_any_jobs_and_chunks(command, monkeypatch, suffix):
    # The late rows settle the decimal mark, the type of a column, and which columns there are.
    rows = [[row, "CCO", "1,234", None, row] for row in range(7)] + [[None, None, "0,5", "late", "text"]]
    pd.DataFrame(rows, columns=["id", "smiles", "dsc_energy_j_g", "", "mixed"]).to_excel(
        "in.xlsx", index=False
    )
    pd.DataFrame({"smiles": ["CN"] * 3, "id": [1, 2, 3], "other": [0.5, None, 2]}).to_parquet("in.parquet")
    monkeypatch.setattr(blocks, "_BLOCK_ROWS", 4)
    monkeypatch.setattr(writing, "_ROW_GROUP_ROWS", 5)
    found = set()
    for jobs, size in ((1, 512), (2, 3), (2, 1)):
        monkeypatch.setattr(chunks, "CHUNK_ROWS", size)
        call = ("in.xlsx", "in.parquet", "--properties", "formula", "-j", jobs, "-o", f"out{suffix}")
        status, messages = command("predict", *call)
        assert status == 0 and "10 ok, 1 error" in messages
        found.add(Path(f"out{suffix}").read_bytes())
    assert len(found) == 1
    assert files() == ["in.parquet", "in.xlsx", f"out{suffix}"]


def test_memory_does_not_grow_with_the_rows(command, monkeypatch):
    monkeypatch.setattr(blocks, "_IN_MEMORY_BYTES", 2**16)
    monkeypatch.setattr(blocks, "_BLOCK_ROWS", 32)
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 64)
    monkeypatch.setattr("enerprop.tables.files.MAX_LINE_CHARACTERS", 2**16)
    monkeypatch.setattr("enerprop.tables.files.READ_BYTES", 2**16)
    monkeypatch.setattr(chunks, "_LEAD", 0)
    Path("in.csv").write_text("smiles,note\n" + f",{'x' * 8000}\n" * 2000)
    tracemalloc.start()
    try:
        assert command(*PREDICT, "--jobs", 1)[0] == 0
        assert tracemalloc.get_traced_memory()[1] < Path("in.csv").stat().st_size / 3
    finally:
        tracemalloc.stop()
    assert Path("out.csv").stat().st_size > Path("in.csv").stat().st_size


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes(command, launch_command, wait_until, alcohols, stop):
    smiles = alcohols(300)
    assert command(*PREDICT[:-1], "whole.csv")[0] == 0
    Path("out.csv").write_text("earlier")
    first = launch_command(*PREDICT, "-j", 1, faults={"HANG_ON": smiles[200], "NOTE_IN": "first.txt"})
    # The fourth chunk is sent only once the first two are saved.
    wait_until(lambda: Path("first.txt").exists() and smiles[200] in Path("first.txt").read_text().split())

    status, messages = command(*PREDICT)
    assert status == 2 and "another run is writing out.csv" in messages

    first.send_signal(stop)
    assert first.wait() == (130 if stop == signal.SIGINT else -9)
    assert Path("out.csv").read_text() == "earlier"
    second = launch_command(*PREDICT, faults={"NOTE_IN": "second.txt"})
    done = int(re.search("resuming: (128|192) of 300 rows", second.communicate()[1])[1])
    assert sorted(Path("second.txt").read_text().split()) == sorted(smiles[done:])
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert files() == ["first.txt", "in.csv", "out.csv", "second.txt", "whole.csv"]


@pytest.mark.parametrize("filler", [0, 2000], ids=["in the saved chunks", "in the output"])
def test_a_full_disk_loses_nothing(command, filler):
    Path("in.csv").write_text("smiles,note\n" + f"CCO,{'x' * filler}\n" * 500)
    assert command(*PREDICT[:-1], "whole.csv")[0] == 0
    Path("out.csv").write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000 if filler else 50_000, limits[1]))
    try:
        status, messages = command(*PREDICT)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2 and "cannot write" in messages
    assert Path("out.csv").read_text() == "earlier"
    status, messages = command(*PREDICT)
    assert status == 0 and "resuming" in messages
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()


@pytest.mark.parametrize("change", ["input", "options", "reference data", "shipped models", "enerprop code"])
def test_it_never_resumes_after_a_change(command, stop_early, alcohols, monkeypatch, tmp_path, change):
    package = tmp_path / "package"
    (package / "weights").mkdir(parents=True)
    monkeypatch.setattr(versions, "_PACKAGE", package)
    monkeypatch.setattr(versions, "_installed", versions._installed.__wrapped__)
    monkeypatch.setenv("ENERPROP_DATA", str(tmp_path / "data"))
    alcohols(300)
    stop_early(*PREDICT)
    if change == "input":
        Path("in.csv").write_text(Path("in.csv").read_text().replace("0000,CO", "0000,CN"))
    added = {
        "reference data": tmp_path / "data/mathieu2020/Mathieu_2020.csv",
        "shipped models": package / "weights/new.zip",
        "enerprop code": package / "new.py",
    }
    if change in added:
        added[change].parent.mkdir(parents=True, exist_ok=True)
        added[change].write_text("new")
    status, messages = command(*PREDICT, *(["--scale-g", "5"] if change == "options" else []))
    assert status == 0 and f"differs in its {change}\n" in messages and "resuming" not in messages
    assert pd.read_csv("out.csv")["formula"][0] == ("CH5N" if change == "input" else "CH4O")


def test_it_never_resumes_with_another_model_of_the_same_name(command, stop_early):
    Path("in.csv").write_text("smiles\n" + "CCO\n" * 200)
    call = (*PREDICT, "--model", "own.model")
    shutil.copy(STORED / "coral.model", "own.model")
    stop_early(*call)
    shutil.copy(STORED / "qspr_mlr.model", "own.model")
    assert "differs in its --model\n" in command(*call)[1]
    assert len(pd.read_csv("out.csv").drop_duplicates()) == 1


@pytest.mark.parametrize("damage", ["chunk", "file", "newer format"])
def test_a_partial_run_that_cannot_be_trusted_is_worked_out_again(command, stop_early, damage):
    call = ("bonds", "in.csv", "-o", "out.parquet")
    Path("in.csv").write_text("smiles\n" + "CO\nInChI=?\n" * 70)
    assert command(*call[:-1], "whole.parquet")[0] == 0
    stop_early(*call)
    path = Path("out.parquet.partial/rows.sqlite")
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("UPDATE chunks SET arrow = substr(arrow, 2) WHERE first_row = 64")
        database.execute(f"PRAGMA user_version = {1 + (damage == 'newer format')}")
    if damage == "file":
        path.write_bytes(b"rubbish" * 999)
    status, messages = command(*call)
    assert status == 0 and ("resuming" if damage == "chunk" else "starting again") in messages
    assert Path("out.parquet").read_bytes() == Path("whole.parquet").read_bytes()


def test_a_partial_run_of_format_1_still_opens(command, alcohols, monkeypatch):
    """Never make the fixture again: it stands for what users have on their disks."""
    smiles = alcohols(200)
    shutil.copytree(FIXTURE, "out.csv.partial")
    with closing(PartialRun(Path("out.csv.partial"))) as saved:
        identity = {name: json.loads(text) for name, text in saved.identity.items()}
        assert saved.rows_done == 128
        assert saved.load(64, 64)["formula"].tolist()[:2] == ["C8H18O", "C9H20O"]
    # Only the release that made it would resume it, so this one has to pose as that.
    resume = PartialRun.continue_as
    monkeypatch.setattr(PartialRun, "continue_as", lambda self, _: resume(self, identity))
    assert "resuming: 128 of 200" in command(*PREDICT)[1]
    assert pd.read_csv("out.csv")["smiles"].tolist() == smiles
    assert pd.read_csv("out.csv")["formula"].notna().all()
