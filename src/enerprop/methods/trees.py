"""Boosted trees: fitted by LightGBM, kept as plain arrays, evaluated by NumPy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import Array

_WORD_BITS = 64


@dataclass
class Trees:
    """Complete binary trees of one depth; node i has children 2i + 1 and 2i + 2."""

    # The tests have a slot, so that they stay out of `vars` and with that out of model files.
    __slots__ = ("__dict__", "_tests")

    columns: NDArray[np.int16]
    thresholds: NDArray[np.float32]
    leaves: NDArray[np.float32]

    @classmethod
    def fit(cls, matrix: Array, target: Array, rounds: int, depth: int, **settings: Any) -> "Trees":
        """Fit with LightGBM's `settings`."""
        import lightgbm

        fixed = {"max_depth": depth, "use_missing": False, "deterministic": True, "force_col_wise": True}
        fixed |= {"seed": 0, "verbose": -1}
        data = lightgbm.Dataset(matrix.astype(np.float32), target)
        fitted = lightgbm.train(fixed | settings, data, rounds).dump_model()["tree_info"]
        trees = cls(
            np.zeros((len(fitted), 2**depth - 1), np.int16),
            np.full((len(fitted), 2**depth - 1), np.inf, np.float32),
            np.zeros((len(fitted), 2**depth), np.float32),
        )
        for number, tree in enumerate(fitted):
            trees._copy(number, tree["tree_structure"], 0)
        return trees

    def _copy(self, tree: int, node: dict[str, Any], place: int) -> None:
        inner = self.columns.shape[1]
        if place >= inner:
            self.leaves[tree, place - inner] = node["leaf_value"]
        elif "leaf_value" in node:
            self._copy(tree, node, 2 * place + 1)  # an infinite threshold always goes left
        else:
            self.columns[tree, place] = node["split_feature"]
            self.thresholds[tree, place] = node["threshold"]
            self._copy(tree, node["left_child"], 2 * place + 1)
            self._copy(tree, node["right_child"], 2 * place + 2)

    def _distinct_tests(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The columns and thresholds that nodes share, and which each node has, by node and then tree."""
        if not hasattr(self, "_tests"):
            keys = self.columns.T.astype(np.int64) << 32 | self.thresholds.T.view(np.uint32)
            distinct, places = np.unique(keys, return_inverse=True)
            thresholds = distinct.astype(np.uint32).view(np.float32)
            self._tests = distinct >> 32, thresholds[:, None], places
        return self._tests

    def predict(self, matrix: Array) -> Array:
        """The sum over trees for each row. Rows go down the trees together, as the bits of a word."""
        columns, thresholds, test_of_node = self._distinct_tests()
        count, inner = self.columns.shape
        sums = np.empty(len(matrix))
        for start in range(0, len(matrix), _WORD_BITS):
            rows = matrix[start : start + _WORD_BITS]
            block = np.zeros((matrix.shape[1], _WORD_BITS), np.float32)
            block[:, : len(rows)] = rows.T
            goes_right = np.packbits(block[columns] > thresholds).view(np.uint64).take(test_of_node)
            reached = np.full((1, count), ~np.uint64(0))
            leaf = np.zeros((count, _WORD_BITS), np.uint16)
            while len(reached) <= inner:
                right = reached & goes_right[len(reached) - 1 : 2 * len(reached) - 1]
                leaf += leaf + np.unpackbits(np.bitwise_or.reduce(right).view(np.uint8)).reshape(leaf.shape)
                reached = np.stack([reached ^ right, right], axis=1).reshape(-1, count)
            values = self.leaves.take(leaf.T[: len(rows)] + np.arange(count) * (inner + 1))
            sums[start : start + len(rows)] = values.sum(axis=1, dtype=float)
        return sums
