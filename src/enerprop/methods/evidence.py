"""Gaussian-process regression on a weighted sum of kernels, tuned on its own training rows.

The weights and the noise maximise the marginal likelihood, by MacKay's fixed-point updates. The noise is
Student-t, by reweighting, since the labels hold gross errors.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import Array

_DEGREES_OF_FREEDOM = 3
_ROUNDS = 10


@dataclass(frozen=True)
class Posterior:
    """The prediction at x is Σ_k weights[k] · kernel_k(x, rows) @ dual."""

    weights: Array
    noise: float  # the variance of a row whose relative noise is 1
    dual: Array
    held_out: Array  # each row's prediction from the rows of other groups


def maximise_evidence(
    kernels: Sequence[NDArray[Any]], target: Array, relative_noise: Array, groups: NDArray[Any]
) -> Posterior:
    """Fit a zero-mean `target`. `relative_noise` is each row's variance up to a common factor."""
    from scipy.linalg import lapack

    sizes = np.array([np.trace(kernel) / len(target) for kernel in kernels], float)
    variance = target.var() or 1.0
    weights = np.divide(0.1 * variance, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
    common, outlying = 0.01 * variance / relative_noise.mean(), np.ones(len(target))
    for remaining in reversed(range(_ROUNDS)):
        noise = common * relative_noise * outlying
        covariance = np.diag(noise)
        for weight, kernel in zip(weights, kernels, strict=True):
            covariance += weight * kernel
        factor = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)[0]
        dual = lapack.dpotrs(factor, target, lower=True)[0]
        # Only one triangle of the inverse is filled; the other is zero.
        triangle = lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T
        diagonal = triangle.diagonal()
        if not remaining:
            break
        for k, kernel in enumerate(kernels):
            trace = 2 * np.vdot(triangle, kernel) - diagonal @ kernel.diagonal()
            weights[k] *= np.clip(dual @ kernel @ dual / max(trace, 1e-300), 0.02, 20)
        common = max(common * np.clip((noise @ dual**2) / (noise @ diagonal), 0.1, 10), 1e-8 * variance)
        squared_error = (noise * dual) ** 2 + noise - noise**2 * diagonal
        outlying = (_DEGREES_OF_FREEDOM + squared_error / (common * relative_noise)) / (
            _DEGREES_OF_FREEDOM + 1
        )
    return Posterior(weights, float(common), dual, target - _held_out_errors(triangle, dual, groups))


def _held_out_errors(triangle: Array, dual: Array, groups: NDArray[Any]) -> Array:
    errors = np.empty(len(dual))
    order = np.argsort(groups, kind="stable")
    for rows in np.split(order, np.unique(groups[order], return_index=True)[1][1:]):
        block = triangle[np.ix_(rows, rows)]
        errors[rows] = np.linalg.solve(block + np.triu(block, 1).T, dual[rows])
    return errors
