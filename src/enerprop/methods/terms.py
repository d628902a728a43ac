"""The parts of a Gaussian process. Each is a kernel while fitting, and needs no training row afterwards."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from enerprop.descriptors.graph import Array, GraphFeatures
from enerprop.descriptors.vocabulary import Vocabulary
from enerprop.methods.additive import AdditiveModel
from enerprop.methods.smooth import Smooth


@dataclass(frozen=True)
class Term:
    """`fitted` turns a weight for each training row into an object with `predict`."""

    kernel: Array
    fitted: Callable[[Array], Any]


@dataclass(frozen=True)
class View:
    """One way to compare molecules: `amplitude` times a function of `values`, of the kind `term` makes."""

    term: Callable[[Any], Term]
    values: Any
    amplitude: Array


@dataclass(frozen=True)
class Slopes:
    """A linear function without a constant."""

    slopes: Array

    def predict(self, values: Array) -> Array:
        return values @ self.slopes


def linear(values: Array) -> Term:
    """For columns of one unit."""
    return Term(values @ values.T, lambda weights: Slopes(weights @ values))


def smooth(values: Array, standardise: bool = False) -> Term:
    """Columns of different units need `standardise`."""
    unweighted = Smooth.spanning(values, standardise)
    return Term(unweighted.kernel(values), unweighted.weighted)


def environments(features: GraphFeatures) -> Term:
    """A sum over atom environments."""
    vocabulary = Vocabulary.of(features)
    counts = vocabulary.sparse_counts(features)
    no_counts = np.zeros(features.basic.shape[1] + features.pairs.shape[1])
    return Term(
        (counts @ counts.T).toarray(),
        lambda weights: AdditiveModel(vocabulary, np.append(weights @ counts, no_counts)),
    )
