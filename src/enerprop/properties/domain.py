"""Where a model may speak. Outside its domain a number is withheld, with the reason."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import ELEMENTS, Array
from enerprop.properties.compounds import Compounds
from enerprop.properties.energetic_limits import EnergeticLimits

# Table sizes, and how many compounds of such a table must hold an element.
_LEAST_WITH_ELEMENT = ((250, 1000, 10_000, 40_000), (2, 5, 5, 20))
_SIZE_ALLOWANCE = 1.25
_EDGE_QUANTILE, _OUTSIDE_QUANTILE = 0.85, 0.995


@dataclass(frozen=True)
class Domain:
    """Limits on elements, size and novelty, which is the mean strangeness of a molecule's environments."""

    elements: list[str]
    most_heavy_atoms: int
    edge_novelty: float
    outside_novelty: float
    energetic: EnergeticLimits | None

    @classmethod
    def fit(
        cls, compounds: Compounds, novelty: Array, energetic: EnergeticLimits | None, least_with_element: int
    ) -> "Domain":
        """From the training molecules, and the novelty of each to the others."""
        holders = compounds.has_element.sum(axis=0)
        least = max(least_with_element, np.interp(len(compounds), *_LEAST_WITH_ELEMENT))
        return cls(
            [element for element, count in zip(ELEMENTS, holders, strict=True) if count >= least],
            int(_SIZE_ALLOWANCE * np.quantile(compounds.features.heavy_atoms, 0.999)),
            float(np.quantile(novelty, _EDGE_QUANTILE)),
            float(np.quantile(novelty, _OUTSIDE_QUANTILE)),
            energetic,
        )

    def judge(
        self, compounds: Compounds, novelty: Array, new_atom: NDArray[np.bool_]
    ) -> tuple[list[str], list[str]]:
        """Each molecule's `inside`, `edge` or `outside`, and the reason for `outside`."""
        reasons = self.energetic.reasons(compounds) if self.energetic else [""] * len(compounds)
        sizes = compounds.features.heavy_atoms
        for row, counts in enumerate(compounds.counts):
            if reasons[row]:
                continue
            if rare := [element for element in counts if element not in self.elements]:
                reasons[row] = f"too few training compounds contain {', '.join(rare)}"
            elif sizes[row] > self.most_heavy_atoms:
                reasons[row] = f"the model is limited to {self.most_heavy_atoms} heavy atoms"
            elif new_atom[row]:
                reasons[row] = "one atom is bonded in a way that no training compound shows"
            elif novelty[row] > self.outside_novelty:
                reasons[row] = "the structure is too unlike the training compounds"
        labels = np.where(novelty > self.edge_novelty, "edge", "inside").tolist()
        return [
            "outside" if reason else label for reason, label in zip(reasons, labels, strict=True)
        ], reasons
