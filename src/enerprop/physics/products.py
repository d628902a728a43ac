"""Detonation products by maximal heat release: minimise cᵀx subject to Ax = b and x ≥ 0."""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib import resources
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from enerprop.physics.composition import Composition, molar_mass_g_mol, parse_formula

ELEMENTS = ("C", "H", "N", "O", "F", "Cl", "S")
Moles = dict[str, float]


@dataclass(frozen=True)
class ProductSet:
    """The species that may form, with their formation enthalpies."""

    hf_kj_mol: Mapping[str, float]
    solids: frozenset[str]

    def changed(self, hf_kj_mol: Mapping[str, float], without: Iterable[str] = ()) -> "ProductSet":
        """A copy with some enthalpies replaced and some species left out."""
        merged = {**self.hf_kj_mol, **hf_kj_mol}
        return ProductSet({name: hf for name, hf in merged.items() if name not in without}, self.solids)

    def maximal_heat_products(self, counts: Composition) -> Moles:
        """Moles of each product from one mole of a compound of the elements in `ELEMENTS`."""
        if other := set(counts) - set(ELEMENTS):
            raise ValueError(f"no detonation products are listed for {', '.join(sorted(other))}")
        return dict(self._remembered(tuple(counts.get(element, 0) for element in ELEMENTS)))

    @cached_property
    def _remembered(self) -> Callable[[tuple[float, ...]], Moles]:
        """Several screens and models ask about each formula, and an inventory is full of isomers."""
        return lru_cache(maxsize=10_000)(self._solve)

    def _solve(self, atoms: tuple[float, ...]) -> Moles:
        bases, inverses = self._optimal_bases
        moles = inverses @ np.array(atoms)
        best = (moles.min(axis=1) > -1e-9).argmax()
        return {name: n for name, n in zip(bases[best], moles[best].round(9).tolist(), strict=True) if n > 0}

    @cached_property
    def _optimal_bases(self) -> tuple[list[list[str]], NDArray[np.float64]]:
        """Every dual-feasible basis, and its inverse.

        Dual feasibility does not depend on the compound, and only a dozen or so bases have it. Whichever
        of them gives x ≥ 0 is optimal, so a compound costs one small product instead of a solver call.
        """
        species = list(self.hf_kj_mol)
        matrix = np.array([[parse_formula(name).get(element, 0) for name in species] for element in ELEMENTS])
        cost = np.array(list(self.hf_kj_mol.values()))
        bases = np.array(list(combinations(range(len(species)), len(ELEMENTS))))
        bases = bases[(matrix.T > 0)[bases].any(axis=1).all(axis=1)]
        bases = bases[np.abs(np.linalg.det(matrix.T[bases])) > 0.5]
        inverses = np.linalg.inv(matrix.T[bases].transpose(0, 2, 1))
        reduced_cost = cost - np.einsum("bs,bse->be", cost[bases], inverses) @ matrix
        optimal = reduced_cost.min(axis=1) > -1e-6
        return [[species[i] for i in basis] for basis in bases[optimal]], inverses[optimal]

    def heat_released_kj_kg(self, counts: Composition, hf_kj_mol: float, products: Moles) -> float:
        """Heat of explosion, positive when heat is released, with water as a gas."""
        products_kj_mol = sum(self.hf_kj_mol[name] * moles for name, moles in products.items())
        return 1000 * (hf_kj_mol - products_kj_mol) / molar_mass_g_mol(counts)

    def gases(self, products: Moles) -> Moles:
        """The products that are not solid."""
        return {name: moles for name, moles in products.items() if name not in self.solids}

    def equation(self, products: Moles) -> str:
        """The products as text, most abundant first: `3 CO2 + 1.5 N2 + 1 C(s)`."""
        terms = sorted(products.items(), key=lambda term: (-term[1], term[0]))
        return " + ".join(f"{n:.4g} {name}{'(s)' if name in self.solids else ''}" for name, n in terms)


@cache
def default_products() -> ProductSet:
    """Tabulated enthalpies, with carbon as graphite."""
    table = tomllib.loads(resources.files(__package__).joinpath("products.toml").read_text("utf-8"))
    return ProductSet(table["gases"] | table["solids"], frozenset(table["solids"]))


@cache
def paper_products() -> ProductSet:
    """The quantum-descriptor paper's settings: carbon at C60's enthalpy per atom, and no CF4."""
    return default_products().changed({"C": 42.0}, without=["CF4"])
