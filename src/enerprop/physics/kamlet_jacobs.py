"""Detonation velocity and pressure after Kamlet and Jacobs, J. Chem. Phys. 1968, 48, 23."""

import math
from dataclasses import dataclass
from functools import cache

from enerprop.physics.composition import Composition, molar_mass_g_mol, parse_formula
from enerprop.physics.products import Moles, ProductSet, default_products

J_PER_CAL = 4.184


@dataclass(frozen=True)
class Explosion:
    """What the equations need to know of a compound's decomposition."""

    products: Moles
    heat_kj_kg: float  # positive when released
    gas_mol_g: float
    gas_mass_g_mol: float

    @property
    def phi(self) -> float:
        """N √(M Q) with Q in cal/g; zero when no heat is released."""
        return self.gas_mol_g * math.sqrt(self.gas_mass_g_mol * max(self.heat_kj_kg, 0) / J_PER_CAL)

    def velocity_km_s(self, density_g_cm3: float) -> float:
        """D = 1.01 √φ (1 + 1.30 ρ)."""
        return 1.01 * math.sqrt(self.phi) * (1 + 1.30 * density_g_cm3)

    def pressure_gpa(self, density_g_cm3: float) -> float:
        """P = 1.558 ρ² φ."""
        return 1.558 * density_g_cm3**2 * self.phi


@cache
def _species_mass_g_mol(name: str) -> float:
    return molar_mass_g_mol(parse_formula(name))


def explosion(
    counts: Composition,
    hf_kj_mol: float,
    product_set: ProductSet | None = None,
    products: Moles | None = None,
) -> Explosion:
    """The decomposition into `products`, or else into those that release the most heat."""
    product_set = product_set or default_products()
    products = products or product_set.maximal_heat_products(counts)
    gases = product_set.gases(products)
    gas_mol = sum(gases.values())
    gas_g = sum(_species_mass_g_mol(name) * moles for name, moles in gases.items())
    return Explosion(
        products,
        product_set.heat_released_kj_kg(counts, hf_kj_mol, products),
        gas_mol / molar_mass_g_mol(counts),
        gas_g / gas_mol if gas_mol else 0.0,
    )
