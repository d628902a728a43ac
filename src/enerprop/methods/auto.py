"""The learners of the shipped models, fitted to any property."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from rdkit import Chem
from sklearn.base import RegressorMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import assert_all_finite, check_is_fitted

from enerprop.descriptors.graph import GraphFeatures, graph_features
from enerprop.methods.additive_gp import AdditiveGP
from enerprop.methods.additive_trees import AdditiveTrees
from enerprop.methods.estimator import MoleculeEstimator
from enerprop.methods.fitted.auto import FittedAuto
from enerprop.validation.metrics import Floats, mae

Molecules = GraphFeatures | Iterable[str | Chem.Mol]

# How the sum of a molecule's contributions is divided by its size, as a power of its number of heavy atoms.
SCALINGS = {"a sum over atoms": 0.0, "between a sum and a mean over atoms": 0.5, "a mean over atoms": 1.0}
_CHOOSING_ROWS = 700
_GAUSSIAN_PROCESS_ROWS = 3000  # its memory grows with the square of the rows
_TREE_ROUNDS = 500


def _gaussian_process(features: GraphFeatures, y: Floats, power: float) -> tuple[AdditiveGP, Floats]:
    rows = len(y)
    return AdditiveGP.fit(
        features, features.heavy_atoms**-power, np.empty((rows, 0)), y, np.ones(rows), np.arange(rows)
    )


class Auto(RegressorMixin, MoleculeEstimator, FittedAuto):  # type: ignore[misc]
    """Contributions of atom environments, with a Gaussian process or, for large tables, boosted trees on top.

    `X` holds SMILES or RDKit molecules. Whether the property adds up over atoms (enthalpy), averages over
    them (density) or lies between is chosen by leave-one-out error; `errors_` holds each choice's.
    """

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Molecules, y: ArrayLike) -> Self:
        features, labels = self._features(X), column_or_1d(y, dtype=np.float64)
        assert_all_finite(labels, input_name="y")
        check_consistent_length(features.basic, labels)
        # In standard units, the result does not depend on the user's.
        self.spread_ = float(labels.std()) or 1.0
        labels = labels / self.spread_
        sample = np.sort(np.random.default_rng(self.random_state).permutation(len(labels))[:_CHOOSING_ROWS])
        trials = {
            name: _gaussian_process(features.take(sample), labels[sample], power)
            for name, power in SCALINGS.items()
        }
        self.errors_ = {
            name: self.spread_ * mae(labels[sample], held_out) for name, (_, held_out) in trials.items()
        }
        self.scaling_ = min(self.errors_, key=self.errors_.__getitem__)
        self.power_ = SCALINGS[self.scaling_]
        self.model_ = trials[self.scaling_][0]
        if len(labels) > _GAUSSIAN_PROCESS_ROWS:
            self.model_ = AdditiveTrees.fit(
                features, features.heavy_atoms**-self.power_, labels, _TREE_ROUNDS
            )
        elif len(labels) > len(sample):
            self.model_ = _gaussian_process(features, labels, self.power_)[0]
        return self

    def _features(self, X: Molecules) -> GraphFeatures:
        return X if isinstance(X, GraphFeatures) else graph_features(self.mols(X))

    def checked(self, X: Molecules) -> GraphFeatures:
        check_is_fitted(self)
        return self._features(X)
