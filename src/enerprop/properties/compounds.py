"""Molecules with all that the models need to know of them, worked out once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from enerprop.descriptors.graph import ELEMENTS, Array, GraphFeatures, graph_features
from enerprop.molecules.groups import GroupMatch, find_groups
from enerprop.physics.composition import composition, oxygen_balance_pct


@dataclass(frozen=True)
class Compounds:
    """Single molecules in standard form."""

    features: GraphFeatures
    counts: list[dict[str, int]]
    _matches: Iterable[list[GroupMatch]]  # read once, by `groups`, since most models never ask

    @classmethod
    def of(cls, mols: Sequence[Chem.Mol], groups: Iterable[list[GroupMatch]] | None = None) -> "Compounds":
        """Describe `mols`. Pass their `groups` if those are known already."""
        matches = map(find_groups, mols) if groups is None else groups
        return cls(graph_features(mols), [composition(mol) for mol in mols], matches)

    @cached_property
    def groups(self) -> list[list[GroupMatch]]:
        """The reactive ones, without advisories."""
        return [[match for match in found if match.group.kind != "advisory"] for found in self._matches]

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, rows: NDArray[np.int64]) -> "Compounds":
        """Some of the molecules."""
        return Compounds(
            self.features.take(rows), [self.counts[i] for i in rows], [self.groups[i] for i in rows]
        )

    @property
    def has_element(self) -> NDArray[np.bool_]:
        """Molecules by `ELEMENTS`."""
        return self.features.basic[:, : len(ELEMENTS)] > 0

    @property
    def has_nitro(self) -> NDArray[np.bool_]:
        """On carbon, nitrogen or oxygen."""
        return np.array(
            [any(match.group.family == "nitro" for match in found) for found in self.groups], bool
        )

    @cached_property
    def oxygen_balance_pct(self) -> Array:
        """By the UN formula."""
        return np.array([oxygen_balance_pct(counts) for counts in self.counts])

    @cached_property
    def explosive_share_pct(self) -> Array:
        """The share of heavy atoms that lie in explosive groups, leaving out mild ones such as a pyrazole."""
        atoms = [
            {atom for match in found if match.group.concern != "mild" for atom in match.atoms}
            for found in self.groups
        ]
        return np.asarray(100 * np.array([len(each) for each in atoms]) / self.features.heavy_atoms)
