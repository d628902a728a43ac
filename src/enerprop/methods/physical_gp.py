"""The learner for a correction to a physical formula: a Gaussian process on a few physical inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import Array
from enerprop.methods.evidence import maximise_evidence
from enerprop.methods.smooth import Smooth


@dataclass(frozen=True)
class PhysicalGP:
    """offset + inputs @ slopes + a smooth part. Each slope is shrunk on its own, so idle inputs drop out."""

    offset: float
    slopes: Array
    smooth: Smooth

    @classmethod
    def fit(
        cls, inputs: Array, target: Array, relative_noise: Array, groups: NDArray[Any]
    ) -> tuple["PhysicalGP", Array]:
        """The model, and each row's prediction from the rows of other `groups`."""
        centre, spread, mean = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9, float(np.median(target))
        linear = np.column_stack([np.ones(len(target)), (inputs - centre) / spread])
        smooth = Smooth.spanning(inputs, standardise=True)
        kernels = [smooth.kernel(inputs), *(np.outer(column, column) for column in linear.T)]
        posterior = maximise_evidence(kernels, target - mean, relative_noise, groups)
        coefficients = posterior.weights[1:] * (posterior.dual @ linear)
        slopes = coefficients[1:] / spread
        offset = float(mean + coefficients[0] - centre @ slopes)
        return cls(
            offset, slopes, smooth.weighted(posterior.weights[0] * posterior.dual)
        ), mean + posterior.held_out

    def predict(self, inputs: Array) -> Array:
        """The posterior mean."""
        return self.offset + inputs @ self.slopes + self.smooth.predict(inputs)
