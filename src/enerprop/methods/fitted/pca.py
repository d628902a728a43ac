"""Principal components of some descriptors, and a small network on them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from enerprop.methods.fitted import Fitted
from enerprop.validation.distance_to_model import Distance, leverage
from enerprop.validation.metrics import Floats


@dataclass(frozen=True)
class Reduction:
    """The columns that pass the correlation filter, and their principal components."""

    columns: NDArray[np.int64]
    fill: Floats
    mean: Floats
    axes: Floats

    def __call__(self, x: Floats) -> Floats:
        kept = x[:, self.columns]
        return (np.where(np.isnan(kept), self.fill, kept) - self.mean) @ self.axes


@dataclass(frozen=True)
class Learned:
    """Any of the four learners as plain arrays: an optional kernel layer, then dense layers."""

    weights: list[Floats]
    biases: list[Floats]
    centres: Floats | None = None
    gamma: float = 0.0

    def __call__(self, x: Floats) -> Floats:
        if self.centres is not None:
            x = np.exp(-self.gamma * cdist(x, self.centres, "sqeuclidean"))
        for weight, bias in zip(self.weights[:-1], self.biases, strict=False):
            x = np.tanh(x @ weight + bias)
        return (x @ self.weights[-1] + self.biases[-1]).ravel()


class FittedPca(Fitted):
    centre_: float
    spread_: float
    reduction_: Reduction
    learned_: Learned
    training_components_: Floats

    def transform(self, X: ArrayLike) -> Floats:
        """The principal components."""
        rows = self.checked(X)
        return self.reduction_(rows)

    def predict(self, X: ArrayLike) -> Floats:
        components = self.transform(X)
        return self.centre_ + self.spread_ * self.learned_(components)

    def distances(self, X: ArrayLike) -> dict[str, Distance]:
        """Leverage among the principal components."""
        return {"leverage": leverage(self.training_components_, self.transform(X))}
