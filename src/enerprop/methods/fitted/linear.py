"""A linear equation, and the components of one by partial least squares."""

import numpy as np
from numpy.typing import ArrayLike

from enerprop.methods.fitted import Fitted
from enerprop.validation.metrics import Floats


class FittedLinear(Fitted):
    mean_: Floats
    scale_: Floats
    coef_: Floats
    intercept_: float
    loo_predictions_: Floats

    def scaled(self, X: Floats) -> Floats:
        return (X - self.mean_) / self.scale_

    def predict(self, X: ArrayLike) -> Floats:
        return np.asarray(self.checked(X) @ self.coef_ + self.intercept_)


class FittedPls(FittedLinear):
    n_components_: int
    loadings_: Floats
    rotations_: Floats

    def scores(self, X: Floats) -> Floats:
        return np.asarray(self.scaled(X) @ self.rotations_)

    def x_residuals(self, X: Floats) -> Floats:
        """What the components leave of the scaled rows."""
        return np.asarray(self.scaled(X) - self.scores(X) @ self.loadings_.T)
