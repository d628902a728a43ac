"""Counts over the atoms' surroundings, for what atom environments miss: they do not know a ring's size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import ELEMENTS, Array, GraphFeatures
from enerprop.descriptors.stacks import CLASSES, RING_SIZES

_HYDROGENS = len(ELEMENTS) + len(CLASSES)
_CLASS = slice(len(ELEMENTS), _HYDROGENS)
_RINGS = slice(_HYDROGENS + 1, _HYDROGENS + 1 + len(RING_SIZES))
_BONDED = slice(_RINGS.stop, _RINGS.stop + 4 * len(CLASSES))  # single, aromatic, double, triple
DISTANT = slice(_BONDED.stop, None)

# Saturated, unsaturated and aromatic carbon; other atoms; any atom.
_KIND_OF_CLASS = np.searchsorted(
    [CLASSES.index(name) for name in ("C", "sp2 C", "aromatic C")], range(len(CLASSES))
)
_KINDS = np.column_stack([np.eye(4)[_KIND_OF_CLASS], np.ones(len(CLASSES))]).astype(np.float32)
_SIZE_PAIRS = np.triu_indices(len(RING_SIZES))


def _crossed(features: GraphFeatures, flags: NDArray[Any], counts: NDArray[Any]) -> Array:
    """For each molecule, the sum over its atoms of each column of `flags` times each of `counts`."""
    atoms, columns = np.nonzero(flags)
    cells = features.owners[atoms] * flags.shape[1] + columns
    order = np.argsort(cells, kind="stable")
    filled, starts = np.unique(cells[order], return_index=True)
    sums = np.zeros((len(features) * flags.shape[1], counts.shape[1]))
    terms = flags[atoms, columns, None].astype(np.float32) * counts[atoms]
    sums[filled] = np.add.reduceat(terms[order], starts)
    return sums.reshape(len(features), flags.shape[1] * counts.shape[1])


def ring_members(features: GraphFeatures) -> Array:
    """The classes and bonds of the atoms in rings of each size. A double bond strains a small ring more."""
    atoms = features.surroundings
    return _crossed(features, atoms[:, _RINGS] > 0, np.hstack([atoms[:, _CLASS], atoms[:, _BONDED]]))


def ring_fusions(features: GraphFeatures) -> Array:
    """The kinds of atom that rings of each two sizes share."""
    rings = features.surroundings[:, _RINGS].astype(np.float32)
    first, second = _SIZE_PAIRS
    shared = np.minimum(rings[:, first] * (rings[:, second] - (first == second)), 3)
    return _crossed(features, shared, features.surroundings[:, _CLASS] @ _KINDS)


def nitrogen_chains(features: GraphFeatures) -> Array:
    """Whether a five-membered ring holds N=N-N(R), and whether it holds N=N-NH.

    With its bonds so fixed, the first loses N2 readily: 1-picryl-1,2,3-triazole is twenty times as sensitive
    as its 2-isomer.
    """
    atoms, imine = features.surroundings, CLASSES.index("=N")
    bonded = atoms[:, _BONDED].reshape(len(atoms), 4, len(CLASSES))
    middle = (atoms[:, _CLASS][:, imine] > 0) & (atoms[:, _RINGS][:, RING_SIZES.index(5)] > 0)
    middle &= bonded[:, 1:3, imine].any(axis=1)
    ends = [middle & bonded[:, :, CLASSES.index(name)].any(axis=1) for name in ("N", "NH")]
    return np.column_stack([np.bincount(features.owners, end, len(features)) > 0 for end in ends]).astype(
        float
    )
