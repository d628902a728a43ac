"""What RDKit says of molecules, as arrays.

Molecules of one size stack into arrays without padding, so that NumPy can describe them all in one step.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

RADII = 3
RING_SIZES = range(3, 9)  # the last stands for all larger ones too
CLASSES = (
    *("CH3", "CH2", "CH", "C", "sp2 CH", "sp2 C", "aromatic CH", "aromatic C"),
    *("NH", "N", "=N", "N+", "OH", "O", "=O", "F", "halogen", "other"),
)
_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=RADII - 1, includeRedundantEnvironments=True)
_ATOM_PAIRS_AT_ONCE = 50_000  # keeps the arrays in the processor's cache


@dataclass(frozen=True)
class Stack:
    """Connected molecules with equally many atoms. The first axis is the molecule, and the next the atom."""

    identifiers: NDArray[np.uint32]  # Morgan's, for each radius
    numbers: NDArray[np.int64]
    hydrogens: NDArray[np.int64]
    classes: NDArray[np.int64]  # places in CLASSES
    aromatic: NDArray[np.bool_]
    atom_rings: NDArray[np.int64]  # rings of each size through the atom
    orders: NDArray[np.float64]  # of the bond to each other atom
    distances: NDArray[np.float64]  # to each other atom, in bonds
    # The rest are of the whole molecule.
    rings: NDArray[np.int64]  # of each size
    largest_ring_system: NDArray[np.float64]
    bridgeheads: NDArray[np.float64]
    rotors: NDArray[np.float64]
    polar_area_a2: NDArray[np.float64]

    @classmethod
    def of(cls, mols: Sequence[Chem.Mol]) -> "Stack":
        size = mols[0].GetNumAtoms()
        by_atom, order_layers, distance_layers, rings, wholes = zip(*map(_ask, mols), strict=True)
        identifiers = np.fromiter(_flat(by_atom), np.uint32).reshape(len(mols), size, RADII)
        orders = np.array(order_layers)
        aromatic, degrees = (orders == 1.5).any(axis=2), np.count_nonzero(orders, axis=2)
        numbers, hydrogens, classes = _atom_kinds(mols, identifiers[..., 0], aromatic, degrees)
        atom_rings, ring_counts = _count_rings(rings, size)
        atoms = (identifiers, numbers, hydrogens, classes, aromatic, atom_rings)
        return cls(*atoms, orders, np.array(distance_layers), ring_counts, *np.array(wholes).T)


def like_sized(mols: Sequence[Chem.Mol]) -> Iterator[list[int]]:
    """The positions of the molecules, in sets that each make a `Stack`."""
    by_size = defaultdict(list)
    for row, mol in enumerate(mols):
        by_size[mol.GetNumAtoms()].append(row)
    for size, rows in by_size.items():
        step = _ATOM_PAIRS_AT_ONCE // size**2 + 1
        yield from (rows[start : start + step] for start in range(0, len(rows), step))


def _ask(mol: Chem.Mol) -> tuple[Any, ...]:
    output = rdFingerprintGenerator.AdditionalOutput()
    output.AllocateAtomToBits()
    _MORGAN.GetSparseCountFingerprint(mol, additionalOutput=output)
    identifiers, rings = output.GetAtomToBits(), mol.GetRingInfo().AtomRings()
    return (
        identifiers if len(identifiers) > 1 else [identifiers[0][:1] * RADII],
        Chem.GetAdjacencyMatrix(mol, useBO=True, force=True),
        Chem.GetDistanceMatrix(mol),
        rings,
        (
            _largest_ring_system(rings),
            rdMolDescriptors.CalcNumBridgeheadAtoms(mol) if len(rings) > 1 else 0,
            rdMolDescriptors.CalcNumRotatableBonds(mol, False),
            rdMolDescriptors.CalcTPSA(mol),
        ),
    )


def _flat(nested: Sequence[Sequence[Sequence[int]]]) -> Iterator[int]:
    return chain.from_iterable(chain.from_iterable(nested))


def _count_rings(
    rings: Sequence[Sequence[Sequence[int]]], size: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The rings of each size through each atom, and in each molecule."""
    lengths = np.fromiter(map(len, chain.from_iterable(rings)), int)
    owners = np.repeat(np.arange(len(rings)), list(map(len, rings)))
    columns = np.minimum(lengths, RING_SIZES[-1]) - RING_SIZES[0]
    by_atom, by_molecule = (np.zeros((len(rings), *atoms, len(RING_SIZES)), int) for atoms in ([size], []))
    np.add.at(by_atom, (owners.repeat(lengths), np.fromiter(_flat(rings), int), columns.repeat(lengths)), 1)
    np.add.at(by_molecule, (owners, columns), 1)
    return by_atom, by_molecule


def _largest_ring_system(rings: Sequence[Sequence[int]]) -> int:
    systems: list[set[int]] = []
    for ring in rings:
        joined = set(ring)
        for system in [system for system in systems if not joined.isdisjoint(system)]:
            joined |= system
            systems.remove(system)
        systems.append(joined)
    return max(map(len, systems), default=0)


_KINDS: dict[int, tuple[int, int, int]] = {}


def _atom_kinds(
    mols: Sequence[Chem.Mol],
    identifiers: NDArray[np.uint32],
    aromatic: NDArray[np.bool_],
    degrees: NDArray[np.int64],
) -> NDArray[np.int64]:
    """The atomic numbers, the hydrogens and the classes.

    A Morgan identifier of radius 0 fixes element, hydrogens and charge, so one atom of each kind is asked
    for them: calls into RDKit are most of the cost. The degree tells if a hydrogen is drawn, as in [H]/N=C.
    """
    kinds = ((degrees * 2 + aromatic) << 32) + identifiers
    keys, firsts, places = np.unique(kinds, return_index=True, return_inverse=True)
    for key, first in zip(keys.tolist(), firsts.tolist(), strict=True):
        if key not in _KINDS:
            row, index = divmod(first, identifiers.shape[1])
            atom = mols[row].GetAtomWithIdx(index)
            _KINDS[key] = atom.GetAtomicNum(), atom.GetTotalNumHs(), CLASSES.index(_atom_class(atom))
    return np.array([_KINDS[key] for key in keys.tolist()]).T.take(places, axis=1)


def _atom_class(atom: Chem.Atom) -> str:
    number, degree = atom.GetAtomicNum(), atom.GetDegree()
    hydrogens: int = atom.GetTotalNumHs()
    if number == 6:
        if atom.GetIsAromatic():
            return "aromatic CH" if hydrogens else "aromatic C"
        if hydrogens + degree < 4:
            return "sp2 CH" if hydrogens else "sp2 C"
        return ("C", "CH", "CH2", "CH3", "CH3")[hydrogens]
    if number == 7:
        return "N+" if atom.GetFormalCharge() > 0 else "NH" if hydrogens else "N" if degree == 3 else "=N"
    if number == 8:
        return "OH" if hydrogens else "O" if degree == 2 else "=O"
    return "F" if number == 9 else "halogen" if number in (17, 35, 53) else "other"
