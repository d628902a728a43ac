"""The work folder: input tables, the peers' environments, and the results so far."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem

from benchmarks.speed.timing import Timing, time_command
from enerprop.storage import atomic_path

ENERPROP = Path(sys.executable).with_name("enerprop")
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# What each needs from conda-forge, and then from PyPI.
_PEERS = {
    "chemprop": ("python=3.11 pip", "chemprop==2.3.1"),
    "phoenix": ("python=3.12 pip", "phoenix-chem==0.2.0"),
    "alfabet": (
        "python=3.8 pip",
        "alfabet==0.1.0 tensorflow-cpu==2.4.4 rdkit-pypi==2021.3.5.1 protobuf<3.21",
    ),
    "rasar": ("python=3.11 pip", "rasar==0.1.1"),
    "xtb": ("xtb=6.7.1", ""),
}
# None is in the shipped table of quantum results, and none was used to tune the optimiser.
_DRUGLIKE = (
    "Nc1ccc([N+](=O)[O-])cc1Cl",
    "CC(=O)Oc1ccccc1C(=O)O",
    "Cn1c(=O)c2c(ncn2C)n(C)c1=O",
    "O=[N+]([O-])c1ccc(Oc2ccc(Cl)cc2Cl)cc1",
    "O=C(OOC(=O)c1ccccc1)c1ccccc1",
    "CC(C)Cc1ccc(C(C)C(=O)O)cc1",
    "CCN(CC)CC(=O)Nc1c(C)cccc1C",
)


def _respelled(smiles: str) -> str:
    return Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 1, randomSeed=1, kekuleSmiles=True)[0]


@dataclass(frozen=True)
class Workplace:
    folder: Path
    scoring: Path

    def _path(self, *parts: str) -> Path:
        path = self.folder.joinpath(*parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def result(self, name: str) -> Timing | None:
        path = self._path("results", f"{name}.json")
        return Timing(**json.loads(path.read_text())) if path.exists() else None

    def keep(self, name: str, timing: Timing) -> None:
        with atomic_path(self._path("results", f"{name}.json")) as scratch:
            scratch.write_text(json.dumps(asdict(timing)))

    def table(self, molecules: str, count: int) -> Path:
        """A CSV file of `smiles` and `value`. A table that is too short starts again."""
        path = self._path("inputs", f"{count}-{molecules}.csv")
        if not path.exists():
            source = self._source(molecules)
            table = source.iloc[np.arange(count) % len(source)]
            if molecules == "respelled":
                table = table.assign(smiles=table["smiles"].map(_respelled))
            with atomic_path(path) as scratch:
                table.to_csv(scratch, index=False)
        return path

    def _source(self, molecules: str) -> pd.DataFrame:
        if molecules == "druglike":
            return pd.DataFrame({"smiles": _DRUGLIKE})
        name = {"small": "melting", "energetic": "decomposition"}.get(molecules, "density")
        table = pd.read_csv(self.scoring / f"{name}.csv")[["smiles", "value"]]
        if molecules == "huge":
            return table.loc[table["smiles"].str.count("[CNOcno]").nlargest(1000).index]
        return table

    def peer(self, name: str, program: str = "python") -> Path:
        """A program in the peer's own environment, which is installed on first use."""
        prefix = self._path("peers", name)
        if not prefix.exists():
            from_conda, from_pypi = (text.split() for text in _PEERS[name])
            if not shutil.which("micromamba"):
                raise SystemExit(f"install micromamba, or make an environment with {name} at {prefix}")
            try:
                create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *from_conda]
                subprocess.run(create, check=True)
                if from_pypi:
                    subprocess.run(
                        [prefix / "bin/python", "-m", "pip", "install", "-q", *from_pypi], check=True
                    )
            except BaseException:
                shutil.rmtree(prefix, ignore_errors=True)
                raise
        return prefix / "bin" / program

    def chemprop_model(self) -> Path:
        """One default network. Its speed does not depend on how well it is trained."""
        path = self.folder / "chemprop" / "model_0" / "best.pt"
        if not path.exists():
            train = [self.peer("chemprop", "chemprop"), "train", "-i", self.table("large", 1000)]
            self.run([*train, "-o", path.parents[1], "--epochs", 3])
        return path

    @cached_property
    def _used_cache(self) -> Path:
        """The cache as it is after one report, which indexes the analogues."""
        folder = self._path("used", "cache").parent
        time_command([ENERPROP, "report", "picric acid", "-o", "out.html"], folder, _environment(folder))
        return folder / "cache"

    @contextmanager
    def scratch(
        self, first_use: bool = False, one_thread: bool = False
    ) -> Iterator[tuple[Path, dict[str, str]]]:
        """A folder and an environment, with a cache in which no earlier case has left results."""
        with tempfile.TemporaryDirectory(dir=self._path("used").parent) as name:
            if not first_use:
                shutil.copytree(self._used_cache, Path(name, "cache"))
            yield (
                Path(name),
                _environment(Path(name)) | dict.fromkeys(_THREAD_LIMITS if one_thread else (), "1"),
            )

    def run(self, command: Sequence[object], first_use: bool = False, one_thread: bool = False) -> Timing:
        with self.scratch(first_use, one_thread) as (folder, environment):
            return time_command(command, folder, environment)


def _environment(folder: Path) -> dict[str, str]:
    """As after a plain install: no fetched data, compiled bytecode, and each program's own threads."""
    dropped = (*_THREAD_LIMITS, "PYTHONDONTWRITEBYTECODE")
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    caches = {"ENERPROP_CACHE": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "numba")}
    return kept | caches | {"ENERPROP_DATA": ""}
