"""The graph features that all shipped models share, computed once for each molecule.

- Environments: counts of each atom's surroundings out to 0, 1 and 2 bonds (Morgan identifiers).
- Counts: elements, rings, bonds by order, and pairs of atom classes up to four bonds apart. The pairs see
  what environments miss: ortho groups, crowding and internal hydrogen bonds.
- Shape: numbers that do not add up over atoms, such as symmetry and compactness.
- Surroundings and neighbours: what the graph network reads of each atom.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from enerprop.descriptors.stacks import CLASSES, RING_SIZES, Counts, Stack, like_sized
from enerprop.descriptors.stacks import RADII as RADII

Array = NDArray[np.float64]

ELEMENTS = ("H", "C", "N", "O", "F", "Cl", "Br", "I", "S", "P", "Si", "B", "other")
_TABLE = Chem.GetPeriodicTable()
_NUMBERS = [_TABLE.GetAtomicNumber(symbol) for symbol in ELEMENTS[:-1]]
_ELEMENT_COLUMN = np.array([_NUMBERS.index(z) if z in _NUMBERS else len(_NUMBERS) for z in range(119)])
_MASSES = np.array([0.0] + [_TABLE.GetAtomicWeight(z) for z in range(1, 119)])

_DISTANCES = np.arange(1, 6, dtype=np.float32)
_PAIR_DISTANCES = 4  # the first so many
_BOND_ORDERS = np.array([1, 1.5, 2, 3], np.float32)
_UPPER = np.triu_indices(len(CLASSES))

NEIGHBOURS = 4
SURROUNDINGS = len(ELEMENTS) + 1 + len(RING_SIZES) + len(CLASSES) * (len(_BOND_ORDERS) + len(_DISTANCES))

BASIC_NAMES = (
    *ELEMENTS,
    *CLASSES,
    *(f"rings of {size}" for size in RING_SIZES),
    *("rings", "aromatic atoms", "ring atoms", "fused atoms", "bridgeheads", "double bonds", "triple bonds"),
    *("rotors", "donor H", "polar area / 20", "heavy atoms"),
)
PAIRS = _PAIR_DISTANCES * len(_UPPER[0])
SHAPE_NAMES = (
    *("log mass", "mass per atom", "log symmetry", "distinct share", "diameter", "mean distance"),
    *("roundness", "branching", "polar spread", "largest ring system", "odd chain"),
)


@dataclass(frozen=True)
class GraphFeatures:
    """Features of a list of molecules, one row each."""

    environments: NDArray[np.uint32]  # molecule after molecule, atom after atom; a column for each radius
    basic: Array
    pairs: NDArray[np.float32]
    shape: Array
    # One row an atom, as in `environments`.
    surroundings: NDArray[np.uint8]  # element, class, hydrogens, rings by size, classes by bond and distance
    neighbours: NDArray[np.int16]  # how many rows away each bonded atom is; 0 for none

    def __len__(self) -> int:
        return len(self.basic)

    def count(self, name: str) -> Array:
        """One column of `basic`."""
        return self.basic[:, BASIC_NAMES.index(name)]

    @property
    def heavy_atoms(self) -> Array:
        """Atoms other than hydrogen."""
        return self.basic[:, -1]

    @property
    def atoms(self) -> Array:
        """All atoms."""
        return self.heavy_atoms + self.count("H")

    @property
    def mass_g_mol(self) -> Array:
        """Molar mass."""
        return np.exp(self.shape[:, 0])

    @property
    def owners(self) -> NDArray[np.int64]:
        """The molecule that each row of `environments` belongs to."""
        return np.repeat(np.arange(len(self)), self.heavy_atoms.astype(int))

    @cached_property
    def distinct_environments(self) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """Sorted, and the place there of each entry of `environments`. Every model looks them up."""
        return np.unique(self.environments, return_inverse=True)

    def take(self, rows: NDArray[np.int64]) -> "GraphFeatures":
        """The features of some of the molecules."""
        sizes = self.heavy_atoms.astype(int)
        starts, kept = sizes.cumsum() - sizes, sizes[rows]
        atoms = np.repeat(starts[rows] - (kept.cumsum() - kept), kept) + np.arange(kept.sum())
        return GraphFeatures(
            self.environments[atoms],
            self.basic[rows],
            self.pairs[rows],
            self.shape[rows],
            self.surroundings[atoms],
            self.neighbours[atoms],
        )

    @staticmethod
    def join(parts: Sequence["GraphFeatures"]) -> "GraphFeatures":
        """The molecules of all the parts, in order."""
        names = [field.name for field in fields(GraphFeatures)]
        return GraphFeatures(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def graph_features(mols: Sequence[Chem.Mol]) -> GraphFeatures:
    """Features of connected molecules without explicit hydrogens."""
    if not len(mols):
        return graph_features([Chem.MolFromSmiles("C")]).take(np.arange(0))
    sets = list(like_sized(mols))
    stacked = GraphFeatures.join([_features(Stack.of([mols[row] for row in rows])) for rows in sets])
    return stacked.take(np.concatenate(sets).argsort())


def without_parts(mol: Chem.Mol, parts: Sequence[Sequence[int]]) -> GraphFeatures:
    """One row for each part: the features of `mol` less those atoms' share, their neighbours unchanged.

    Each end of a bond or pair has half of it, so that the atoms' shares add up to the whole.
    """
    stack = Stack.of([mol])
    whole = _features(stack)
    hidden = np.array([np.isin(range(mol.GetNumAtoms()), part) for part in parts])
    shape = whole.shape.repeat(len(parts), 0)
    shape[:, 0] = np.log(
        whole.mass_g_mol - hidden @ (_MASSES[stack.numbers] + _MASSES[1] * stack.hydrogens)[0]
    )
    every = _one_hot(stack.classes, len(CLASSES)).repeat(len(parts), 0)
    members = every * ~hidden[..., None]
    ends = [
        _pairs(first, _classes_at(stack.distances, _DISTANCES, second))
        for first, second in ((members, every), (every, members))
    ]
    _, shown = np.nonzero(~hidden)
    neighbours = np.concatenate([_neighbours(stack.distances[:, kept][:, :, kept] == 1) for kept in ~hidden])
    basic = (whole.basic * (1 - hidden @ _atom_shares(stack))).round(6)
    return GraphFeatures(
        whole.environments[shown], basic, np.mean(ends, axis=0), shape, whole.surroundings[shown], neighbours
    )


def _atom_shares(stack: Stack) -> Array:
    """Of one molecule: each atom's share of each of the `BASIC_NAMES`."""
    rings, polar = stack.atom_rings[0], _is_polar(stack)[0]
    memberships, hydrogens = rings.sum(axis=1), stack.hydrogens[0]
    weights = np.column_stack(
        [
            hydrogens,
            _one_hot(_ELEMENT_COLUMN[stack.numbers[0]], len(ELEMENTS))[:, 1:],
            _one_hot(stack.classes[0], len(CLASSES)),
            rings,
            *(memberships, stack.aromatic[0], memberships > 0, memberships > 1, memberships > 1),
            *((stack.orders[0] == order).sum(axis=1) for order in (2, 3)),
            *(memberships == 0, hydrogens * polar, polar, np.ones(len(polar))),
        ]
    )
    return np.asarray(weights / np.maximum(weights.sum(axis=0), 1))


