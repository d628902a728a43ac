"""Molecules as flat arrays of atoms and bonds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from enerprop.molecules.editing import each_atom, each_bond

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Arrays = dict[str, NDArray[Any]]

SINGLE, DOUBLE, TRIPLE, AROMATIC = range(4)
_ORDERS = {Chem.BondType.DOUBLE: DOUBLE, Chem.BondType.TRIPLE: TRIPLE, Chem.BondType.AROMATIC: AROMATIC}
RING_SIZES = 6  # 3, 4, 5, 6, 7, and 8 or more
_OF_ATOMS = (Chem.Atom.GetAtomicNum, Chem.Atom.GetFormalCharge, Chem.Atom.GetTotalNumHs)
_OF_BONDS = (
    Chem.Bond.GetBeginAtomIdx,
    Chem.Bond.GetEndAtomIdx,
    Chem.Bond.GetBondType,
    Chem.Bond.GetIsConjugated,
)


@dataclass(frozen=True)
class Graphs:
    """Many molecules, end to end.

    The implicit hydrogens of one atom are one node, placed after the molecule's own atoms, and `copies` says
    how many it stands for. Such a node is always the second atom of its bond.
    """

    atom_counts: Ints  # nodes in each molecule
    bond_counts: Ints
    atomic_numbers: NDArray[np.uint8]
    formal_charges: NDArray[np.int8]
    copies: NDArray[np.uint8]
    atom_rings: NDArray[np.uint8]  # rings of each size through the atom
    local_ends: NDArray[np.int32]  # (bonds, 2), counted within the molecule
    orders: NDArray[np.uint8]
    conjugated: NDArray[np.uint8]
    bond_rings: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.atom_counts)

    @cached_property
    def atom_owners(self) -> Ints:
        return np.repeat(np.arange(len(self)), self.atom_counts)

    @cached_property
    def bond_owners(self) -> Ints:
        return np.repeat(np.arange(len(self)), self.bond_counts)

    @cached_property
    def ends(self) -> Ints:
        """The two nodes of each bond, counted over all the molecules."""
        return self.local_ends + np.repeat(starts(self.atom_counts), self.bond_counts)[:, None]

    @cached_property
    def centres(self) -> Ints:
        """Each bond is followed both ways: all of them from their first atom, then all from their second."""
        return self.ends.T.ravel()

    @cached_property
    def neighbours(self) -> Ints:
        return self.ends[:, ::-1].T.ravel()

    @cached_property
    def in_ring(self) -> NDArray[np.bool_]:
        """One flag a bond."""
        return np.asarray(self.bond_rings.any(axis=1))

    def count_around(self, kinds: NDArray[Any], kind_count: int) -> Ints:
        """How many bonds of each kind each atom has. `kinds` has one entry a bond, or one a direction."""
        cells = self.centres * kind_count + np.resize(kinds, len(self.centres))
        counts = np.bincount(cells, self.copies[self.neighbours], len(self.copies) * kind_count)
        return counts.reshape(-1, kind_count).astype(np.int64)

    def take(self, molecules: Ints) -> "Graphs":
        atoms, bonds = spans(self.atom_counts, molecules), spans(self.bond_counts, molecules)
        rows = [molecules] * 2 + [atoms] * 4 + [bonds] * 4
        return Graphs(
            *(getattr(self, field.name)[row] for field, row in zip(fields(self), rows, strict=True))
        )

    @staticmethod
    def join(parts: Sequence["Graphs"]) -> "Graphs":
        return Graphs(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Graphs)))


def starts(counts: Ints) -> Ints:
    return np.cumsum(counts) - counts


def spans(counts: Ints, chosen: Ints) -> Ints:
    """Positions of the members of the chosen runs, where run i holds `counts[i]` members."""
    sizes = counts[chosen]
    return np.repeat(starts(counts)[chosen] - starts(sizes), sizes) + np.arange(sizes.sum())


def to_graphs(mols: Iterable[Chem.Mol]) -> Graphs:
    """Read RDKit molecules. Atoms and bonds keep their indices; implicit hydrogens follow them."""
    atoms, bonds = _Table(_OF_ATOMS), _Table(_OF_BONDS)
    for mol in mols:
        rings = mol.GetRingInfo()
        atoms.add(list(each_atom(mol)), rings.AtomRings())
        bonds.add(list(each_bond(mol)), rings.BondRings())
    numbers, charges, hydrogens = atoms.columns()
    firsts, seconds, types, conjugated = bonds.columns()

    holders = np.flatnonzero(hydrogens)
    own_counts, owners = np.array(atoms.counts, np.int64), atoms.owners()[holders]
    added = np.bincount(owners, minlength=len(own_counts))
    nodes = np.arange(len(holders)) + (own_counts - starts(added))[owners]
    atom_places, bond_places = np.cumsum(own_counts)[owners], np.cumsum(bonds.counts, dtype=int)[owners]
    ends = (
        np.insert(firsts, bond_places, holders - starts(own_counts)[owners]),
        np.insert(seconds, bond_places, nodes),
    )
    orders = np.select([types == kind for kind in _ORDERS], list(_ORDERS.values()), SINGLE)
    return Graphs(
        own_counts + added,
        np.array(bonds.counts, np.int64) + added,
        np.insert(numbers.astype(np.uint8), atom_places, 1),
        np.insert(charges.astype(np.int8), atom_places, 0),
        np.insert(np.ones(len(numbers), np.uint8), atom_places, hydrogens[holders]),
        np.insert(atoms.ring_counts(), atom_places, 0, axis=0),
        np.column_stack(ends),
        np.insert(orders.astype(np.uint8), bond_places, SINGLE),
        np.insert(conjugated.astype(np.uint8), bond_places, 0),
        np.insert(bonds.ring_counts(), bond_places, 0, axis=0),
    )


class _Table:
    """What RDKit says of the atoms, or the bonds, of molecule after molecule."""

    def __init__(self, questions: Sequence[Callable[[Any], float]]) -> None:
        self.counts: list[int] = []
        self._answers: dict[Callable[[Any], float], list[float]] = {ask: [] for ask in questions}
        self._ring_cells: list[int] = []
        self._rows = 0

    def add(self, members: Sequence[Any], rings: Iterable[Sequence[int]]) -> None:
        for ask, answers in self._answers.items():
            answers += map(ask, members)
        for ring in rings:
            offset = self._rows * RING_SIZES + min(len(ring) - 3, RING_SIZES - 1)
            self._ring_cells += [offset + index * RING_SIZES for index in ring]
        self.counts.append(len(members))
        self._rows += len(members)

    def columns(self) -> list[NDArray[np.int32]]:
        return [np.fromiter(answers, np.int32, self._rows) for answers in self._answers.values()]

    def owners(self) -> Ints:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def ring_counts(self) -> NDArray[np.uint8]:
        counts = np.bincount(np.array(self._ring_cells, np.int64), minlength=self._rows * RING_SIZES)
        return np.minimum(counts, 3).astype(np.uint8).reshape(-1, RING_SIZES)
