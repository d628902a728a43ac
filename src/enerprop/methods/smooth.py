"""A smooth function of a few summary numbers: a Matérn kernel around the training rows' embeddings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import Array

_DIMENSIONS = 48
_ROWS_AT_ONCE = 32


@dataclass(frozen=True)
class Smooth:
    """The value at x is Σ weights · k(‖(x - centre) @ projection - point‖)."""

    centre: Array
    projection: Array
    points: NDArray[np.float32]
    weights: Array

    @classmethod
    def spanning(cls, view: Array, standardise: bool) -> "Smooth":
        """An unweighted one on the main axes of `view`, with typical rows one length scale apart."""
        centre = view.mean(axis=0)
        spread = view.std(axis=0) if standardise else np.ones(view.shape[1])
        # The floor keeps a rare column from looking like a huge difference.
        spread = np.maximum(spread, 0.1 * np.abs(view - centre).max(axis=0) * standardise) + 1e-9
        scaled = (view - centre) / spread
        variances, axes = np.linalg.eigh(scaled.T @ scaled / len(view))
        projection = (
            axes[:, -_DIMENSIONS:] / spread[:, None] / np.sqrt(2 * variances[-_DIMENSIONS:].sum() + 1e-9)
        )
        return cls(centre, projection, ((view - centre) @ projection).astype(np.float32), np.zeros(len(view)))

    def _kernel_blocks(self, view: Array) -> Iterator[Array]:
        """Matérn 3/2 between rows of `view` and each point, in blocks that fit the processor's cache."""
        rows, points = (view - self.centre) @ self.projection, self.points.astype(float)
        # Two further columns make one product give 3‖row - point‖².
        left = 3 * np.column_stack([-2 * rows, (rows**2).sum(axis=1), np.ones(len(rows))])
        right = np.vstack([points.T, np.ones(len(points)), (points**2).sum(axis=1)])
        for start in range(0, max(len(rows), 1), _ROWS_AT_ONCE):
            # The product cancels, so it needs doubles. The rest is three times as fast without.
            block = (left[start : start + _ROWS_AT_ONCE] @ right).astype(np.float32)
            np.sqrt(np.abs(block, out=block), out=block)
            decay = np.exp(-block)
            block += 1
            yield np.multiply(block, decay, out=block).astype(float)

    def kernel(self, view: Array) -> Array:
        """Between each row of `view` and each point."""
        return np.vstack(list(self._kernel_blocks(view)))

    def weighted(self, weights: Array) -> "Smooth":
        """The same kernel with fitted weights."""
        return replace(self, weights=weights)

    def predict(self, view: Array) -> Array:
        """The value at each row of `view`."""
        return np.concatenate([block @ self.weights for block in self._kernel_blocks(view)])
