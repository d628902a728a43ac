"""Multiple linear regression and partial least squares, each with exact leave-one-out predictions."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from enerprop.methods.estimator import MatrixEstimator
from enerprop.methods.fitted.linear import FittedLinear, FittedPls
from enerprop.validation.metrics import Floats

_CHUNK_NUMBERS = 2_000_000
_NEGLIGIBLE = 1e-10


def autoscaling(X: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and sample standard deviation, with 1 for a constant column."""
    return X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=1), 1.0)


def least_squares_loo(scaled: Floats, centred: Floats) -> Floats:
    """Leave-one-out residuals of a fit with an intercept. Infinite for a row that alone fixes a slope."""
    basis, singular, _ = np.linalg.svd(scaled, full_matrices=False)
    basis = basis[:, singular > _NEGLIGIBLE * singular.max(initial=0)]
    slack = 1 - 1 / len(centred) - np.square(basis).sum(axis=1)
    residuals = centred - basis @ (basis.T @ centred)
    return np.where(slack > _NEGLIGIBLE, residuals / np.maximum(slack, _NEGLIGIBLE), np.inf)


class LinearModel(RegressorMixin, MatrixEstimator, FittedLinear):  # type: ignore[misc]
    """An equation fitted on autoscaled columns.

    `coef_` and `intercept_` are in the original units. `loo_predictions_` holds each training row's
    prediction by a model fitted without it.
    """

    def _slopes(self, scaled: Floats, centred: Floats) -> tuple[Floats, Floats]:
        """The coefficients of the scaled columns, and the leave-one-out residuals."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = self.checked_training(X, y)
        self.mean_, self.scale_ = autoscaling(values)
        slopes, loo_residuals = self._slopes(self.scaled(values), labels - labels.mean())
        self.coef_ = slopes / self.scale_
        self.intercept_ = float(labels.mean() - self.mean_ @ self.coef_)
        self.loo_predictions_ = labels - loo_residuals
        return self


class Mlr(LinearModel):
    """Ordinary least squares."""

    def _slopes(self, scaled: Floats, centred: Floats) -> tuple[Floats, Floats]:
        slopes = np.linalg.lstsq(scaled, centred, rcond=_NEGLIGIBLE)[0]
        return np.asarray(slopes, dtype=np.float64), least_squares_loo(scaled, centred)


class Pls(LinearModel, FittedPls):
    """Partial least squares for one response.

    With `n_components=None`, takes the fewest components whose Q²LOO is within `tolerance` of the best.
    `weights_`, `loadings_` and `rotations_` have a column a component; scores are `scaled(X) @ rotations_`.
    """

    def __init__(self, n_components: int | None = None, tolerance: float = 0.001) -> None:
        self.n_components = n_components
        self.tolerance = tolerance

    def _slopes(self, scaled: Floats, centred: Floats) -> tuple[Floats, Floats]:
        rows, width = scaled.shape
        most = min(self.n_components or width, width, rows - 2)
        residuals = _pls_loo(scaled, centred, most)
        press = np.square(residuals).sum(axis=0)
        good_enough = press <= press.min() + self.tolerance * (centred @ centred)
        self.n_components_ = most if self.n_components else int(np.argmax(good_enough)) + 1
        fitted = _pls_components((scaled.T @ scaled)[None], (scaled.T @ centred)[None], self.n_components_)
        self.weights_, self.loadings_, self.rotations_, self.y_loadings_ = (part[0] for part in fitted)
        return self.rotations_ @ self.y_loadings_, residuals[:, self.n_components_ - 1]

    def vip(self, training: Floats) -> Floats:
        """Variable importance in projection. The mean of its squares is 1."""
        explained = self.y_loadings_**2 * np.square(self.scores(training)).sum(axis=0)
        return np.asarray(np.sqrt(len(self.weights_) * (self.weights_**2 @ explained) / explained.sum()))


def _pls_components(xx: Floats, xy: Floats, count: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Dayal and MacGregor's kernel algorithm, on a stack of cross-product matrices at once."""
    weights, loadings, rotations = np.zeros((3, *xy.shape, count))
    y_loadings = np.zeros((len(xy), count))
    floor = _NEGLIGIBLE * np.linalg.norm(xy, axis=1)
    for index in range(count):
        length = np.linalg.norm(xy, axis=1)
        # Once nothing is left to explain, the remaining components are zero.
        weight = xy / np.where(length > floor, length, np.inf)[:, None]
        overlap = weight[:, None, :] @ loadings[..., :index]
        rotation = weight - (rotations[..., :index] * overlap).sum(axis=2)
        spread = (xx @ rotation[..., None])[..., 0]
        size = (rotation * spread).sum(axis=1)
        size = np.where(size > _NEGLIGIBLE, size, np.inf)
        y_loadings[:, index] = (rotation * xy).sum(axis=1) / size
        weights[..., index], rotations[..., index] = weight, rotation
        loadings[..., index] = spread / size[:, None]
        xy = xy - spread * y_loadings[:, index, None]
    return weights, loadings, rotations, y_loadings


def _pls_loo(scaled: Floats, centred: Floats, most: int) -> Floats:
    """Leave-one-out residuals for 1 to `most` components, centring and scaling included in each refit."""
    rows, width = scaled.shape
    xx, xy = scaled.T @ scaled, scaled.T @ centred
    stretch = rows / (rows - 1)  # a row lies this much further from the mean of the others
    residuals = np.empty((rows, most))
    step = max(1, _CHUNK_NUMBERS // width**2)
    for start in range(0, rows, step):
        x, y = scaled[start : start + step], centred[start : start + step, None]
        others_xx = xx - stretch * x[:, :, None] * x[:, None, :]
        squares = np.diagonal(others_xx, axis1=1, axis2=2)
        scale = np.sqrt(np.where(squares > _NEGLIGIBLE * rows, squares, np.inf) / max(rows - 2, 1))
        _, _, rotations, y_loadings = _pls_components(
            others_xx / scale[:, :, None] / scale[:, None, :], (xy - stretch * x * y) / scale, most
        )
        scores = ((stretch * x / scale)[:, None, :] @ rotations)[:, 0]
        residuals[start : start + step] = stretch * y - np.cumsum(scores * y_loadings, axis=1)
    return residuals
