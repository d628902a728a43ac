"""Similarity-weighted read-across and the RASPR descriptors, as estimators."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin, TransformerMixin

from enerprop.methods.estimator import MatrixEstimator
from enerprop.methods.fitted.read_across import ABBREVIATIONS, RASPR_DESCRIPTORS, Neighbours, Similarity
from enerprop.methods.linear import autoscaling
from enerprop.validation.metrics import Floats


class _Neighbourhood(MatrixEstimator, Neighbours):
    """Training rows, autoscaled, with their responses.

    The similarities of scaled rows u and v are 1/(1 + |u-v|₂) (euclidean), exp(-|u-v|₂²/2σ²) (gaussian) and
    exp(-γ|u-v|₁) (laplacian). Memory grows with the number of rows, not with its square.
    """

    def __init__(
        self,
        similarity: Similarity = "laplacian",
        n_neighbours: int = 10,
        sigma: float = 1.0,
        gamma: float = 1.0,
    ) -> None:
        self.similarity = similarity
        self.n_neighbours = n_neighbours
        self.sigma = sigma
        self.gamma = gamma

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.similarity not in ABBREVIATIONS:
            raise ValueError(f"similarity must be one of {', '.join(ABBREVIATIONS)}, not {self.similarity!r}")
        if self.n_neighbours < 2:
            raise ValueError(f"n_neighbours must be at least 2, not {self.n_neighbours}")
        values, labels = self.checked_training(X, y)
        self.mean_, self.scale_ = autoscaling(values)
        self.points_, self.responses_ = (values - self.mean_) / self.scale_, labels
        return self


class ReadAcross(RegressorMixin, _Neighbourhood):  # type: ignore[misc]
    """Predicts the similarity-weighted mean response of the closest training rows."""

    def predict(self, X: ArrayLike) -> Floats:
        return self.descriptors(X)[:, 0]


class RasprDescriptors(TransformerMixin, _Neighbourhood):  # type: ignore[misc]
    """Turns descriptors into the 18 RASPR descriptors.

    `fit_transform` leaves each row out of its own neighbours and so differs from `fit` then `transform`, as
    with scikit-learn's TargetEncoder. Otherwise the next step would be trained on the answer.
    """

    def transform(self, X: ArrayLike) -> Floats:
        return self.descriptors(X)

    def fit_transform(self, X: ArrayLike, y: ArrayLike) -> Floats:
        return self.fit(X, y).descriptors()

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        return np.array(
            [f"{name} ({ABBREVIATIONS[self.similarity]})" for name in RASPR_DESCRIPTORS], dtype=object
        )
