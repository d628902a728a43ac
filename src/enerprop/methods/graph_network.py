"""Run the graph network that density, melting point and the Gaussian processes share.

It is written and fitted in training/network.py.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from enerprop.descriptors.graph import BASIC_NAMES, SHAPE_NAMES, Array, GraphFeatures, graph_features
from enerprop.methods.networks.runtime import Runtime

# Liquid densities and boiling points are learned only for what they teach of volume and cohesion.
ENDPOINTS = ("density", "liquid_density", "melting", "boiling")
_FIRST_COUNT = BASIC_NAMES.index("rings")
WHOLE_INPUTS = len(SHAPE_NAMES) + len(BASIC_NAMES) - _FIRST_COUNT


def network_inputs(features: GraphFeatures, volume_cm3_g: Array) -> dict[str, NDArray[Any]]:
    """`volume_cm3_g` is a first guess at the specific volume. Row `len(atoms)` stands for no neighbour."""
    rows = np.arange(len(features.neighbours))[:, None]
    return {
        "atoms": np.sqrt(features.surroundings, dtype=np.float32),
        "neighbours": np.where(features.neighbours == 0, len(rows), rows + features.neighbours),
        "owners": features.owners,
        "whole": np.hstack([features.shape, np.log1p(features.basic[:, _FIRST_COUNT:])], dtype=np.float32),
        "sizes": np.column_stack([features.heavy_atoms, features.mass_g_mol, volume_cm3_g]).astype(
            np.float32
        ),
    }


@dataclass(frozen=True)
class Readout:
    """What the network makes of each molecule."""

    values: Array  # by `ENDPOINTS`, in g/cm³ and °C
    atom_sums: Array  # the last layer over atoms, summed
    whole: Array  # the last layer over molecules

    def __getitem__(self, endpoint: str) -> Array:
        return self.values[:, ENDPOINTS.index(endpoint)]


@cache
def _filler() -> GraphFeatures:
    return graph_features([Chem.MolFromSmiles("CC")] * 2)


def read_out(network: Runtime, features: GraphFeatures, volume_cm3_g: Array) -> Readout:
    """A molecule's result does not depend on the others."""

    def inputs(rows: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
        block = GraphFeatures.join([features.take(rows), _filler()])
        return network_inputs(block, np.append(volume_cm3_g[rows], [1, 1]))

    values, vectors = (found.astype(float) for found in network.in_blocks(features.heavy_atoms, inputs))
    return Readout(values, *np.hsplit(vectors, 2))
