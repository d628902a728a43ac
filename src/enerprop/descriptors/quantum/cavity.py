"""What follows from the geometry alone: cavity volume and area, and SMD's hydrogen-bond terms."""

from functools import cache

import numpy as np

from enerprop.descriptors.quantum.common import ANGSTROM_PER_BOHR, Floats, Ints, Quantities
from enerprop.descriptors.quantum.conformers import distances
from enerprop.physics.kamlet_jacobs import J_PER_CAL

# Bondi's radii in Å; boron's is from Mantina et al., J. Phys. Chem. A 2009, 113, 5806.
_RADII = {
    1: 1.20, 5: 1.92, 6: 1.70, 7: 1.55, 8: 1.52, 9: 1.47,
    14: 2.10, 15: 1.80, 16: 1.80, 17: 1.75, 35: 1.85, 53: 1.98,
}  # fmt: skip
# Where SMD's switch between a carbon atom and each element falls off, in Å.
_REACH_OF_CARBON = {1: 1.55, 6: 1.84, 7: 1.84, 8: 1.84, 9: 1.84, 15: 2.2, 16: 2.2, 17: 2.1, 35: 2.3, 53: 2.6}
# The paper raises the solvent's acidity from 0.5 to 0.93, and its basicity from 0 to 0.5.
_ACIDITY_STEP, _BASICITY_STEP = 0.43, 0.5


@cache
def _sphere(count: int = 2000) -> Floats:
    """Evenly spread unit vectors."""
    z = 1 - (2 * np.arange(count) + 1) / count
    turn = np.pi * (3 - np.sqrt(5)) * np.arange(count)
    return np.column_stack([np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z])


def sphere_union(centres: Floats, radii: Floats) -> tuple[Floats, float]:
    """Each sphere's exposed area, and the volume of the union by the divergence theorem."""
    centres = centres - centres.mean(axis=0)
    separations = distances(centres)
    np.fill_diagonal(separations, np.inf)
    areas, volume = [], 0.0
    for centre, radius, separation in zip(centres, radii, separations, strict=True):
        near = separation < radius + radii
        buried_beyond = (radius**2 + separation[near] ** 2 - radii[near] ** 2) / (2 * radius)
        normals = _sphere()[((centres[near] - centre) @ _sphere().T < buried_beyond[:, None]).all(axis=0)]
        patch = 4 * np.pi * radius**2 / len(_sphere())
        areas.append(patch * len(normals))
        volume += patch * float((radius + normals @ centre).sum()) / 3
    return np.array(areas), float(volume)


def cavity(numbers: Ints, positions: Floats) -> Quantities:
    """ORCA's CPCM cavity: spheres of 1.2 times Bondi's radii, with hydrogen's taken as 1.10 Å."""
    radii = 1.2 * np.array([1.10 if number == 1 else _RADII[number] for number in numbers])
    areas, volume = sphere_union(positions * ANGSTROM_PER_BOHR, radii)
    return {"volume_a3": volume, "area_a2": float(areas.sum())}


def _switch(distance: Floats, reach: float | Floats, width: float) -> Floats:
    inside: Floats = np.exp(width / np.minimum(distance - reach - width, -1e-9))
    return inside


def hydrogen_bond_terms(numbers: Ints, positions: Floats) -> Quantities:
    """How SMD's cavity-dispersion-structure energy answers the solvent's acidity and basicity.

    The energy is linear in both and does not depend on the wavefunction, so only their surface tensions are
    needed. They are in cal/mol/Å², from Marenich, Cramer and Truhlar, J. Phys. Chem. B 2009, 113, 6378.
    """
    centres = positions * ANGSTROM_PER_BOHR
    areas, _ = sphere_union(centres, np.array([_RADII[number] + 0.4 for number in numbers]))
    r = distances(centres)
    np.fill_diagonal(r, np.inf)
    carbon, nitrogen, oxygen = (numbers == 6) * 1.0, (numbers == 7) * 1.0, (numbers == 8) * 1.0

    reach = np.array([_REACH_OF_CARBON.get(number, -1.0) for number in numbers])
    from_carbon = carbon[:, None] * _switch(r, reach, 0.3)
    other_neighbours = from_carbon.sum(axis=1, keepdims=True) - from_carbon
    acidity = (
        carbon * (48.10 + 152.20 * (from_carbon @ nitrogen) ** 2)
        + nitrogen * -41.00 * (from_carbon * other_neighbours**2).sum(axis=0) ** 1.3
        + oxygen * (193.06 + 95.99 * _switch(r, 1.33, 0.1) @ carbon)
    )
    basicity = carbon * 32.87 + oxygen * (
        -43.79 - 128.16 * _switch(r, 1.8, 0.3) @ oxygen + 79.13 * _switch(r, 1.5, 0.3) @ nitrogen
    )
    return {
        "e_cdsa_kj_mol": _ACIDITY_STEP * float(acidity @ areas) * J_PER_CAL / 1000,
        "e_cdsb_kj_mol": _BASICITY_STEP * float(basicity @ areas) * J_PER_CAL / 1000,
    }
