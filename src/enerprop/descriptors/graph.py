"""The graph features that all shipped models share, computed once for each molecule.

- Environments: counts of each atom's surroundings out to 0, 1 and 2 bonds (Morgan identifiers).
- Counts: elements, rings, bonds by order, and pairs of atom classes up to four bonds apart. The pairs see
  what environments miss: ortho groups, crowding and internal hydrogen bonds.
- Shape: numbers that do not add up over atoms, such as symmetry and compactness.
- Surroundings and neighbours: what the graph network reads of each atom.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

Array = NDArray[np.float64]

RADII = 3
ELEMENTS = ("H", "C", "N", "O", "F", "Cl", "Br", "I", "S", "P", "Si", "B", "other")
_TABLE = Chem.GetPeriodicTable()
_NUMBERS = [_TABLE.GetAtomicNumber(symbol) for symbol in ELEMENTS[:-1]]
_ELEMENT_COLUMN = np.array([_NUMBERS.index(z) if z in _NUMBERS else len(_NUMBERS) for z in range(119)])
_MASSES = np.array([0.0] + [_TABLE.GetAtomicWeight(z) for z in range(1, 119)])
_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=RADII - 1, includeRedundantEnvironments=True)

_CLASSES = (
    *("CH3", "CH2", "CH", "C", "sp2 CH", "sp2 C", "aromatic CH", "aromatic C"),
    *("NH", "N", "=N", "N+", "OH", "O", "=O", "F", "halogen", "other"),
)
_PAIR_DISTANCES = np.arange(1, 5)[:, None, None]
_UPPER = np.triu_indices(len(_CLASSES))
_RING_SIZES = range(3, 9)
_BOND_ORDERS = np.array([1, 1.5, 2, 3])[:, None, None]
_FURTHER_DISTANCES = np.arange(2, 6)[:, None, None]

NEIGHBOURS = 4
SURROUNDINGS = (
    len(ELEMENTS) + 1 + len(_RING_SIZES) + len(_CLASSES) * (1 + len(_BOND_ORDERS) + len(_FURTHER_DISTANCES))
)

BASIC_NAMES = (
    *ELEMENTS,
    *_CLASSES,
    *(f"rings of {size}" for size in _RING_SIZES),
    *("rings", "aromatic atoms", "ring atoms", "fused atoms", "bridgeheads", "double bonds", "triple bonds"),
    *("rotors", "donor H", "polar area / 20", "heavy atoms"),
)
PAIRS = len(_PAIR_DISTANCES) * len(_UPPER[0])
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


def graph_features(mols: Sequence[Chem.Mol]) -> GraphFeatures:
    """Features of connected molecules without explicit hydrogens."""
    rows = [_features(mol) for mol in mols]
    return GraphFeatures(
        np.concatenate([np.empty((0, RADII), np.uint32), *(row[0] for row in rows)]),
        np.array([row[1] for row in rows], float).reshape(-1, len(BASIC_NAMES)),
        np.array([row[2] for row in rows], np.float32).reshape(-1, PAIRS),
        np.array([row[3] for row in rows], float).reshape(-1, len(SHAPE_NAMES)),
        np.concatenate([np.empty((0, SURROUNDINGS), np.uint8), *(row[4] for row in rows)]),
        np.concatenate([np.empty((0, NEIGHBOURS), np.int16), *(row[5] for row in rows)]),
    )


def without_parts(mol: Chem.Mol, parts: Sequence[Sequence[int]]) -> GraphFeatures:
    """One row for each part: the features of `mol` less those atoms' share, their neighbours unchanged."""
    whole = graph_features([mol])
    numbers, hydrogens, classes = np.array([_describe(atom) for atom in mol.GetAtoms()]).T
    atoms = np.arange(len(numbers))
    hidden = np.array([np.isin(atoms, part) for part in parts])
    shares = np.zeros((len(atoms), whole.basic.shape[1]))
    shares[atoms, _ELEMENT_COLUMN[numbers]] = shares[atoms, len(ELEMENTS) + classes] = shares[:, -1] = 1
    shares[:, 0] += hydrogens
    shape = whole.shape.repeat(len(parts), 0)
    shape[:, 0] = np.log(whole.mass_g_mol - hidden @ (_MASSES[numbers] + _MASSES[1] * hydrogens))
    distances, members = Chem.GetDistanceMatrix(mol), np.eye(len(_CLASSES))[classes]
    pairs = np.array([_pairs(members * kept[:, None], distances) for kept in ~hidden], np.float32)
    environments = np.concatenate([whole.environments[kept] for kept in ~hidden])
    surroundings = np.concatenate([whole.surroundings[kept] for kept in ~hidden])
    neighbours = np.concatenate([_neighbours(distances[np.ix_(kept, kept)] == 1) for kept in ~hidden])
    return GraphFeatures(environments, whole.basic - hidden @ shares, pairs, shape, surroundings, neighbours)


def _neighbours(bonded: NDArray[np.bool_]) -> NDArray[np.int16]:
    """An atom's fifth and sixth bonds are left out at both their ends."""
    kept = bonded & (bonded.cumsum(axis=1) <= NEIGHBOURS)
    kept &= kept.T
    atoms, others = np.nonzero(kept)
    neighbours = np.zeros((len(bonded), NEIGHBOURS), np.int16)
    neighbours[atoms, kept.cumsum(axis=1)[atoms, others] - 1] = others - atoms
    return neighbours


def _pairs(members: Array, distances: Array) -> Array:
    return np.asarray(members.T @ (distances == _PAIR_DISTANCES) @ members)[:, *_UPPER].ravel()


