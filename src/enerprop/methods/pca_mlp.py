"""The learning pipeline of the quantum-descriptor paper (doi:10.1021/acs.jctc.5c00865, 3.5 and 4.2.1)."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, ParameterGrid
from sklearn.neural_network import MLPRegressor

from enerprop.errors import InputError
from enerprop.methods.estimator import MatrixEstimator
from enerprop.methods.fitted.pca import FittedPca, Learned, Reduction
from enerprop.methods.linear import autoscaling
from enerprop.methods.selection import pretreat
from enerprop.validation.metrics import Floats

CORRELATION_LIMIT = 0.7
VARIANCE_KEPT = 0.99
# The paper does not give its grids. The target is standardised, so these suit any unit.
GRIDS: dict[str, dict[str, list[Any]]] = {
    "linear": {},
    "ridge": {"alpha": [0.1, 1.0, 10.0, 100.0]},
    "kernel ridge": {"alpha": [0.001, 0.01, 0.1, 1.0], "gamma": [0.001, 0.004, 0.016, 0.064]},
    "mlp": {"alpha": [0.3, 3.0], "hidden_layer_sizes": [(8,), (32,)]},
}
_SEARCH_FOLDS = 4
_SEARCH_ROWS = 2000
_KERNEL_ROWS = 8000  # a kernel matrix of half a gigabyte


def reduction(x: Floats, y: Floats) -> Reduction:
    """Of columns correlated above 0.7, keep the one nearest the target; then keep 99 % of the variance."""
    fill = np.nanmedian(np.where(np.isnan(x).all(axis=0), 0.0, x), axis=0)
    x = np.where(np.isnan(x), fill, x)
    kept = pretreat(x, y, CORRELATION_LIMIT)
    if not kept:
        raise InputError("no descriptor varies among the training molecules")
    mean, spread = autoscaling(x[:, kept])
    components = PCA(VARIANCE_KEPT, svd_solver="full").fit((x[:, kept] - mean) / spread).components_
    return Reduction(np.array(kept), fill[kept], mean, (components / spread).T)


def _learn(learner: str, settings: dict[str, Any], x: Floats, y: Floats, seed: int | None) -> Learned:
    if learner == "mlp":
        network = MLPRegressor(activation="tanh", solver="lbfgs", max_iter=150, random_state=seed, **settings)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(x, y)
        return Learned(network.coefs_, network.intercepts_)
    if learner == "kernel ridge":
        duals = KernelRidge(kernel="rbf", **settings).fit(x, y).dual_coef_
        return Learned([duals], [np.zeros(1)], x, settings["gamma"])
    line = (Ridge if learner == "ridge" else LinearRegression)(**settings).fit(x, y)
    return Learned([line.coef_], [np.atleast_1d(line.intercept_)])


class PcaRegressor(RegressorMixin, MatrixEstimator, FittedPca):  # type: ignore[misc]
    """Correlation filter, PCA, and the best of linear, ridge, kernel ridge and MLP regression.

    The learner and its settings are chosen by cross-validated squared error, with the filter and the PCA
    fitted again inside each fold. A missing descriptor takes the training median.
    After `fit`, `learner_` and `settings_` name the winner and `reduction_.columns` the descriptors kept.
    """

    _ALLOWED: ClassVar = {"ensure_all_finite": "allow-nan"}

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        x, target = self.checked_training(X, y, _SEARCH_FOLDS)
        self.centre_, self.spread_ = float(target.mean()), float(target.std()) or 1.0
        target = (target - self.centre_) / self.spread_
        self.learner_, self.settings_ = self._search(x, target)
        self.reduction_ = reduction(x, target)
        self.training_components_ = components = self.reduction_(x)
        self.learned_ = _learn(self.learner_, self.settings_, components, target, self.random_state)
        return self

    def _search(self, x: Floats, y: Floats) -> tuple[str, dict[str, Any]]:
        candidates = [
            (learner, settings)
            for learner, grid in GRIDS.items()
            for settings in ParameterGrid(grid)
            if learner != "kernel ridge" or len(x) <= _KERNEL_ROWS
        ]
        rows = np.random.default_rng(self.random_state).permutation(len(x))[:_SEARCH_ROWS]
        x, y = x[rows], y[rows]
        errors = np.zeros(len(candidates))
        for train, test in KFold(_SEARCH_FOLDS).split(x):
            reduce = reduction(x[train], y[train])
            for index, candidate in enumerate(candidates):
                learned = _learn(*candidate, reduce(x[train]), y[train], self.random_state)
                errors[index] += ((learned(reduce(x[test])) - y[test]) ** 2).sum()
        return candidates[int(errors.argmin())]
