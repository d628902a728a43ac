"""Hashes of the surroundings of atoms and bonds, and how often each was seen in training."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.methods.bondnet.graphs import Graphs, Ints

Keys = NDArray[np.uint64]

_STRAINED_SIZES = 2  # rings of three and four
_MOST_NEIGHBOURS = 6


def combine(*parts: NDArray[Any] | int) -> Keys:
    """One 64-bit hash of several integers, in order. Model files hold these keys, so it must never change."""
    key = np.zeros(1, np.uint64)
    for part in parts:
        # The finaliser of SplitMix64.
        key = key + np.asarray(part).astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        key = key ^ (key >> np.uint64(31))
    return key


def atom_types(graphs: Graphs, ring_sizes: int) -> Keys:
    """Element, formal charge, bonds of each order, and membership of the `ring_sizes` smallest rings."""
    orders = graphs.count_around(graphs.orders, 4) @ 16 ** np.arange(4)
    rings = (graphs.atom_rings[:, :ring_sizes] > 0) @ 2 ** np.arange(ring_sizes)
    return combine(graphs.atomic_numbers, graphs.formal_charges, orders, rings)


def with_neighbours(graphs: Graphs, types: Keys) -> Keys:
    """Each atom's key, widened by those of the atoms bonded to it."""
    around = np.zeros_like(types)
    np.add.at(around, graphs.centres, types[graphs.neighbours] * graphs.copies[graphs.neighbours])
    return combine(types, around)


@dataclass(frozen=True)
class Surroundings:
    """What lies round some bonds. Rows are bonds, and the second axis is their two atoms."""

    elements: NDArray[np.uint8]
    types: Keys
    shells: Keys  # type and neighbours
    neighbours: Keys  # the types of each atom's neighbours in order, padded with zeros

    @staticmethod
    def of(graphs: Graphs, bonds: Ints) -> "Surroundings":
        types = atom_types(graphs, _STRAINED_SIZES)
        order = np.lexsort((types[graphs.neighbours], graphs.centres))
        centres = graphs.centres[order]
        slots = np.arange(len(order)) - np.searchsorted(centres, centres)
        neighbours = np.zeros((len(types), _MOST_NEIGHBOURS), np.uint64)
        neighbours[centres, np.minimum(slots, _MOST_NEIGHBOURS - 1)] = types[graphs.neighbours[order]]
        ends = graphs.ends[bonds]
        return Surroundings(
            graphs.atomic_numbers[ends], types[ends], with_neighbours(graphs, types)[ends], neighbours[ends]
        )

    def take(self, rows: Ints) -> "Surroundings":
        return Surroundings(self.elements[rows], self.types[rows], self.shells[rows], self.neighbours[rows])

    @cached_property
    def kinds(self) -> Keys:
        """The kind of each bond: the types of its atoms, in either order."""
        return combine(self.types.sum(axis=1))


@dataclass(frozen=True)
class KeyTable:
    """A number for each known key, and zero for any other."""

    keys: Keys  # sorted
    values: NDArray[Any]

    @staticmethod
    def counting(*keys: Keys) -> "KeyTable":
        unique, counts = np.unique(np.concatenate(keys, axis=None), return_counts=True)
        return KeyTable(unique, counts.astype(np.int32))

    def __getitem__(self, keys: Keys) -> NDArray[Any]:
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[rows] == keys, self.values[rows], 0)
