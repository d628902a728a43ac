"""An equation in a few descriptors, without and with read-across terms."""

import numpy as np
from numpy.typing import ArrayLike

from enerprop.methods.fitted import Fitted
from enerprop.methods.fitted.linear import FittedLinear, FittedPls
from enerprop.methods.fitted.read_across import Neighbours
from enerprop.validation.distance_to_model import CONFIDENCE, Distance, dmodx, hotelling_t2, leverage
from enerprop.validation.metrics import Floats

_LEAST_GAP_LIMIT = 0.5


class FittedQspr(Fitted):
    columns_: list[int]
    training_terms_: Floats
    equation_: FittedLinear

    def selected(self, X: ArrayLike) -> Floats:
        """The columns of `X` that predictions depend on."""
        return np.asarray(self.checked(X)[:, self.columns_])

    def terms(self, X: ArrayLike) -> Floats:
        """The values that go into the equation."""
        return self.selected(X)

    def predict(self, X: ArrayLike) -> Floats:
        terms = self.terms(X)
        return self.equation_.predict(terms)

    def distances(self, X: ArrayLike | None = None) -> dict[str, Distance]:
        """Leverage and, for PLS, T² and DModX. Without `X`: of the training rows."""
        training, pls = self.training_terms_, self.equation_
        terms = training if X is None else self.terms(X)
        found = {"leverage": leverage(training, terms)}
        if isinstance(pls, FittedPls):
            found["Hotelling's T²"] = hotelling_t2(pls.scores(training), pls.scores(terms))
            if distance := dmodx(pls.x_residuals(training), pls.x_residuals(terms), pls.n_components_):
                found["DModX"] = distance
        return found


class FittedQRaspr(FittedQspr):
    read_across_: Neighbours
    training_gaps_: Floats
    fused_columns_: list[int]

    def terms(self, X: ArrayLike) -> Floats:
        selected = self.selected(X)
        return np.hstack([selected, self.read_across_.descriptors(selected)])[:, self.fused_columns_]

    def distances(self, X: ArrayLike | None = None) -> dict[str, Distance]:
        """Adds the mean distance to the neighbours: the RA function looks ordinary however far they are."""
        gaps = self.training_gaps_
        if X is not None:
            gaps = self.read_across_.neighbours(self.selected(X))[0].mean(axis=1)
        # With few distinct rows, every training row has only copies of itself for neighbours.
        limit = max(float(np.quantile(self.training_gaps_, CONFIDENCE)), _LEAST_GAP_LIMIT)
        return super().distances(X) | {"neighbour distance": Distance(gaps, limit)}
