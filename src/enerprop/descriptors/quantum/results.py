"""Computed quantities for a batch: from the table that ships, from the cache, or from new calculations."""

import logging
import time
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
from rdkit import Chem

from enerprop.descriptors.quantum import pool
from enerprop.descriptors.quantum.common import CalculationError, Quantities
from enerprop.descriptors.quantum.levels import XTB, Job, inchikey, is_dft
from enerprop.descriptors.quantum.pool import Outcome
from enerprop.errors import import_extra
from enerprop.molecules.structures import Structure

SHIPPED_PATH = Path(__file__).with_name("computed.csv")
MAX_ATOMS_XTB, MAX_ATOMS_DFT = 150, 60
TIME_LIMIT_XTB_S, TIME_LIMIT_DFT_S = 30 * 60.0, 48 * 3600.0
_PROGRESS_EVERY_S = 10
_log = logging.getLogger(__name__)


@cache
def shipped_table() -> pd.DataFrame:
    """The xtb-level quantities of the molecules that `reproduce qc` uses, by InChIKey."""
    return pd.read_csv(SHIPPED_PATH, index_col="inchikey")


def shipped(job: Job) -> Quantities | None:
    """The job's result, if it is in the shipped table."""
    if job.molblock or job.level != XTB or (key := inchikey(job.smiles)) not in shipped_table().index:
        return None
    return dict(zip(shipped_table().columns, shipped_table().loc[key].to_numpy().tolist(), strict=True))


def given_geometry(structure: Structure) -> tuple[str, str] | None:
    """The SMILES and molblock, with every hydrogen, of a structure that came with 3D coordinates."""
    if not (structure.given.GetNumConformers() and structure.given.GetConformer().Is3D()):
        return None
    complete = Chem.AddHs(structure.given, addCoords=True)
    complete.SetProp("_Name", "")  # so that the cache knows a renamed record
    return Chem.MolToSmiles(Chem.RemoveHs(complete)), Chem.MolToMolBlock(complete)


def job_for(structure: Structure, level: str, *, use_geometry: bool = False) -> Job | CalculationError:
    """The calculation that a structure needs, or why it gets none."""
    if structure.unsupported not in ("", "inorganic"):
        return CalculationError(f"not calculated: {structure.unsupported}")
    atoms = structure.mol.GetNumAtoms(onlyExplicit=False)
    if atoms > (limit := MAX_ATOMS_DFT if is_dft(level) else MAX_ATOMS_XTB):
        return CalculationError(
            f"not calculated: it has {atoms} atoms, and the limit at this level is {limit}"
        )
    if use_geometry and (given := given_geometry(structure)):
        return Job(given[0], level, given[1])
    return Job(structure.smiles, level)


def outcomes(
    jobs: Sequence[Job | CalculationError],
    workers: int | None = None,
    time_limit_s: float | None = None,
) -> list[Outcome]:
    """One outcome a job, in order. A repeated job is computed once."""
    distinct = dict.fromkeys(job for job in jobs if isinstance(job, Job))
    found: dict[Job, Outcome] = {
        job: known for job in distinct if (known := shipped(job) or pool.cached(job))
    }
    if missing := [job for job in distinct if job not in found]:
        dft = any(is_dft(job.level) for job in missing)
        _require_libraries(dft)
        limit_s = time_limit_s or (TIME_LIMIT_DFT_S if dft else TIME_LIMIT_XTB_S)
        reported = time.monotonic()
        for done, (job, outcome) in enumerate(pool.run(missing, workers, limit_s), 1):
            found[job] = outcome
            if done < len(missing) and time.monotonic() - reported > _PROGRESS_EVERY_S:
                _log.info("%d of %d quantum calculations done", done, len(missing))
                reported = time.monotonic()
    return [found[job] if isinstance(job, Job) else job for job in jobs]


def _require_libraries(dft: bool) -> None:
    """Only the workers load the libraries, so look for them here without importing them."""
    needs = {"tblite": "quantum", "dftd4": "quantum"}
    if dft:
        needs = dict.fromkeys([*needs, "pyscf", "basis_set_exchange"], "dft")
    for module, extra in needs.items():
        if find_spec(module) is None:
            import_extra(module, extra)
