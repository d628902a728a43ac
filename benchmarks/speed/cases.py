"""What is timed. A case is a job on so many molecules of one set."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd
from rdkit import Chem

from benchmarks.speed import web
from benchmarks.speed.timing import Timing, median_timing
from benchmarks.speed.workplace import ENERPROP, Workplace
from enerprop.descriptors.quantum import conformers
from enerprop.report.document import MAX_ROWS
from enerprop.web import limits

Measure = Callable[[Workplace, str, int], Timing]  # of so many molecules of a set
_PROGRAMS = Path(__file__).parent / "programs"
_REPEATS = 5  # of a process on one molecule


def _process(command: Callable[[Workplace, Path], list[object]], **conditions: bool) -> Measure:
    def measure(place: Workplace, molecules: str, count: int) -> Timing:
        words = command(place, place.table(molecules, count))
        return median_timing(place.run(words, **conditions) for _ in range(_REPEATS if count == 1 else 1))

    return measure


def _enerprop(arguments: str, **conditions: bool) -> Measure:
    """`{}` stands for the table."""
    words = shlex.split(arguments)
    return _process(lambda _, table: [ENERPROP, *(word.format(table) for word in words)], **conditions)


def _program(name: str, *arguments: str, peer: str = "", **conditions: bool) -> Measure:
    def command(place: Workplace, table: Path) -> list[object]:
        return [place.peer(peer) if peer else sys.executable, _PROGRAMS / f"{name}.py", table, *arguments]

    return _process(command, **conditions)


def _chemprop(place: Workplace, table: Path) -> list[object]:
    predict = [place.peer("chemprop", "chemprop"), "predict"]
    return [*predict, "-i", table, "--model-paths", place.chemprop_model(), "-o", "out.csv"]


def _xtb(place: Workplace, table: Path) -> list[object]:
    """The program is handed the conformers that enerprop has to search for."""
    starts = []
    for number, smiles in enumerate(pd.read_csv(table)["smiles"]):
        mol = Chem.AddHs(Chem.MolFromSmiles(smiles))
        mol.AddConformer(conformers.conformer_at(next(conformers.search(mol))))
        starts.append(table.with_suffix(f".{number}.xyz"))
        Chem.MolToXYZFile(mol, str(starts[-1]))
    loop = 'for start; do "$0" "$start" --ohess --norestart || exit; done'
    return ["sh", "-c", loop, place.peer("xtb", "xtb"), *starts]


def _train(options: str) -> Measure:
    return _enerprop(f"train {{}} --target value -o out.model {options}")


JOBS: dict[str, tuple[str, Measure]] = {
    "predict": ("`predict`, every column", _enerprop("predict {} -o out.csv")),
    "density": (
        "`predict`, density with interval and domain",
        _enerprop("predict {} --properties crystal_density_g_cm3 -o out.csv"),
    ),
    "xlsx": ("`predict`, every column, to .xlsx", _enerprop("predict {} -o out.xlsx")),
    "name": ("`predict` of a name, picric acid", _enerprop("predict 'picric acid'")),
    "first": ("`predict`, first run after installing", _enerprop("predict {}", first_use=True)),
    "bonds": ("`bonds`, with fragments", _enerprop("bonds {} -o out.csv")),
    "descriptors": ("`descriptors`, the QSPR set", _enerprop("descriptors {} -o out.csv")),
    "report": ("`report`", _enerprop("report {} -o out.html")),
    "firstreport": (
        "`report`, first run after installing",
        _enerprop("report {} -o out.html", first_use=True),
    ),
    "train": ("`train --method auto`", _train("--method auto")),
    "qraspr": ("`train --method qraspr`", _train("--method qraspr")),
    "coral": ("`train --method coral`, T 7, N 35", _train("--method coral --threshold 7 --epochs 35")),
    "raspr": ("RASPR descriptors", _program("read_across", "enerprop", one_thread=True)),
    "qc": ("`descriptors --level xtb`", _enerprop("descriptors {} --level xtb -j 1", one_thread=True)),
    "enthalpy": (
        "`predict --level xtb`, gas enthalpy",
        _enerprop("predict {} --level xtb --properties hf_gas_kj_mol -j 1", one_thread=True),
    ),
    "pypredict": ("`enerprop.predict`, `jobs=None`", _program("python_api", "predict")),
    "pybonds": ("`enerprop.bonds`, `jobs=None`", _program("python_api", "bonds")),
    "json": ("`/api/predict`", partial(web.time_requests, web.as_json)),
    "page": ("One compound's page", partial(web.time_requests, web.as_page)),
    "job": ("`/api/jobs`, and its CSV file", partial(web.time_requests, web.as_job)),
    "rdkit": ("RDKit, parsing only, one process", _program("parsing")),
    "chemprop": ("chemprop 2.3.1, one property, no interval", _process(_chemprop)),
    "phoenix": ("phoenix-chem 0.2.0, hazard classes", _program("phoenix_batch", peer="phoenix")),
    "alfabet": (
        "ALFABET 0.1.0, batched, with fragments",
        _program("alfabet_batches", peer="alfabet", one_thread=True),
    ),
    "rasar": ("`rasar` 0.1.1", _program("read_across", "rasar", peer="rasar", one_thread=True)),
    "xtb": ("xtb 6.7.1 `--ohess`, given the conformers", _process(_xtb, one_thread=True)),
}


@dataclass(frozen=True)
class Case:
    job: str
    count: int
    molecules: str

    @property
    def name(self) -> str:
        return f"{self.job}-{self.count}-{self.molecules}"

    @property
    def label(self) -> str:
        return JOBS[self.job][0]

    def measure(self, place: Workplace) -> Timing:
        return JOBS[self.job][1](place, self.molecules, self.count)


def _grid(jobs: str, *counts: int, sets: str = "small large") -> list[Case]:
    return [Case(*each) for each in product(jobs.split(), counts, sets.split())]


_SIZES = (1, 1000, 100_000)
SECTIONS = {
    "targets": [
        *_grid("density chemprop predict rdkit", 35_000, sets="large"),
        *_grid("density predict", 35_000, sets="respelled"),
        *_grid("predict chemprop", 1, sets="large"),
    ],
    "predict": [
        *_grid("first name predict", 1, sets="small"),
        *_grid("density", 1),
        *_grid("predict density", 1000, 100_000),
        *_grid("predict density", 1_000_000, sets="small"),
        *_grid("predict", 1000, sets="huge"),
        *_grid("xlsx chemprop phoenix", 1000, sets="large"),
    ],
    "bonds": [*_grid("bonds", *_SIZES), *_grid("alfabet", 1000, sets="large")],
    "report": [*_grid("firstreport", 1, sets="small"), *_grid("report", 1, 1000, MAX_ROWS)],
    "python": _grid("pypredict pybonds", *_SIZES),
    "web": [*_grid("json", 1, limits.ROWS_AT_ONCE), *_grid("page", 1), *_grid("job", limits.ROWS)],
    "workbench": [
        *_grid("descriptors", *_SIZES),
        *_grid("train qraspr", 1000),
        *_grid("coral", 400, sets="energetic"),
        *_grid("raspr rasar", 1000, 3000, sets="large"),
        *_grid("raspr", 15_000, 100_000, sets="large"),
    ],
    "quantum": _grid("qc enthalpy xtb", 7, sets="druglike"),
}
