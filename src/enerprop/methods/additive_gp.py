"""The learner for tables of up to a few thousand rows: a Gaussian process on additive and smooth kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import Array, GraphFeatures
from enerprop.descriptors.vocabulary import Vocabulary
from enerprop.methods.additive import BLOCKS, AdditiveModel, block_kernels, design_matrix
from enerprop.methods.evidence import maximise_evidence
from enerprop.methods.smooth import Smooth
from enerprop.methods.terms import View, smooth

_VIEW_ENVIRONMENTS = 400


def _summaries(common: Vocabulary, features: GraphFeatures, extra: Array) -> list[tuple[Array, bool]]:
    """What the smooth kernels compare, and whether each one's columns need standardising."""
    size = features.heavy_atoms[:, None]
    views = [
        (np.hstack([features.basic / size, features.shape]), True),
        (np.sqrt(features.pairs / size), False),
        (np.sqrt(common.dense_counts(features) / size), False),
    ]
    return [*views, (extra, True)] if extra.shape[1] else views


@dataclass(frozen=True)
class AdditiveGP:
    """offset + scale · (additive + heavy atoms · smooth parts) + a linear term in `extra` + any `views`.

    `scale` is 1 for a quantity that grows with the molecule, and 1 / size for one that does not.
    `extra` holds any physical inputs, and may have no columns.
    """

    offset: float
    additive: AdditiveModel
    smooths: list[Smooth]
    extra_coefficients: Array
    by_view: Sequence[Any] = ()

    @classmethod
    def fit(
        cls,
        features: GraphFeatures,
        scale: Array,
        extra: Array,
        target: Array,
        relative_noise: Array,
        groups: NDArray[Any],
        views: Sequence[View] = (),
    ) -> tuple["AdditiveGP", Array]:
        """The model, and each row's prediction from the rows of other `groups`."""
        vocabulary = Vocabulary.of(features)
        matrix, blocks = design_matrix(vocabulary, features, scale)
        kernels = block_kernels(matrix, blocks)
        own = _summaries(vocabulary.commonest(_VIEW_ENVIRONMENTS), features, extra)
        terms = [*(smooth(*summary) for summary in own), *(view.term(view.values) for view in views)]
        amplitudes = [scale * features.heavy_atoms] * len(own) + [view.amplitude for view in views]
        for term, amplitude in zip(terms, amplitudes, strict=True):
            kernels.append(np.multiply(term.kernel, np.outer(amplitude, amplitude), out=term.kernel))
        centre, spread = extra.mean(axis=0), extra.std(axis=0) + 1e-9
        linear = np.column_stack([np.ones(len(extra)), (extra - centre) / spread])
        kernels.append(linear @ linear.T)

        mean = float(np.median(target))
        posterior = maximise_evidence(kernels, target - mean, relative_noise, groups)
        weights, dual = posterior.weights, posterior.dual
        constant, *slopes = weights[-1] * dual @ linear
        extra_coefficients = np.array(slopes) / spread
        fitted = [term.fitted(weights[BLOCKS + k] * amplitudes[k] * dual) for k, term in enumerate(terms)]
        model = cls(
            float(mean + constant - centre @ extra_coefficients),
            AdditiveModel(vocabulary, weights[blocks] * (matrix.T @ dual)),
            fitted[: len(own)],
            extra_coefficients,
            fitted[len(own) :],
        )
        return model, mean + posterior.held_out

    def predict(
        self, features: GraphFeatures, scale: Array, extra: Array, views: Sequence[View] = ()
    ) -> Array:
        """The posterior mean."""
        own = _summaries(self.additive.vocabulary.commonest(_VIEW_ENVIRONMENTS), features, extra)
        smooths = sum(part.predict(values) for part, (values, _) in zip(self.smooths, own, strict=True))
        summed = self.additive.predict(features) + features.heavy_atoms * smooths
        further = sum(
            v.amplitude * part.predict(v.values) for part, v in zip(self.by_view, views, strict=True)
        )
        return self.offset + scale * summed + extra @ self.extra_coefficients + further
