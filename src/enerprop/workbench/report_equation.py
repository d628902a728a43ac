"""The parts of the report that are particular to QSPR and q-RASPR."""

from typing import Any

import numpy as np
import pandas as pd

from enerprop.descriptors.qspr import definitions
from enerprop.methods.comparison_learners import fit_comparison_learners
from enerprop.methods.fitted.linear import FittedLinear
from enerprop.methods.fitted.read_across import ABBREVIATIONS, RASPR_DESCRIPTORS
from enerprop.methods.linear import Mlr, Pls
from enerprop.methods.qraspr import QRaspr
from enerprop.methods.read_across import ReadAcross
from enerprop.validation import metrics
from enerprop.validation.metrics import Floats
from enerprop.validation.shapley import shap_values
from enerprop.workbench import figures
from enerprop.workbench.page import Page
from enerprop.workbench.run import Run

_LEARNER_ROWS = 2000
_EXPLAINED_ROWS, _BACKGROUND_ROWS = 100, 12


def equation_text(target: str, equation: FittedLinear, names: list[str]) -> str:
    terms = (
        f" {'−' if c < 0 else '+'} {abs(c):.6g} × {name}"
        for c, name in zip(equation.coef_, names, strict=True)
    )
    return f"{target} = {equation.intercept_:.6g}{''.join(terms)}"


def simpler_models(model: QRaspr, training: Floats, y: Floats, rows: Floats) -> dict[str, Floats]:
    """Predictions for `rows` by the plain QSPR, and by read-across alone, on the model's descriptors."""
    known, asked = model.selected(training), model.selected(rows)
    found = {"QSPR": type(model.equation_)().fit(known, y).predict(asked)}
    for similarity, short in ABBREVIATIONS.items():
        found[f"read-across ({short})"] = (
            ReadAcross(similarity, model.n_neighbours).fit(known, y).predict(asked)
        )
    return found


def describe(page: Page, run: Run) -> None:
    model, equation = run.estimator, run.estimator.equation_
    names = model.term_names(run.described.names)
    standardised = equation.coef_ * equation.scale_ / run.labels("training").std(ddof=1)
    page.algorithm.text(
        f"Of {len(run.described.names)} descriptors, {model.n_pretreated_} passed pre-treatment and "
        f"{len(model.columns_)} were selected. The equation is by "
        + (
            f"PLS with {equation.n_components_} component(s)."
            if isinstance(equation, Pls)
            else "least squares."
        )
    )
    page.algorithm.text(equation_text(run.dataset.target, equation, names), "equation")
    if isinstance(model, QRaspr):
        space = ", ".join(run.described.names[column] for column in model.columns_)
        page.algorithm.text(
            f"Read-across uses the {model.read_across_.similarity} similarity (σ = γ = 1) of the "
            f"{model.n_neighbours} closest training compounds, in these autoscaled descriptors: {space}."
        )
    meanings = _meanings(run)
    table = pd.DataFrame({"Term": names, "Meaning": [meanings.get(name, "your column") for name in names]})
    table["Coefficient"], table["Standardised"] = equation.coef_, standardised
    if isinstance(equation, Pls):
        table["VIP"] = equation.vip(model.training_terms_)
    page.interpretation.table("The terms of the equation", table)
    page.interpretation.figure("Coefficients", figures.bars(names, standardised, "Standardised coefficient"))
    test_terms = model.terms(run.matrix("test"))
    if isinstance(equation, Pls):
        _pls_plots(page, run, table, run.merged(model.training_terms_, test_terms))
    _other_learners(page, run, names, test_terms)


def _meanings(run: Run) -> dict[str, str]:
    own = run.dataset.descriptors.shape[1] > 0
    found = {} if own else {name: f"{text} ({block})" for name, (block, text) in definitions().items()}
    for short in ABBREVIATIONS.values():
        found |= {f"{name} ({short})": f"{text} (RASPR)" for name, text in RASPR_DESCRIPTORS.items()}
    return found


def _pls_plots(page: Page, run: Run, table: pd.DataFrame, terms: Floats) -> None:
    pls, names, vip = run.estimator.equation_, table["Term"].tolist(), table["VIP"].to_numpy()
    add = page.interpretation.figure
    add("VIP. A term above 1 matters more than the average.", figures.bars(names, vip, "VIP", guide=1))
    add("Bubble plot. The area is the VIP.", figures.bubbles(names, table["Standardised"].to_numpy(), vip))
    if len(names) < 2:
        return
    labels = run.labels("training")
    plane = pls if pls.n_components_ > 1 else Pls(2).fit(run.estimator.training_terms_, labels)
    response = plane.y_loadings_ / labels.std(ddof=1)
    add(
        "Loadings of the first two components",
        figures.loadings(names, plane.rotations_, response, run.dataset.target),
    )
    page.domain.figure(
        "Scores on the first two components, with Hotelling's 99 % ellipse",
        figures.scores(run.sets, plane.scores(terms), run.sets["training"]),
    )


def _other_learners(page: Page, run: Run, names: list[str], test_terms: Floats) -> None:
    model, y, observed = run.estimator, run.labels("training"), run.labels("test")
    rng = np.random.default_rng(run.seed)
    sample = rng.permutation(len(y))[:_LEARNER_ROWS]
    terms = model.training_terms_[sample]
    learners = fit_comparison_learners(terms, y[sample], run.seed)
    predictions: dict[str, Any] = {"this model": run.validation.predicted[run.validation.test]}
    if isinstance(model, QRaspr):
        predictions |= simpler_models(model, run.matrix("training"), y, run.matrix("test"))
    if isinstance(model.equation_, Pls):
        predictions["MLR"] = Mlr().fit(model.training_terms_, y).predict(test_terms)
    predictions |= {name: learner.predict(test_terms) for name, learner in learners.items()}
    scores = pd.DataFrame(
        {name: metrics.summary(observed, values, y) for name, values in predictions.items()}
    ).T
    sampled = f" The last seven were fitted to {len(sample):,} of the training compounds." * (
        len(sample) < len(y)
    )
    page.statistics.table(
        f"Other learners on the same descriptors, scored on the test set.{sampled}",
        scores[["Q2F1", "Q2F2", "MAE", "RMSE"]].reset_index(names="Learner"),
    )

    rows, best = terms[:_EXPLAINED_ROWS], str(scores.loc[list(learners), "MAE"].idxmin())
    exact = (rows - model.equation_.mean_) * model.equation_.coef_
    page.interpretation.figure("SHAP values of the equation", figures.shap_summary(names, exact, rows))
    shares = shap_values(learners[best].predict, rows, terms[-_BACKGROUND_ROWS:], rng)
    page.interpretation.figure(
        f"SHAP values of the best other learner, {best}", figures.shap_summary(names, shares, rows)
    )
