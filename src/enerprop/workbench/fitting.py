"""From a validated run to the model that is saved."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from enerprop.errors import InputError
from enerprop.properties.compounds import Compounds
from enerprop.validation.metrics import r2
from enerprop.workbench.features import Features, OwnColumns, mols_of, take
from enerprop.workbench.model import LeverageTrust, StructureTrust, UserModel
from enerprop.workbench.run import Run

_USELESS_Q2 = 0.2


def _narrowed(estimator: Any, run: Run) -> tuple[Any, list[str], Any]:
    """The estimator, names and matrix without the unused columns, so that predictions skip them."""
    names, matrix = run.described.names, run.described.matrix
    if not hasattr(estimator, "columns_"):
        return estimator, names, matrix
    kept, narrow = list(estimator.columns_), copy(estimator)
    if not kept:
        raise InputError("every attribute is rare, so there is no model; lower --threshold")
    narrow.columns_, narrow.n_features_in_ = list(range(len(kept))), len(kept)
    return narrow, [names[column] for column in kept], matrix[:, kept]


def _caution(run: Run) -> str:
    held_out = run.validation.held_out
    known = ~np.isnan(held_out)
    q2 = r2(run.dataset.y[known], held_out[known])
    return (
        ""
        if q2 >= _USELESS_Q2
        else f"this model predicts little or no better than the mean (held-out Q² {q2:.2f})"
    )


def build_model(run: Run, method: str, features: Features, refit: bool) -> tuple[UserModel, pd.DataFrame]:
    """The model to save, and how the validated model judges the test compounds (domain, low, high)."""
    dataset, validation = run.dataset, run.validation
    training, test = (np.flatnonzero(rows) for rows in run.sets.values())
    errors = dataset.y - validation.held_out
    estimator, names, matrix = _narrowed(run.estimator, run)
    compounds = None if isinstance(features, OwnColumns) else Compounds.of(mols_of(dataset.structures))
    trust: StructureTrust | LeverageTrust
    if compounds is None:
        trust = LeverageTrust.fit(estimator.distances()["leverage"], errors[training])
    else:
        trust = StructureTrust.fit(compounds.take(training), errors[training])
    model = UserModel(dataset.target, method, features, names, estimator, trust, _caution(run))
    found = model.estimate(take(matrix, test), compounds.take(test) if compounds else None)
    judged = pd.DataFrame({"domain": found.domain, "low": found.low, "high": found.high}, index=test)
    if refit and compounds:
        model = replace(
            model,
            estimator=clone(estimator).fit(matrix, dataset.y),
            trust=StructureTrust.fit(compounds, errors),
        )
    return model, judged
