"""The plain descriptor model: pre-treatment, selection, then a linear equation."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from enerprop.methods.estimator import MatrixEstimator
from enerprop.methods.fitted.qspr import FittedQspr
from enerprop.methods.linear import LinearModel, Mlr, Pls
from enerprop.methods.selection import Selection, pretreat, select
from enerprop.validation.metrics import Floats

Regression = Literal["pls", "mlr"]

_REGRESSIONS = {"pls": Pls, "mlr": Mlr}
_ROWS_PER_TERM = 5  # Topliss and Costello's guard against chance correlation


class Qspr(RegressorMixin, MatrixEstimator, FittedQspr):  # type: ignore[misc]
    """An equation in a few of many descriptors. All choices are made in `fit`, so folds stay independent.

    The equation has at most `max_descriptors` terms, and at most one for five rows. After fitting, `columns_`
    holds the columns that predictions depend on, `equation_` the regression, and `training_terms_` its input.
    """

    def __init__(
        self,
        selection: Selection = "best-subset",
        regression: Regression = "pls",
        max_descriptors: int = 15,
        max_correlation: float = 0.95,
        random_state: int | None = 0,
    ) -> None:
        self.selection = selection
        self.regression = regression
        self.max_descriptors = max_descriptors
        self.max_correlation = max_correlation
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.regression not in _REGRESSIONS:
            raise ValueError(f"regression must be pls or mlr, not {self.regression!r}")
        values, labels = self.checked_training(X, y)
        limit = max(1, min(self.max_descriptors, len(labels) // _ROWS_PER_TERM))
        pool = pretreat(values, labels, self.max_correlation) or [0]
        chosen = select(
            values[:, pool], labels, self.selection, limit, np.random.default_rng(self.random_state)
        )
        self.n_pretreated_ = len(pool)
        self.columns_ = [pool[column] for column in chosen]
        self.training_terms_ = self._fit_terms(values[:, self.columns_], labels, limit)
        self.equation_: LinearModel = _REGRESSIONS[self.regression]().fit(self.training_terms_, labels)
        return self

    def _fit_terms(self, selected: Floats, y: Floats, limit: int) -> Floats:
        return selected

    def term_names(self, names: Sequence[str]) -> list[str]:
        """The equation's terms, given the names of the columns of `X`."""
        return [names[column] for column in self.columns_]
