"""Units, conventions, array types and the one error that the calculations raise."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
# Positions (atoms × 3) in; the energy and its gradient (atoms × 3) out.
Surface = Callable[[Floats], tuple[float, Floats]]
# Computed numbers by name. The name carries the unit.
Quantities = dict[str, float]

ANGSTROM_PER_BOHR = 0.529177210903
KJ_MOL_PER_HARTREE = 2625.4996394799
DEBYE_PER_AU = 2.541746473
# The paper's generic reaction field.
DIELECTRIC_CONSTANT = 2.0


class CalculationError(Exception):
    """A calculation gave no usable result for one molecule. The message is for the user."""


def quadrupole_size(traceless: Floats) -> float:
    """√(⅔ Θ:Θ) of Buckingham's traceless Θ, which for a linear molecule is the usual |Θzz|."""
    return float(np.sqrt(2 / 3 * (traceless**2).sum()))
