"""A row's closest training rows, and the 18 RASPR descriptors as Roy's group defines them."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from enerprop.methods.fitted import Fitted
from enerprop.validation.metrics import Floats

Similarity = Literal["laplacian", "gaussian", "euclidean"]
Indices = NDArray[np.intp]

ABBREVIATIONS: dict[Similarity, str] = {"laplacian": "LK", "gaussian": "GK", "euclidean": "ED"}
RASPR_DESCRIPTORS = {
    "RA function": "similarity-weighted mean response of the closest training compounds",
    "SD_Activity": "weighted standard deviation of their responses",
    "SE": "standard error of the RA function",
    "CVact": "SD_Activity over the RA function",
    "Avg.Sim": "mean similarity of the closest training compounds",
    "SD_Similarity": "standard deviation of their similarities",
    "CVsim": "SD_Similarity over Avg.Sim",
    "MaxPos": "similarity of the closest neighbour whose response is at least the training mean",
    "MaxNeg": "similarity of the closest neighbour whose response is below the training mean",
    "Abs diff": "distance between MaxPos and MaxNeg",
    "Pos.Avg.Sim": "mean similarity of the neighbours at or above the training mean",
    "Neg.Avg.Sim": "mean similarity of the neighbours below the training mean",
    "gm": "agreement of the neighbours on the side of the mean, negative when the closest is below it",
    "gm*Avg.Sim": "gm times Avg.Sim",
    "gm*SD_Similarity": "gm times SD_Similarity",
    "sm1": "MaxPos minus MaxNeg, over the larger",
    "sm2": "Pos.Avg.Sim minus Neg.Avg.Sim, over Avg.Sim",
    "g": "disagreement of the neighbours on the side of the mean",
}
_CHUNK_NEIGHBOURS = 500_000
# exp() of anything much lower is 0, which would leave SD_Activity as 0/0.
_LOWEST_LOG_WEIGHT = -600.0


def nearest(points: Floats, queries: Floats, count: int, norm: int) -> tuple[Floats, Indices]:
    """Distances to, and rows of, each query's `count` nearest points. Ties go to the earlier row."""
    # A row with `count` identical rows before it can never be chosen, and would only lengthen ties.
    kinds = np.unique(points, axis=0, return_inverse=True)[1].ravel()
    by_kind = np.argsort(kinds, kind="stable")
    earlier_copies = np.arange(len(points)) - np.searchsorted(kinds[by_kind], kinds[by_kind])
    rows = np.sort(by_kind[earlier_copies < count])
    tree = KDTree(points[rows], leafsize=32, balanced_tree=False)
    distances, found = np.empty((len(queries), count)), np.empty((len(queries), count), dtype=np.intp)
    # Queries in the tree's own order visit the same leaves one after another.
    pending, asked = KDTree(queries, leafsize=32, balanced_tree=False).indices, count + 2
    while len(pending):
        asked = min(asked, len(rows))
        unsettled = []
        for chunk in np.array_split(pending, 1 + len(pending) * asked // _CHUNK_NEIGHBOURS):
            exact, near = tree.query(queries[chunk], k=range(1, asked + 1), p=norm)
            rounded = exact.round(11)
            order = np.lexsort((near, rounded))[:, :count]
            distances[chunk] = np.take_along_axis(exact, order, axis=1)
            found[chunk] = rows[np.take_along_axis(near, order, axis=1)]
            unsettled.append(chunk[(rounded[:, count - 1] == rounded[:, -1]) & (asked < len(rows))])
        pending, asked = np.concatenate(unsettled), 2 * asked
    return distances, found


def _raspr(log_similarities: Floats, responses: Floats, training_mean: float) -> Floats:
    """The descriptors, from neighbours in order of similarity. Ratios survive underflow."""
    first = np.exp(log_similarities[:, 0])
    relative = np.exp(np.maximum(log_similarities - log_similarities[:, :1], _LOWEST_LOG_WEIGHT))
    weights = relative / relative.sum(axis=1, keepdims=True)
    # Written around the first neighbour, these stay exact when it takes nearly all the weight.
    offsets = responses - responses[:, :1]
    shift = (weights * offsets).sum(axis=1)
    rest = weights[:, 1:]
    unshared = weights[:, 0] * rest.sum(axis=1) + (rest * (1 - rest)).sum(axis=1)
    prediction = responses[:, 0] + shift
    spread = np.sqrt((weights * (offsets - shift[:, None]) ** 2).sum(axis=1) / unshared)
    mean, deviation = relative.mean(axis=1), relative.std(axis=1, ddof=1)
    positive = responses >= training_mean
    (max_pos, mean_pos), (max_neg, mean_neg) = (
        ((relative * side).max(axis=1), (relative * side).sum(axis=1) / np.maximum(side.sum(axis=1), 1))
        for side in (positive, ~positive)
    )
    agreement = np.abs(2 * positive.mean(axis=1) - 1)
    gm = np.where(max_pos < max_neg - 1e-12, -agreement, agreement)
    columns = {
        "RA function": prediction,
        "SD_Activity": spread,
        "SE": spread * np.linalg.norm(weights, axis=1),
        "CVact": np.divide(spread, prediction, out=np.zeros(len(spread)), where=np.abs(prediction) > 1e-100),
        "Avg.Sim": first * mean,
        "SD_Similarity": first * deviation,
        "CVsim": deviation / mean,
        "MaxPos": first * max_pos,
        "MaxNeg": first * max_neg,
        "Abs diff": first * np.abs(max_pos - max_neg),
        "Pos.Avg.Sim": first * mean_pos,
        "Neg.Avg.Sim": first * mean_neg,
        "gm": gm,
        "gm*Avg.Sim": gm * first * mean,
        "gm*SD_Similarity": gm * first * deviation,
        "sm1": max_pos - max_neg,
        "sm2": (mean_pos - mean_neg) / mean,
        "g": 1 - agreement,
    }
    return np.column_stack([columns[name] for name in RASPR_DESCRIPTORS])


class Neighbours(Fitted):
    similarity: Similarity
    n_neighbours: int
    sigma: float
    gamma: float
    mean_: Floats
    scale_: Floats
    points_: Floats
    responses_: Floats

    @property
    def norm(self) -> int:
        return 1 if self.similarity == "laplacian" else 2

    def neighbours(self, X: ArrayLike | None = None) -> tuple[Floats, Indices]:
        """Distances and training rows, nearest first. Without `X`: of each training row, itself left out."""
        queries = None if X is None else (self.checked(X) - self.mean_) / self.scale_
        count, norm = min(self.n_neighbours, len(self.points_) - 1), self.norm
        if queries is not None:
            return nearest(self.points_, queries, count, norm)
        distances, rows = nearest(self.points_, self.points_, count + 1, norm)
        others = np.argsort(rows == np.arange(len(rows))[:, None], axis=1, kind="stable")[:, :count]
        return np.take_along_axis(distances, others, axis=1), np.take_along_axis(rows, others, axis=1)

    def descriptors(self, X: ArrayLike | None = None) -> Floats:
        """The RASPR descriptors of `X`. Without `X`: of each training row, itself left out."""
        return self.descriptors_from(*self.neighbours(X))

    def descriptors_from(self, distances: Floats, rows: Indices) -> Floats:
        if self.similarity == "euclidean":
            log_similarities = -np.log1p(distances)
        elif self.similarity == "gaussian":
            log_similarities = -(distances**2) / (2 * self.sigma**2)
        else:
            log_similarities = -self.gamma * distances
        return _raspr(log_similarities, self.responses_[rows], self.responses_.mean())
