"""Boosted trees: fitted by LightGBM, kept as plain arrays, evaluated by NumPy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import Array

_ROWS_AT_ONCE = 32  # keeps the work arrays in the processor's cache


@dataclass(frozen=True)
class Trees:
    """Complete binary trees of one depth; node i has children 2i + 1 and 2i + 2."""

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

    def predict(self, matrix: Array) -> Array:
        """The sum over trees for each row."""
        count, inner = self.columns.shape
        roots = np.arange(count) * inner
        sums = np.empty(len(matrix))
        for start in range(0, len(matrix), _ROWS_AT_ONCE):
            block = np.ascontiguousarray(matrix[start : start + _ROWS_AT_ONCE], np.float32)
            row_starts = np.arange(len(block))[:, None] * block.shape[1]
            place = np.zeros((len(block), count), np.intp)
            for _ in range(inner.bit_length()):
                node = roots + place
                place += (
                    place
                    + 1
                    + (block.take(row_starts + self.columns.take(node)) > self.thresholds.take(node))
                )
            leaves = self.leaves.take(place + (np.arange(count) * (inner + 1) - inner))
            sums[start : start + len(block)] = leaves.sum(axis=1, dtype=float)
        return sums
