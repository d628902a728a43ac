"""What RDKit says of molecules, as arrays.

Molecules of one size stack into arrays without padding, so that NumPy can describe them all in one step.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

Counts = NDArray[np.float32]  # whole numbers, in the type that multiplies fastest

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
    atom_rings: Counts  # rings of each size through the atom
    orders: NDArray[np.float64]  # of the bond to each other atom
    distances: NDArray[np.float64]  # to each other atom, in bonds
    # The rest are of the whole molecule.
    rings: Counts  # of each size
    largest_ring_system: NDArray[np.int64]
    bridgeheads: NDArray[np.int64]
    rotors: NDArray[np.int64]
    polar_area_a2: NDArray[np.float64]

    @classmethod
    def of(cls, mols: Sequence[Chem.Mol]) -> "Stack":
        """Each question is put to all the molecules in turn, which keeps RDKit's code for it in the cache."""
        size = mols[0].GetNumAtoms()
        identifiers = np.fromiter(_flat(map(_identifiers, mols)), np.uint32).reshape(len(mols), size, RADII)
        orders = np.array([Chem.GetAdjacencyMatrix(mol, useBO=True, force=True) for mol in mols])
        aromatic, degrees = (orders == 1.5).any(axis=2), np.count_nonzero(orders, axis=2)
        numbers, hydrogens, classes = _atom_kinds(mols, identifiers[..., 0], aromatic, degrees)
        rings = [mol.GetRingInfo().AtomRings() for mol in mols]
        in_ring, ring_sizes = _ring_tables(rings, size)
        # RDKit's rotors, not in the strict sense: single bonds outside rings, between atoms that can turn.
        can_turn = (degrees > 1) & (orders != 3).all(axis=2)
        is_rotor = (orders == 1) & (in_ring @ in_ring.swapaxes(1, 2) == 0) & can_turn[:, None]
        return cls(
            identifiers=identifiers,
            numbers=numbers,
            hydrogens=hydrogens,
            classes=classes,
            aromatic=aromatic,
            atom_rings=in_ring @ ring_sizes,
            orders=orders,
            distances=np.array([Chem.GetDistanceMatrix(mol) for mol in mols]),
            rings=ring_sizes.sum(axis=1),
            largest_ring_system=np.array(list(map(_largest_ring_system, rings))),
            bridgeheads=np.array(list(map(rdMolDescriptors.CalcNumBridgeheadAtoms, mols))),
            rotors=(is_rotor & can_turn[..., None]).sum(axis=(1, 2)) // 2,
            polar_area_a2=np.array(list(map(rdMolDescriptors.CalcTPSA, mols))),
        )


def like_sized(mols: Sequence[Chem.Mol]) -> Iterator[list[int]]:
    """The positions of the molecules, in sets that each make a `Stack`."""
    by_size = defaultdict(list)
    for row, mol in enumerate(mols):
        by_size[mol.GetNumAtoms()].append(row)
    for size, rows in by_size.items():
        step = _ATOM_PAIRS_AT_ONCE // size**2 + 1
        yield from (rows[start : start + step] for start in range(0, len(rows), step))


def _identifiers(mol: Chem.Mol) -> Sequence[Sequence[int]]:
    output = rdFingerprintGenerator.AdditionalOutput()
    output.AllocateAtomToBits()
    _MORGAN.GetSparseFingerprint(mol, additionalOutput=output)
    identifiers: Sequence[tuple[int, ...]] = output.GetAtomToBits()
    return identifiers if len(identifiers) > 1 else [identifiers[0][:1] * RADII]


def _flat(nested: Iterable[Iterable[Iterable[int]]]) -> Iterator[int]:
    return chain.from_iterable(chain.from_iterable(nested))


def _ring_tables(rings: Sequence[Sequence[Sequence[int]]], size: int) -> tuple[Counts, Counts]:
    """For each molecule: its atoms by the rings that they are in, and its rings by their size."""
    lengths = np.fromiter(map(len, chain.from_iterable(rings)), int)
    counts = np.array(list(map(len, rings)))
    owners, places = np.nonzero(np.arange(counts.max()) < counts[:, None])
    in_ring = np.zeros((len(rings), size, counts.max()), np.float32)
    in_ring[owners.repeat(lengths), np.fromiter(_flat(rings), int), places.repeat(lengths)] = 1
    sizes = np.zeros((len(rings), counts.max(), len(RING_SIZES)), np.float32)
    sizes[owners, places, np.minimum(lengths, RING_SIZES[-1]) - RING_SIZES[0]] = 1
    return in_ring, sizes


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
