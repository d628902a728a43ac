"""A line through the sum of CORAL's correlation weights."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.methods.fitted import Fitted
from enerprop.methods.fitted.linear import FittedLinear
from enerprop.validation.distance_to_model import Distance
from enerprop.validation.metrics import Floats


class FittedCoral(Fitted):
    """`counts` are a dense or sparse matrix, with a column for each attribute."""

    columns_: NDArray[np.intp]
    weights_: Floats
    defects_: Floats
    defect_limit_: float
    equation_: FittedLinear

    def dcw(self, counts: Any) -> Floats:
        """The optimal descriptor: the sum of the correlation weights."""
        return np.asarray(counts[:, self.columns_] @ self.weights_)

    def defect(self, counts: Any) -> Floats:
        """The statistical defect: how unevenly a row's non-rare attributes fell over the three sets."""
        return np.asarray(counts[:, self.columns_] @ self.defects_)

    def distances(self, X: Any) -> dict[str, Distance]:
        """The defect, against twice the active set's mean."""
        return {"statistical defect": Distance(self.defect(self.checked(X)), self.defect_limit_)}

    def predict(self, X: Any) -> Floats:
        dcw = self.dcw(self.checked(X))
        return self.equation_.predict(dcw[:, None])
