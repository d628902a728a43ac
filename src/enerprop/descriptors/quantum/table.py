"""The 40 descriptors of Tables 1 to 3 of the quantum-descriptor paper (doi:10.1021/acs.jctc.5c00865)."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from enerprop.descriptors.quantum import formation, results
from enerprop.descriptors.quantum.common import CalculationError, Quantities
from enerprop.descriptors.quantum.levels import LEVELS, XTB, Job, is_dft
from enerprop.errors import InputError
from enerprop.molecules.structures import Structure
from enerprop.physics import products
from enerprop.physics.composition import composition, molar_mass_g_mol, oxygen_balance_pct
from enerprop.physics.kamlet_jacobs import J_PER_CAL, explosion

# Table 1, Table 2, Table 3. A name that ends in _vol is divided by the cavity volume in Å³.
COLUMNS = (
    "enthalpy_hartree", "enthalpy_vol", "e_disp_kj_mol", "h_vib_kj_mol", "s_vib_j_mol_k",
    "hf_gas_calc_kj_mol", "q_cal_g", "area_a2", "area_vol", "volume_a3", "dipole_debye", "dipole_vol",
    "quadrupole_au", "quadrupole_vol", "polarizability_au", "polarizability_vol",
    "e_cdsa_vol", "e_cdsb_vol", "e_genp_vol",
    "n_c", "n_h", "n_n", "n_o", "n_cl", "n_f", "n_s", "n_no", "oxygen_balance_pct", "acceptors_vol",
    "donors_vol", "rotors", "rotors_vol", "mass_g_mol", "trivial_density_g_cm3", "refractivity_cm3_mol",
    "log_p", "tpsa_a2", "tpsa_vol", "gas_mass_g_mol", "gas_mol_g",
)  # fmt: skip

_ACCEPTOR = Chem.MolFromSmarts("[#8,#7&!$([nX3])&!$([N+](=O)[O-])&!$([NX3]C=O)]")
_DONOR = Chem.MolFromSmarts("[#7,#8;!H0]")
_G_CM3_PER_DALTON_A3 = 1.66053907


def descriptor_row(mol: Chem.Mol, quantities: Quantities, hf_gas_kj_mol: float) -> Quantities:
    """Every column. What depends on a missing quantity is NaN."""
    counts = composition(mol)
    log_p, refractivity = rdMolDescriptors.CalcCrippenDescriptors(mol)
    row = defaultdict(lambda: math.nan, quantities)
    row |= {f"n_{element.lower()}": counts.get(element, 0) for element in products.ELEMENTS}
    row |= {
        "n_no": row["n_n"] + row["n_o"],
        "hf_gas_calc_kj_mol": hf_gas_kj_mol,
        "oxygen_balance_pct": oxygen_balance_pct(counts),
        "acceptors": len(mol.GetSubstructMatches(_ACCEPTOR)),
        "donors": len(mol.GetSubstructMatches(_DONOR)),
        "rotors": rdMolDescriptors.CalcNumRotatableBonds(mol),
        "mass_g_mol": molar_mass_g_mol(counts),
        "trivial_density_g_cm3": _G_CM3_PER_DALTON_A3 * molar_mass_g_mol(counts) / row["volume_a3"],
        "refractivity_cm3_mol": refractivity,
        "log_p": log_p,
        "tpsa_a2": rdMolDescriptors.CalcTPSA(mol),
    }
    if set(counts) <= set(products.ELEMENTS):
        detonation = explosion(counts, hf_gas_kj_mol, products.paper_products())
        row["q_cal_g"] = detonation.heat_kj_kg / J_PER_CAL
        row["gas_mass_g_mol"], row["gas_mol_g"] = detonation.gas_mass_g_mol, detonation.gas_mol_g
    row |= {column: row[total] / row["volume_a3"] for column, total in _PER_VOLUME.items()}
    return {column: float(row[column]) for column in COLUMNS}


_PER_VOLUME = {
    "enthalpy_vol": "enthalpy_hartree",
    "area_vol": "area_a2",
    "dipole_vol": "dipole_debye",
    "quadrupole_vol": "quadrupole_au",
    "polarizability_vol": "polarizability_au",
    "e_cdsa_vol": "e_cdsa_kj_mol",
    "e_cdsb_vol": "e_cdsb_kj_mol",
    "e_genp_vol": "e_genp_kj_mol",
    "acceptors_vol": "acceptors",
    "donors_vol": "donors",
    "rotors_vol": "rotors",
    "tpsa_vol": "tpsa_a2",
}


def as_frame(rows: Sequence[Mapping[str, float]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(COLUMNS), index=range(len(rows)), dtype=float)


def describe(
    structures: Sequence[Structure],
    level: str = XTB,
    *,
    jobs: int | None = None,
    time_limit_s: float | None = None,
    use_geometry: bool = False,
) -> tuple[pd.DataFrame, list[str]]:
    """One row a structure, and why each failed row is empty ("" for the others).

    With `use_geometry`, a structure that has 3D coordinates is optimised from them, with no conformer search.
    """
    if level not in LEVELS:
        raise InputError(f"quantum descriptors have the levels {', '.join(LEVELS)}; got '{level}'")
    wanted = [results.job_for(structure, level, use_geometry=use_geometry) for structure in structures]
    mols = {job: Chem.MolFromSmiles(job.smiles) for job in wanted if isinstance(job, Job)}
    elements = {element for mol in mols.values() for element in composition(mol)}
    standards = formation.reference_smiles(elements) if is_dft(level) and mols else []
    outcomes = results.outcomes([*wanted, *(Job(smiles, level) for smiles in standards)], jobs, time_limit_s)
    references = {
        smiles: outcome["enthalpy_hartree"]
        for smiles, outcome in zip(standards, outcomes[len(wanted) :], strict=True)
        if not isinstance(outcome, CalculationError)
    }

    rows: list[Quantities] = []
    for job, outcome in zip(wanted, outcomes, strict=False):
        if isinstance(outcome, CalculationError) or isinstance(job, CalculationError):
            rows.append({})
            continue
        if is_dft(level):
            hf_kj_mol = formation.from_references(
                composition(mols[job]), outcome["enthalpy_hartree"], references
            )
        else:
            hf_kj_mol = formation.from_xtb(mols[job], outcome["energy_hartree"])
        rows.append(descriptor_row(mols[job], outcome, hf_kj_mol))
    reasons = [str(outcome) if isinstance(outcome, CalculationError) else "" for outcome in outcomes]
    return as_frame(rows), reasons[: len(rows)]
