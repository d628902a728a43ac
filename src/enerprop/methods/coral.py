"""CORAL (Toropov and Toropova): a line through the sum of optimised correlation weights of attributes."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rdkit import Chem
from scipy import sparse
from sklearn.base import RegressorMixin, TransformerMixin, clone
from sklearn.feature_extraction import DictVectorizer
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from enerprop.descriptors.coral import coral_attributes
from enerprop.methods.estimator import MatrixEstimator, MoleculeEstimator
from enerprop.methods.fitted.coral import FittedCoral
from enerprop.methods.linear import Mlr
from enerprop.validation.metrics import Floats, pearson
from enerprop.validation.splits import ACTIVE, CALIBRATION, PASSIVE, equal_parts

TargetFunction = Literal["TF0", "TF1", "TF2", "TF3"]

# The weights of IIC and of CII in each target function.
TARGET_FUNCTIONS: dict[TargetFunction, tuple[float, float]] = {
    "TF0": (0.0, 0.0),
    "TF1": (0.5, 0.0),
    "TF2": (0.0, 0.3),
    "TF3": (0.5, 0.3),
}


class CoralAttributes(TransformerMixin, MoleculeEstimator):  # type: ignore[misc]
    """Turns SMILES or RDKit molecules into sparse counts of the attributes seen in `fit`."""

    def fit(self, X: Iterable[str | Chem.Mol], y: ArrayLike | None = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str | Chem.Mol], y: ArrayLike | None = None) -> sparse.csr_matrix:
        self.vectoriser_ = DictVectorizer()
        return self.vectoriser_.fit_transform(map(coral_attributes, self.mols(X)))

    def transform(self, X: Iterable[str | Chem.Mol]) -> sparse.csr_matrix:
        check_is_fitted(self)
        return self.vectoriser_.transform(map(coral_attributes, self.mols(X)))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        return np.asarray(self.vectoriser_.get_feature_names_out())


class Coral(RegressorMixin, MatrixEstimator, FittedCoral):  # type: ignore[misc]
    """y = C0 + C1 · DCW(T, N), from a matrix of attribute counts.

    The rows are dealt into active training, passive training and calibration sets, unless `fit` is given
    their `roles`. An attribute in fewer than `threshold` (T) active rows is rare and weighs 0. The others
    start near 0 and are optimised for `epochs` (N). With `search`, T and N are upper limits, and the pair
    with the best calibration r is kept, as `threshold_` and `epochs_`.
    """

    _ALLOWED: ClassVar = {"accept_sparse": "csr"}

    def __init__(
        self,
        target_function: TargetFunction = "TF3",
        threshold: int = 7,
        epochs: int = 35,
        search: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.target_function = target_function
        self.threshold = threshold
        self.epochs = epochs
        self.search = search
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: ArrayLike, roles: ArrayLike | None = None) -> Self:
        if self.target_function not in TARGET_FUNCTIONS:
            raise ValueError(f"target_function must be TF0, TF1, TF2 or TF3, not {self.target_function!r}")
        if min(self.threshold, self.epochs) < 1:
            raise ValueError(
                f"threshold and epochs must be at least 1, not {self.threshold} and {self.epochs}"
            )
        values, labels = self.checked_training(X, y, fewest_rows=9)
        counts, rng = sparse.csr_array(values), np.random.default_rng(self.random_state)
        self.roles_ = equal_parts(len(labels), 3, rng) if roles is None else np.asarray(roles)
        parts = [np.flatnonzero(self.roles_ == role) for role in (ACTIVE, PASSIVE, CALIBRATION)]
        if min(map(len, parts)) < 3 or sum(map(len, parts)) != len(labels):
            raise ValueError("roles must give every row a role of 0, 1 or 2, and each role at least 3 rows")
        self.frequencies_ = np.array([(counts[part] != 0).sum(axis=0) for part in parts])

        calibration, best = counts[parts[CALIBRATION]], -np.inf
        for threshold in range(1 if self.search else self.threshold, self.threshold + 1):
            columns = np.flatnonzero(self.frequencies_[ACTIVE] >= threshold)
            history, targets = self._optimise(counts[:, columns], labels, parts, rng)
            dcw = calibration[:, columns] @ history.T
            for epoch in range(0 if self.search else self.epochs - 1, self.epochs):
                if (r := np.nan_to_num(pearson(labels[parts[CALIBRATION]], dcw[:, epoch]), nan=-1)) > best:
                    best, self.target_ = r, targets[epoch]
                    self.threshold_, self.epochs_ = threshold, epoch + 1
                    self.columns_, self.weights_ = columns, history[epoch].copy()

        active = counts[parts[ACTIVE]]
        self.equation_ = Mlr().fit(self.dcw(active)[:, None], labels[parts[ACTIVE]])
        self.defects_ = _attribute_defects(self.frequencies_[:, self.columns_], [len(part) for part in parts])
        self.defect_limit_ = 2 * float(self.defect(active).mean())
        return self

    def _optimise(
        self, counts: sparse.csr_array, y: Floats, parts: Sequence[NDArray[np.intp]], rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        # Numba is slow to import, and the other methods do without it.
        from enerprop.methods.coral_optimiser import optimise

        order, width = np.concatenate(parts), counts.shape[1]
        by_column = sparse.csc_array(counts[order]).sorted_indices()
        history, targets = optimise(
            by_column.indptr.astype(np.int64),
            by_column.indices.astype(np.int64),
            by_column.data,
            (y[order] - y.mean()) / (y.std() or 1),
            np.cumsum([len(part) for part in parts[:2]], dtype=np.int64),
            # CORAL starts near 1. That fits no better, and leaves common attributes looking like promoters.
            rng.uniform(-0.1, 0.1, width),
            rng.permuted(np.tile(np.arange(width, dtype=np.int64), (self.epochs, 1)), axis=1),
            rng.choice([-1.0, 1.0], size=(self.epochs, width)),
            *TARGET_FUNCTIONS[self.target_function],
        )
        return history, targets


def _attribute_defects(frequencies: NDArray[np.int64], sizes: Sequence[int]) -> Floats:
    shares = frequencies / np.array(sizes)[:, None]
    a, b = [ACTIVE, ACTIVE, PASSIVE], [PASSIVE, CALIBRATION, CALIBRATION]
    return np.asarray((np.abs(shares[a] - shares[b]) / (frequencies[a] + frequencies[b]).clip(1)).sum(axis=0))


def repeated_weights(model: Coral, X: Any, y: ArrayLike, runs: int = 3) -> Floats:
    """A row of weights for each of `runs` optimisations on the model's sets, the first being its own.

    Signs are those of the effect on y. A promoter of increase is positive in every row.
    """
    again = clone(model).set_params(threshold=model.threshold_, epochs=model.epochs_, search=False)
    seeds = np.random.default_rng(model.random_state).integers(2**31, size=runs - 1)
    fits = [
        model,
        *(clone(again).set_params(random_state=int(seed)).fit(X, y, model.roles_) for seed in seeds),
    ]
    return np.array([fit.weights_ * np.sign(fit.equation_.coef_[0]) for fit in fits])
