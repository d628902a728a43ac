"""The learner for tens of thousands of rows: additive ridge regression, then trees on its errors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from enerprop.descriptors.graph import Array, GraphFeatures
from enerprop.descriptors.vocabulary import Vocabulary
from enerprop.methods.additive import BLOCKS, AdditiveModel, block_kernels, design_matrix
from enerprop.methods.evidence import maximise_evidence
from enerprop.methods.trees import Trees

_TUNING_ROWS = 2500
_TREE_ENVIRONMENTS = 300
_PARTS = 5
_BOOSTING = {"num_leaves": 48, "min_data_in_leaf": 15, "feature_fraction": 0.12}
_BOOSTING |= {"lambda_l2": 10, "max_bin": 63}
_DEPTH = 7


def _tree_inputs(vocabulary: Vocabulary, features: GraphFeatures, additive: Array) -> Array:
    counts = vocabulary.commonest(_TREE_ENVIRONMENTS).dense_counts(features)
    shares = features.basic / features.heavy_atoms[:, None]
    # Repeated, so that most trees can see it although each draws few columns.
    repeated = np.repeat(additive[:, None], 8, axis=1)
    return np.hstack(
        [repeated, features.basic, shares, features.shape, features.pairs, counts], dtype=np.float32
    )


@dataclass(frozen=True)
class AdditiveTrees:
    """offset + scale · additive + trees. `scale` is as for `AdditiveGP`."""

    offset: float
    additive: AdditiveModel
    trees: Trees

    @classmethod
    def fit(
        cls, features: GraphFeatures, scale: Array, target: Array, rounds: int, rate: float = 0.04
    ) -> "AdditiveTrees":
        """The trees learn from cross-fitted ridge predictions, which err as they will on new molecules."""
        vocabulary = Vocabulary.of(features, least_molecules=2)
        matrix, blocks = design_matrix(vocabulary, features, scale)
        offset = float(np.median(target))
        centred = target - offset
        order = np.random.default_rng(0).permutation(len(target))
        tuning = order[:_TUNING_ROWS]
        tuned = maximise_evidence(
            block_kernels(matrix[tuning], blocks), centred[tuning], np.ones(len(tuning)), tuning
        )
        precision = tuned.noise / np.maximum(tuned.weights[:BLOCKS], 1e-12 * tuned.weights.max())[blocks]

        coefficients = _ridge(matrix, centred, np.ones(len(target)), precision, np.zeros(len(blocks)))
        # One step towards Student-t noise, so that gross errors in the labels pull less.
        robust = 5 / (4 + (centred - matrix @ coefficients) ** 2 / tuned.noise)
        coefficients = _ridge(matrix, centred, robust, precision, coefficients)
        held_out = np.empty(len(target))
        for part in np.array_split(order, _PARTS):
            without = robust.copy()
            without[part] = 0
            held_out[part] = matrix[part] @ _ridge(matrix, centred, without, precision, np.zeros(len(blocks)))
        errors = centred - held_out
        loss = {"objective": "huber", "alpha": 1.5 * float(np.median(np.abs(errors)))}
        inputs = _tree_inputs(vocabulary, features, held_out)
        trees = Trees.fit(inputs, errors, rounds, _DEPTH, learning_rate=rate, **_BOOSTING, **loss)
        return cls(offset, AdditiveModel(vocabulary, coefficients), trees)

    def predict(self, features: GraphFeatures, scale: Array) -> Array:
        """The ridge prediction with the trees' correction."""
        additive = scale * self.additive.predict(features)
        return (
            self.offset
            + additive
            + self.trees.predict(_tree_inputs(self.additive.vocabulary, features, additive))
        )


def _ridge(matrix: Any, target: Array, weight: Array, precision: Array, start: Array) -> Array:
    """Solve (XᵀWX + P) b = XᵀWy by conjugate gradients.

    The dense, correlated count columns are what would slow it, so their block is inverted outright.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    shape = (len(precision), len(precision))
    dense = np.argsort(-np.bincount(matrix.indices, minlength=shape[0]), kind="stable")[:600]
    block = matrix[:, dense].toarray()
    inverse = np.linalg.inv(block.T @ (weight[:, None] * block) + np.diag(precision[dense]))
    diagonal = matrix.power(2).T @ weight + precision

    def precondition(vector: Array) -> Array:
        result = vector / diagonal
        result[dense] = inverse @ vector[dense]
        return np.asarray(result)

    system = LinearOperator(shape, lambda b: matrix.T @ (weight * (matrix @ b)) + precision * b, dtype=float)
    right = matrix.T @ (weight * target)
    solution, _ = cg(
        system, right, start, rtol=1e-6, maxiter=80, M=LinearOperator(shape, precondition, dtype=float)
    )
    return np.asarray(solution)
