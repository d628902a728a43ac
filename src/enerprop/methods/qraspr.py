"""q-RASPR (Pandey and Roy, 10.1039/d4ya00215f): a QSPR whose terms may also come from read-across."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from enerprop.methods.fitted.qspr import FittedQRaspr
from enerprop.methods.fitted.read_across import ABBREVIATIONS, Similarity
from enerprop.methods.qspr import Qspr, Regression
from enerprop.methods.read_across import RasprDescriptors
from enerprop.methods.selection import Selection, best_subset, pretreat, stepwise
from enerprop.validation.metrics import Floats, mae

# Only duplicates go: the RA function is meant to follow the best structural descriptor closely.
_FUSED_MAX_CORRELATION = 0.999


class QRaspr(Qspr, FittedQRaspr):
    """Selects descriptors as `Qspr` does, reads across in their space, and selects again among both kinds.

    `similarity="best"` takes the similarity with the lowest leave-self-out MAE on the training rows. The
    paper chose it on the test set, which makes that set less than external.
    """

    def __init__(
        self,
        selection: Selection = "best-subset",
        regression: Regression = "pls",
        max_descriptors: int = 15,
        max_correlation: float = 0.95,
        similarity: Similarity | Literal["best"] = "best",
        n_neighbours: int = 10,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(selection, regression, max_descriptors, max_correlation, random_state)
        self.similarity = similarity
        self.n_neighbours = n_neighbours

    def _fit_terms(self, selected: Floats, y: Floats, limit: int) -> Floats:
        kinds = list(ABBREVIATIONS) if self.similarity == "best" else [self.similarity]
        readers = [RasprDescriptors(kind, self.n_neighbours).fit(selected, y) for kind in kinds]
        # The search for neighbours is the slow step, and two of the similarities share theirs.
        near = {norm: reader.neighbours() for norm, reader in {each.norm: each for each in readers}.items()}
        tables = [reader.descriptors_from(*near[reader.norm]) for reader in readers]
        best = int(np.argmin([mae(y, table[:, 0]) for table in tables]))
        self.read_across_: RasprDescriptors = readers[best]
        self.training_gaps_ = near[self.read_across_.norm][0].mean(axis=1)
        fused = np.hstack([selected, tables[best]])
        pool = pretreat(fused, y, _FUSED_MAX_CORRELATION) or [0]
        if self.selection == "stepwise":
            chosen = stepwise(fused[:, pool], y, limit)
        else:
            chosen = best_subset(fused[:, pool], y, limit, "q2")
        self.fused_columns_ = sorted(pool[column] for column in chosen)
        return fused[:, self.fused_columns_]

    def term_names(self, names: Sequence[str]) -> list[str]:
        fused = [*super().term_names(names), *self.read_across_.get_feature_names_out()]
        return [fused[column] for column in self.fused_columns_]
