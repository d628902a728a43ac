"""What DFT bond energies say of the additive model of gas enthalpy, before any measurement is seen.

Three bond energies give the enthalpy of a reaction between ordinary molecules, A-B + H2 → A-H + B-H. Such
reactions fix what substituents and their neighbours contribute, and leave rings and multiple bonds open.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rdkit import Chem
from scipy import linalg, sparse

from enerprop.datasets.dft_bonds import bde2020
from enerprop.descriptors.graph import Array, GraphFeatures, graph_features
from enerprop.descriptors.vocabulary import Vocabulary
from enerprop.methods.additive import AdditiveModel, design_matrix
from enerprop.methods.terms import Term
from enerprop.physics.kamlet_jacobs import J_PER_CAL

_HYDROGEN_BDE_KJ_MOL = 436
# A radical whose hydride is not in the table gets a free enthalpy, if it is this common.
_LEAST_USES = 15
_LEAST_MOLECULES = np.array([3, 3, 20])  # by the radius of an environment
_SPREAD_KJ_MOL = np.array([15, 6, 2, 30, 17, 6, 2, 0.8])  # of the coefficients in each block
_FREE_SPREAD_KJ_MOL, _MISFIT_KJ_MOL, _OUTLIER_KJ_MOL = 200, 8, 5


def hydrogenolyses(bonds: pd.DataFrame) -> tuple[Any, Array, list[str]]:
    """Reactions by species (molecules first, then free radicals), their enthalpies, and the molecules."""
    bonds = bonds.drop_duplicates(["molecule", "fragment1", "fragment2"])
    ends = bonds[["fragment1", "fragment2"]]
    to_hydrogen = (ends == "[H]").any(axis=1)
    radical = ends["fragment2"].where(ends["fragment1"] == "[H]", ends["fragment1"])
    hydrides = bonds.assign(radical=radical)[to_hydrogen].drop_duplicates("radical").set_index("radical")
    uses = ends[~to_hydrogen].stack().value_counts()
    free = uses.index[(uses >= _LEAST_USES) & ~uses.index.isin(hydrides.index)]
    bonds = bonds[~to_hydrogen & ends.isin({*hydrides.index, *free}).all(axis=1)]

    pieces = [bonds["fragment1"], bonds["fragment2"]]
    # Any typical value serves for a free radical.
    formed_kcal_mol = sum(piece.map(hydrides["bde"]).fillna(100) for piece in pieces)
    enthalpies = J_PER_CAL * (bonds["bde"] - formed_kcal_mol).to_numpy() + _HYDROGEN_BDE_KJ_MOL
    sides = [bonds["molecule"], *(piece.map(hydrides["molecule"]).fillna(piece) for piece in pieces)]
    molecules = sorted(set(pd.concat(sides)) - set(free))
    species = pd.Index([*molecules, *free])
    cells = (np.tile(np.arange(len(bonds)), 3), species.get_indexer(pd.concat(sides)))
    signs = np.repeat([-1.0, 1.0, 1.0], len(bonds))
    return sparse.csr_array((signs, cells), shape=(len(bonds), len(species))), enthalpies, molecules


@dataclass(frozen=True)
class DftPrior:
    """A normal distribution over the coefficients: its mean, and the Cholesky factor of its precision."""

    mean: AdditiveModel
    factor: NDArray[np.float32]  # the free radicals and a constant follow the coefficients

    @classmethod
    def fit(cls, bonds: pd.DataFrame) -> "DftPrior":
        """Bayesian regression on the reactions, with one step towards Student-t noise."""
        reactions, enthalpies, molecules = hydrogenolyses(bonds)
        features = graph_features([Chem.MolFromSmiles(smiles) for smiles in molecules])
        every = Vocabulary.of(features)
        kept = every.molecules >= _LEAST_MOLECULES[every.radii]
        vocabulary = Vocabulary(every.identifiers[kept], every.molecules[kept], every.radii[kept])
        counts, blocks = design_matrix(vocabulary, features, np.ones(len(features)))
        parts = [reactions[:, : len(molecules)] @ counts, reactions[:, len(molecules) :]]
        matrix = sparse.hstack([*parts, np.ones((len(enthalpies), 1))], format="csr")
        spread = np.append(_SPREAD_KJ_MOL[blocks], [_FREE_SPREAD_KJ_MOL] * (matrix.shape[1] - len(blocks)))
        weights = np.ones(len(enthalpies))
        for _ in range(2):
            weighted = matrix.T @ sparse.diags_array(weights / _MISFIT_KJ_MOL**2)
            factor = linalg.cholesky((weighted @ matrix).toarray() + np.diag(spread**-2.0), lower=True)
            mean = linalg.cho_solve((factor, True), weighted @ enthalpies)
            weights = 5 / (4 + ((enthalpies - matrix @ mean) / _OUTLIER_KJ_MOL) ** 2)
        return cls(AdditiveModel(vocabulary, mean[: len(blocks)]), factor.astype(np.float32))

    def term(self, features: GraphFeatures) -> Term:
        """What is left open, for a process fitted to enthalpies less `mean`. Its fit includes `mean`."""
        counts, _ = design_matrix(self.mean.vocabulary, features, np.ones(len(features)))
        columns = np.zeros((len(self.factor), len(features)), np.float32)
        columns[: counts.shape[1]] = counts.T.toarray()
        whitened = linalg.solve_triangular(self.factor, columns, lower=True).astype(float)

        def fitted(weights: Array) -> AdditiveModel:
            change = linalg.solve_triangular(self.factor, whitened @ weights, lower=True, trans="T")
            return AdditiveModel(self.mean.vocabulary, self.mean.coefficients + change[: counts.shape[1]])

        return Term(whitened.T @ whitened, fitted)


@cache
def dft_prior() -> DftPrior:
    """From bde2020. Its labels are computed, so it serves every fold."""
    return DftPrior.fit(bde2020())