def _features(stack: Stack) -> GraphFeatures:
    elements = _one_hot(_ELEMENT_COLUMN[stack.numbers], len(ELEMENTS))
    members = _one_hot(stack.classes, len(CLASSES))
    bonded = _classes_at(stack.orders, _BOND_ORDERS, members)
    distant = _classes_at(stack.distances, _DISTANCES, members)
    own: list[NDArray[Any]] = [elements, members, stack.hydrogens[..., None], stack.atom_rings]
    surroundings = np.concatenate([*own, bonded, distant[..., len(CLASSES) :]], axis=2, dtype=np.float32)
    return GraphFeatures(
        stack.identifiers.reshape(-1, RADII),
        _basic(stack, elements.sum(axis=1), members.sum(axis=1)),
        _pairs(members, distant),
        _shape(stack),
        np.minimum(surroundings, 255).astype(np.uint8).reshape(-1, SURROUNDINGS),
        _neighbours(stack.orders > 0),
    )


def _one_hot(columns: NDArray[np.int64], width: int) -> Counts:
    return np.eye(width, dtype=np.float32).take(columns, axis=0)


def _classes_at(separations: Array, wanted: Counts, members: Counts) -> Counts:
    """For each atom, how many of each class lie at the first wanted separation, then at the second..."""
    size = separations.shape[1]
    found = separations.astype(np.float32)[:, None] == wanted[:, None, None]
    counts: Counts = found.reshape(len(found), -1, size).astype(np.float32) @ members
    return counts.reshape(len(members), len(wanted), size, -1).swapaxes(1, 2).reshape(len(members), size, -1)


