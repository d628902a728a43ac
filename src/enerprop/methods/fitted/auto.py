"""One of the shipped models' learners, on a property in standard units."""

from typing import Any

import numpy as np

from enerprop.methods.additive_gp import AdditiveGP
from enerprop.methods.additive_trees import AdditiveTrees
from enerprop.methods.fitted import Fitted
from enerprop.validation.metrics import Floats


class FittedAuto(Fitted):
    model_: AdditiveGP | AdditiveTrees
    power_: float
    spread_: float

    def predict(self, X: Any) -> Floats:
        features = self.checked(X)
        scale = features.heavy_atoms**-self.power_
        if isinstance(self.model_, AdditiveTrees):
            return self.spread_ * self.model_.predict(features, scale)
        return self.spread_ * self.model_.predict(features, scale, np.empty((len(features), 0)))
