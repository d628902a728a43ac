"""One calculation. Only worker processes import this, so that a crash costs one molecule."""

from typing import Any

from enerprop.descriptors.quantum import vibrations, xtb
from enerprop.descriptors.quantum.levels import QUICK, XTB, Job


def calculate(job: Job) -> dict[str, Any]:
    """The job's quantities and final positions."""
    mol, start = job.molecule()
    positions = xtb.optimised(mol, start)
    if job.level == QUICK:
        quantities = xtb.from_geometry(mol, positions) | xtb.single_point(mol, positions, with_terms=True)
    elif job.level == XTB:
        positions, wavenumbers = xtb.minimum(mol, positions)
        quantities = xtb.from_geometry(mol, positions) | xtb.single_point(mol, positions)
        quantities |= vibrations.thermochemistry(quantities["energy_hartree"], wavenumbers)
        quantities["quadrupole_au"] = xtb.quadrupole_au(mol, positions)
        quantities["e_genp_kj_mol"] = xtb.solvation_kj_mol(mol, positions)
    else:
        from enerprop.descriptors.quantum import dft

        positions, quantities = dft.refine(mol, *xtb.minimum(mol, positions), job.level)
    return {"quantities": quantities, "positions_bohr": positions.round(6).tolist()}