def _atom_class(number: int, hydrogens: int, degree: int, aromatic: bool, charge: int) -> str:
    if number == 6:
        if aromatic:
            return "aromatic CH" if hydrogens else "aromatic C"
        if hydrogens + degree < 4:
            return "sp2 CH" if hydrogens else "sp2 C"
        return ("C", "CH", "CH2", "CH3", "CH3")[hydrogens]
    if number == 7:
        return "N+" if charge > 0 else "NH" if hydrogens else "N" if degree == 3 else "=N"
    if number == 8:
        return "OH" if hydrogens else "O" if degree == 2 else "=O"
    return "F" if number == 9 else "halogen" if number in (17, 35, 53) else "other"


# A Morgan identifier of radius 0 fixes element, hydrogens, degree and charge, so one atom of each kind
# is asked for them: calls into RDKit are most of the cost.
_KINDS: dict[tuple[int, bool], tuple[int, int, int]] = {}


def _describe(atom: Chem.Atom) -> tuple[int, int, int]:
    """Atomic number, hydrogens and class."""
    number, hydrogens = atom.GetAtomicNum(), atom.GetTotalNumHs()
    name = _atom_class(number, hydrogens, atom.GetDegree(), atom.GetIsAromatic(), atom.GetFormalCharge())
    return number, hydrogens, _CLASSES.index(name)


def _features(mol: Chem.Mol) -> tuple[Any, ...]:
    size = mol.GetNumAtoms()
    output = rdFingerprintGenerator.AdditionalOutput()
    output.AllocateAtomToBits()
    _MORGAN.GetSparseCountFingerprint(mol, additionalOutput=output)
    identifiers = output.GetAtomToBits() if size > 1 else [output.GetAtomToBits()[0][:1] * RADII]
    orders = Chem.GetAdjacencyMatrix(mol, useBO=True, force=True)
    aromatic = (orders == 1.5).any(axis=1)
    keys = zip((atom[0] for atom in identifiers), aromatic.tolist(), strict=True)
    kinds = [
        _KINDS.get(k) or _KINDS.setdefault(k, _describe(mol.GetAtomWithIdx(i))) for i, k in enumerate(keys)
    ]
    numbers, hydrogens, classes = np.array(kinds).T

    distances = Chem.GetDistanceMatrix(mol)
    pairs = _pairs(np.eye(len(_CLASSES))[classes], distances)
    elements = np.bincount(_ELEMENT_COLUMN[numbers], minlength=len(ELEMENTS))
    elements[0] = hydrogens.sum()
    rings = mol.GetRingInfo().AtomRings()
    ring_sizes = [min(len(ring), _RING_SIZES[-1]) for ring in rings]
    ring_memberships = np.bincount(np.fromiter(chain.from_iterable(rings), int), minlength=size)
    polar = (numbers == 7) | (numbers == 8)
    rotors = rdMolDescriptors.CalcNumRotatableBonds(mol, False)
    basic: list[Any] = [
        *elements.tolist(),
        *np.bincount(classes, minlength=len(_CLASSES)).tolist(),
        *(ring_sizes.count(ring_size) for ring_size in _RING_SIZES),
        len(rings),
        np.count_nonzero(aromatic),
        np.count_nonzero(ring_memberships),
        np.count_nonzero(ring_memberships > 1),
        rdMolDescriptors.CalcNumBridgeheadAtoms(mol) if len(rings) > 1 else 0,
        np.count_nonzero(orders == 2) / 2,
        np.count_nonzero(orders == 3) / 2,
        rotors,
        hydrogens @ polar,
        rdMolDescriptors.CalcTPSA(mol) / 20,
        size,
    ]

    mass = _MASSES[numbers].sum() + _MASSES[1] * elements[0]
    reach = distances.sum(axis=1)
    # Atoms with equal surroundings and equal distance sums are, near enough, related by symmetry.
    distinct = len(set(zip((atom[-1] for atom in identifiers), reach.tolist(), strict=True)))
    diameter = distances.max()
    shape = [
        np.log(mass),
        mass / (size + elements[0]),
        np.log(size / distinct),
        len({atom[-1] for atom in identifiers}) / size,
        diameter,
        reach.sum() / size**2,
        diameter / np.sqrt(size),
        np.count_nonzero(distances == 3) / size,
        polar @ distances @ polar / max(int(polar.sum()), 1) ** 2 / max(diameter, 1),
        _largest_ring_system(rings),
        (diameter % 2 - 0.5) * (rotors > size / 2),
    ]
    members, in_rings = np.eye(len(_CLASSES))[classes], np.zeros((size, len(_RING_SIZES)))
    for ring, ring_size in zip(rings, ring_sizes, strict=True):
        in_rings[list(ring), ring_size - _RING_SIZES[0]] += 1
    own = [np.eye(len(ELEMENTS))[_ELEMENT_COLUMN[numbers]], members, hydrogens[:, None], in_rings]
    around = [*((orders == _BOND_ORDERS) @ members), *((distances == _FURTHER_DISTANCES) @ members)]
    surroundings = np.hstack([*own, *around]).clip(max=255).astype(np.uint8)
    return np.array(identifiers, np.uint32), basic, pairs, shape, surroundings, _neighbours(orders > 0)


def _largest_ring_system(rings: Sequence[Sequence[int]]) -> int:
    systems: list[set[int]] = []
    for ring in rings:
        joined = [system for system in systems if not system.isdisjoint(ring)]
        systems = [system for system in systems if system not in joined] + [set(ring).union(*joined)]
    return max(map(len, systems), default=0)
