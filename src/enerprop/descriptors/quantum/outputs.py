"""One ORCA or Q-Chem output file: cclib reads most of it, and a few patterns read the rest."""

import io
import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDetermineBonds

from enerprop.descriptors.quantum import conformers, vibrations
from enerprop.descriptors.quantum.common import (
    ANGSTROM_PER_BOHR,
    DEBYE_PER_AU,
    KJ_MOL_PER_HARTREE,
    CalculationError,
    Floats,
    Ints,
    Quantities,
    quadrupole_size,
)
from enerprop.errors import InputError, StructureError, import_extra
from enerprop.molecules.structures import read_structure
from enerprop.physics.kamlet_jacobs import J_PER_CAL

_NUMBER = r"[ \t.:=]*?(-?\d*\.?\d+)"
_ORCA_END, _QCHEM_END = "ORCA TERMINATED NORMALLY", "Thank you very much for using Q-Chem"
# Both programs can report these and still end normally.
_FAILURE = re.compile(
    r"SCF NOT CONVERGED|SCF failed to converge|The optimization did not converge"
    r"|MAXIMUM OPTIMIZATION CYCLES REACHED|Q-Chem fatal error|ORCA finished by error termination"
)
# ORCA keywords that choose the task or its accuracy, and not the level of theory.
_NOT_THE_METHOD = re.compile(r".*(opt|freq|scf|print|sym|autostart|conv)|pal\d+|[ru]o?(ks|hf)|sp|xyzfile")


@dataclass(frozen=True)
class Calculation:
    """One finished job."""

    program: str
    method: str  # equal for jobs whose energies can be compared
    smiles: str
    numbers: Ints
    positions: Floats
    # In the gas phase, 1. NaN for a solvent whose dielectric constant is not printed.
    dielectric: float
    optimised: bool
    quantities: Quantities
    # SMD's solvent, where the input states it.
    acidity: float | None
    basicity: float | None


