"""The installed program, started as users start it: in an empty folder, with no network and no fetched data.

The tests of missing extras run only where those are missing, as in `.ci/wheel`.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

STORED = Path(__file__).parent / "stored" / "0.1.0"
# Python runs this at its start. It ends the process, so that no `except` can hide the attempt.
NO_NETWORK = """
import os, sys

def refuse(event, args):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("tried to use the network", file=sys.stderr)
        os._exit(99)

sys.addaudithook(refuse)
"""


@pytest.fixture
def enerprop(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)
    program = shutil.which("enerprop", path=sysconfig.get_path("scripts"))
    settings = {"PYTHONPATH": str(tmp_path), "ENERPROP_DATA": "", "ENERPROP_CACHE": str(tmp_path / "cache")}

    def run(*arguments, status=0, **more):
        done = subprocess.run(
            [program, *arguments],
            cwd=tmp_path,
            env=os.environ | settings | more,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stderr
        return done

    return run


def test_predict_bonds_and_report_work_offline(enerprop, tmp_path):
    found = pd.read_csv(StringIO(enerprop("predict", "--strict", "picric acid", "64-17-5").stdout))
    assert found.hazard.tolist() == ["high", "no_alert"]
    assert found.crystal_density_g_cm3[0] == pytest.approx(1.76, abs=0.08)

    enerprop("bonds", "--strict", "nitromethane", "-o", "bonds.xlsx")
    assert pd.read_excel(tmp_path / "bonds.xlsx", engine="calamine").bond[0] == "C-NO2"

    enerprop("report", "--strict", "picric acid", "-o", "report.html")
    assert "Treat as potentially explosive" in (tmp_path / "report.html").read_text("utf-8")


def test_predict_loads_no_slow_library_even_with_a_users_model(enerprop):
    log = enerprop("predict", "CCCO", "--model", STORED / "qraspr.model", PYTHONPROFILEIMPORTTIME="1").stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "rdkit" in loaded
    assert not loaded & {"dask", "lightgbm", "matplotlib", "numba", "scipy.stats", "sklearn", "torch"}


@pytest.mark.parametrize(
    ("extra", "module", "call"),
    [
        ("web", "fastapi", ["serve", "--port", "0"]),
        ("quantum", "tblite", ["predict", "CCCCO", "--level", "xtb"]),
        ("quantum", "tblite", ["descriptors", "CCCCO", "--level", "xtb"]),
        ("quantum", "cclib", ["descriptors", "job.out"]),
        ("cluster", "distributed", ["predict", "CCCCO", "--scheduler", "tcp://127.0.0.1:0"]),
        ("dft", "pyscf", ["descriptors", "CCCCO", "--level", "dft"]),
        (
            "train",
            "torch",
            ["train", STORED / "reactions.csv", "--target", "y", "--method", "bondnet", "-o", "m"],
        ),
    ],
)
def test_a_missing_extra_names_the_command_that_installs_it(enerprop, tmp_path, extra, module, call):
    if find_spec(module):
        pytest.skip(f"{module} is installed")
    (tmp_path / "job.out").write_text("O   R   C   A\nORCA TERMINATED NORMALLY\n")
    message = enerprop(*call, status=2).stderr
    assert sys.prefix in message and f'-m pip install "enerprop[{extra}]"' in message