def _pairs(members: Counts, distant: Counts) -> Counts:
    """`distant` holds the classes at each of `_DISTANCES`."""
    counts = (members.swapaxes(1, 2) @ distant).reshape(len(members), len(CLASSES), -1, len(CLASSES))
    return counts.swapaxes(1, 2)[:, :_PAIR_DISTANCES, *_UPPER].reshape(-1, PAIRS)


def _neighbours(bonded: NDArray[np.bool_]) -> NDArray[np.int16]:
    """An atom's fifth and sixth bonds are left out at both their ends."""
    size = bonded.shape[1]
    kept = bonded & (bonded.cumsum(axis=2, dtype=np.uint8) <= NEIGHBOURS)
    atoms, others = np.divmod(np.flatnonzero(kept & kept.swapaxes(1, 2)), size)
    neighbours = np.zeros((len(bonded) * size, NEIGHBOURS), np.int16)
    neighbours[atoms, np.arange(len(atoms)) - atoms.searchsorted(atoms)] = others - atoms % size
    return neighbours


def _is_polar(stack: Stack) -> NDArray[np.bool_]:
    return np.asarray((stack.numbers == 7) | (stack.numbers == 8))


def _basic(stack: Stack, elements: Counts, classes: Counts) -> Array:
    molecules, size = stack.numbers.shape
    memberships = stack.atom_rings.sum(axis=2)
    return np.column_stack(
        [
            stack.hydrogens.sum(axis=1),
            elements[:, 1:],
            classes,
            stack.rings,
            stack.rings.sum(axis=1),
            stack.aromatic.sum(axis=1),
            (memberships > 0).sum(axis=1),
            (memberships > 1).sum(axis=1),
            stack.bridgeheads,
            (stack.orders == 2).sum(axis=(1, 2)) / 2,
            (stack.orders == 3).sum(axis=(1, 2)) / 2,
            stack.rotors,
            (stack.hydrogens * _is_polar(stack)).sum(axis=1),
            stack.polar_area_a2 / 20,
            np.full(molecules, size),
        ]
    )


def _shape(stack: Stack) -> Array:
    size, hydrogens, polar = stack.numbers.shape[1], stack.hydrogens.sum(axis=1), _is_polar(stack)
    mass = _MASSES[stack.numbers].sum(axis=1) + _MASSES[1] * hydrogens
    reach, diameter = stack.distances.sum(axis=2), stack.distances.max(axis=(1, 2))
    polar_reach = (polar[:, None] @ stack.distances @ polar[..., None]).ravel()
    widest = stack.identifiers[..., -1]
    return np.column_stack(
        [
            np.log(mass),
            mass / (size + hydrogens),
            # Atoms with equal surroundings and equal distance sums are, near enough, related by symmetry.
            np.log(size / _distinct(widest + 1j * reach)),
            _distinct(widest) / size,
            diameter,
            reach.sum(axis=1) / size**2,
            diameter / np.sqrt(size),
            (stack.distances == 3).sum(axis=(1, 2)) / size,
            polar_reach / np.maximum(polar.sum(axis=1), 1) ** 2 / np.maximum(diameter, 1),
            stack.largest_ring_system,
            (diameter % 2 - 0.5) * (stack.rotors > size / 2),
        ]
    )


def _distinct(values: NDArray[Any]) -> NDArray[np.int64]:
    """How many different values each row holds."""
    ordered = np.sort(values, axis=1)
    return np.asarray(1 + (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1))