def read_output(path: Path) -> list[Calculation]:
    """The jobs of one file. Raises CalculationError for a job that is cut short, failed or unusable."""
    try:
        text = path.read_text("utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if "O   R   C   A" in text:
        program, end, jobs = "ORCA", _ORCA_END, [text]
        if re.search(r"JOB NUMBER\s+2\b|COMPOUND JOB\s+2\b", text):
            raise CalculationError("it holds several ORCA jobs; give each its own file")
    elif "Welcome to Q-Chem" in text:
        program, end = "QChem", _QCHEM_END
        jobs = [f"Welcome to Q-Chem{job}" for job in text.split("Welcome to Q-Chem")[1:]]
    else:
        raise CalculationError("not an ORCA or Q-Chem output")
    if failure := _FAILURE.search(text):
        raise CalculationError(f"the job failed: '{failure[0]}'")
    if not all(end in job for job in jobs):
        raise CalculationError(f"the job failed, or the file is cut short: it lacks the line '{end}'")
    try:
        return [_calculation(program, job) for job in jobs]
    except (CalculationError, InputError):
        raise
    except Exception as error:  # cclib raises, or leaves out, whatever a strange line leads to
        raise CalculationError(f"the output cannot be read ({type(error).__name__}: {error})") from error


def _last(label: str, text: str) -> float | None:
    found = re.findall(f"(?:{label}){_NUMBER}", text)
    return float(found[-1]) if found else None


def _calculation(program: str, text: str) -> Calculation:
    parser = getattr(import_extra("cclib.parser", "quantum"), program)
    data = parser(io.StringIO(text), loglevel=logging.CRITICAL).parse()
    positions = data.atomcoords[-1] / ANGSTROM_PER_BOHR
    mol = _molecule(data, positions)
    own = _from_orca(text) if program == "ORCA" else _from_qchem(text, data, mol, positions)

    quantities = {name: value for name, value in own.items() if value is not None}
    if hasattr(data, "moments"):
        quantities["dipole_debye"] = float(np.linalg.norm(data.moments[1]))
    if hasattr(data, "polarizabilities"):
        quantities["polarizability_au"] = float(np.trace(data.polarizabilities[-1]))
    if hasattr(data, "dispersionenergies"):
        hartree = import_extra("cclib.parser.utils", "quantum").convertor(1.0, "eV", "hartree")
        quantities["e_disp_kj_mol"] = float(data.dispersionenergies[-1]) * hartree * KJ_MOL_PER_HARTREE
    if "energy_hartree" not in quantities:
        raise CalculationError("the output holds no final energy")
    if hasattr(data, "vibfreqs"):
        vibrations.check_minimum(data.vibfreqs)
        quantities |= vibrations.thermochemistry(quantities["energy_hartree"], data.vibfreqs)

    meta = data.metadata
    if "SMD" in meta.get("solvent_model", ""):  # its cavity has other radii
        quantities = {
            name: value for name, value in quantities.items() if name not in ("volume_a3", "area_a2")
        }
    words = meta.get("keywords") or [meta.get("functional") or meta["methods"][-1], meta.get("basis_set", "")]
    method = " ".join(sorted(word for word in map(str.lower, words) if not _NOT_THE_METHOD.fullmatch(word)))
    dielectric = meta.get("solvent_params", {}).get("epsilon", np.nan) if meta.get("solvent_model") else 1.0
    acidity, basicity = (_last(rf"(?im:^\s*{keyword})", text) for keyword in ("SolA", "SolB"))
    return Calculation(
        program,
        method,
        _smiles(mol),
        data.atomnos,
        positions,
        dielectric,
        bool(getattr(data, "optdone", False)),
        quantities,
        acidity,
        basicity,
    )


def _molecule(data: Any, positions: Floats) -> Chem.Mol:
    """The structure that a geometry shows."""
    oxygen = data.atomnos.tolist() == [8, 8]
    if data.charge or data.mult != (3 if oxygen else 1):
        raise CalculationError(
            f"the job has charge {data.charge} and multiplicity {data.mult}; "
            "only neutral closed shells and triplet O2 are read"
        )
    mol = Chem.RWMol()
    for number in data.atomnos.tolist():
        mol.AddAtom(Chem.Atom(number))
    mol.AddConformer(conformers.conformer_at(positions))
    try:
        with rdBase.BlockLogs():
            rdDetermineBonds.DetermineBonds(mol, charge=0, useVdw=True, covFactor=1.25, maxIterations=100_000)
    except (ValueError, RuntimeError) as error:
        raise CalculationError(f"no structure fits the geometry ({error})") from error
    return mol.GetMol()


def _smiles(mol: Chem.Mol) -> str:
    try:
        structure = read_structure(mol)
    except StructureError as error:
        raise CalculationError(str(error)) from error
    if structure.unsupported not in ("", "inorganic"):
        raise CalculationError(f"the geometry shows {structure.unsupported}")
    return str(Chem.MolToSmiles(Chem.RemoveHs(structure.given)))


def _size_of(second_moments: Floats) -> float:
    return quadrupole_size((3 * second_moments - np.trace(second_moments) * np.eye(3)) / 2)


def _from_orca(text: str) -> dict[str, float | None]:
    volume = _last("(?:GEPOL|Cavity) Volume", text)
    area = _last("(?:GEPOL|Cavity) Surface-area", text)
    if (volume is None) != (area is None):
        raise CalculationError("the output cannot be read: it has only one of the cavity's volume and area")
    # Second moments about the centre of mass, in the order XX YY ZZ XY XZ YZ.
    moments = re.findall(r"QUADRUPOLE MOMENT(?:.*\n){1,25}?\s*TOT((?:\s+-?\d+\.\d+){6})", text)
    tensor = np.array(moments[-1].split(), float)[[[0, 3, 4], [3, 1, 5], [4, 5, 2]]] if moments else None
    return {
        # Unlike cclib's energy, this includes the counterpoise term of the 3c methods.
        "energy_hartree": _last("FINAL SINGLE POINT ENERGY", text),
        "volume_a3": volume and volume * ANGSTROM_PER_BOHR**3,
        "area_a2": area and area * ANGSTROM_PER_BOHR**2,
        "quadrupole_au": None if tensor is None else _size_of(tensor),
    }


def _from_qchem(text: str, data: Any, mol: Chem.Mol, positions: Floats) -> dict[str, float | None]:
    cds = _last(r"G-CDS\(liq\)[^\d]*?free energy", text)
    found = {
        "energy_hartree": _last(r"Total energy(?: in the final basis set)?\s*=", text),
        "g_enp_hartree": _last(r"G-ENP\(liq\) elect-nuc-pol free energy of system", text),
        "g_cds_kj_mol": cds and cds * J_PER_CAL,
    }
    if len(moments := getattr(data, "moments", [])) > 2:
        # Q-Chem expands about the coordinates' origin; move that to the centre of mass.
        centre = positions[0] - conformers.centred(mol, positions)[0]
        shift = np.outer(moments[1], centre)
        tensor = moments[2][[[0, 1, 2], [1, 3, 4], [2, 4, 5]]] / ANGSTROM_PER_BOHR - shift - shift.T
        found["quadrupole_au"] = _size_of(tensor / DEBYE_PER_AU)
    return found
