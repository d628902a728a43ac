"""The atom environments that a model was trained on, and how often it saw each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import RADII, Array, GraphFeatures


@dataclass(frozen=True)
class Vocabulary:
    """Sorted environment identifiers. Column `len(vocabulary)` stands for every unknown one."""

    identifiers: NDArray[np.uint32]
    molecules: NDArray[np.int32]  # how many training molecules hold each
    radii: NDArray[np.int8]

    @classmethod
    def of(cls, features: GraphFeatures, least_molecules: int = 1) -> "Vocabulary":
        """The environments found in at least so many of the molecules."""
        identifiers, first, columns = np.unique(features.environments, return_index=True, return_inverse=True)
        holders = np.unique(columns.reshape(-1, RADII) * len(features) + features.owners[:, None])
        molecules = np.bincount(holders // len(features)).astype(np.int32)
        kept = molecules >= least_molecules
        return cls(identifiers[kept], molecules[kept], (first[kept] % RADII).astype(np.int8))

    def __len__(self) -> int:
        return len(self.identifiers)

    def columns(self, features: GraphFeatures) -> NDArray[np.int64]:
        """The column of each entry of `features.environments`."""
        distinct, places = features.distinct_environments
        nearest = self.identifiers.searchsorted(distinct).clip(max=len(self) - 1)
        return np.where(self.identifiers[nearest] == distinct, nearest, len(self)).take(places)

    def sparse_counts(self, features: GraphFeatures) -> Any:
        """Molecules by known environments, as a SciPy array; for fitting."""
        from scipy import sparse

        columns = self.columns(features).ravel()
        cells = (np.ones(len(columns)), (features.owners.repeat(RADII), columns))
        return sparse.csr_array(cells, shape=(len(features), len(self) + 1))[:, :-1]

    def dense_counts(self, features: GraphFeatures) -> Array:
        """Molecules by known environments; for a small vocabulary."""
        width = len(self) + 1
        cells = (features.owners[:, None] * width + self.columns(features)).ravel()
        return np.bincount(cells, minlength=len(features) * width).reshape(-1, width)[:, :-1].astype(float)

    def commonest(self, count: int) -> "Vocabulary":
        """The `count` environments that most molecules hold."""
        # Each batch of predictions asks, so only those that stand a chance are ranked.
        common = np.flatnonzero(self.molecules >= np.sort(self.molecules)[-count:].min())
        kept = np.sort(common[np.argsort(-self.molecules[common], kind="stable")[:count]])
        return Vocabulary(self.identifiers[kept], self.molecules[kept], self.radii[kept])
