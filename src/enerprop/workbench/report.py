"""The report of a training run, arranged by the five OECD principles for the validation of QSAR models."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from enerprop.descriptors.qspr import qspr_descriptors
from enerprop.methods.qspr import Qspr
from enerprop.validation.distance_to_model import Distance
from enerprop.validation.plots import parity
from enerprop.workbench import figures
from enerprop.workbench.features import mols_of
from enerprop.workbench.model import LEAST_WITH_GROUP, OUTSIDE_FACTOR, UserModel, distances_of
from enerprop.workbench.page import Page, number
from enerprop.workbench.recipes import Recipe
from enerprop.workbench.run import Run
from enerprop.workbench.saved import versions
from enerprop.workbench.validating import FOLDS

_LOGGED_ROWS = 500
_PLOTTED_STRUCTURES = 3000
_MEANINGS = {
    "n": "compounds",
    "R2": "1 − SSE/SST; in cross-validation, Q²",
    "r2": "squared correlation",
    "CCC": "concordance correlation coefficient",
    "rm2": "mean of the scaled rm² and rm′²",
    "delta_rm2": "their difference",
    "IIC": "index of ideality of correlation",
    "CII": "correlation intensity index",
    "Q2LOO": "leave-one-out, of the last regression only; optimistic",
    "F": "Fisher's ratio",
    "AIC": "Akaike's criterion",
    "cRp2": "R² corrected by Y-randomisation",
    "Q2F1": "against the training mean",
    "Q2F2": "against the test mean",
    "Q2F3": "against the training variance",
}


def report(run: Run, recipe: Recipe, model: UserModel, judged: pd.DataFrame, source: str) -> str:
    """The HTML page. `judged` holds the test compounds' domains and intervals."""
    page = Page(f"Model of {model.target} by {model.method}")
    test = run.validation.statistics()["test"]
    page.summary.text(
        f"On {test['n']:,.0f} test compounds: Q²F1 {test['Q2F1']:.3f}, MAE {number(test['MAE'])}, RMSE "
        f"{number(test['RMSE'])}. "
        + (
            f"After this validation the saved model was fitted again, to all {len(run.dataset.y):,} "
            "compounds."
            if recipe.refit
            else "The saved model is the one described here, fitted without them."
        )
    )
    if model.caution:
        page.summary.text(f"Caution: {model.caution}.", "caution")
    _endpoint(page, run, source)
    page.algorithm.text(f"{recipe.summary} {settings_text(run.estimator.get_params())}")
    _domain(page, run, model, judged)
    _statistics(page, run)
    recipe.describe(page, run)
    return page.html()


def settings_text(settings: Mapping[str, object]) -> str:
    pairs = ", ".join(f"{name} = {value}" for name, value in {**settings, **versions()}.items())
    return f"Settings and versions: {pairs}."


def curation_log(page: Page, record: pd.DataFrame) -> None:
    """The rows that have a message, those that were dropped or merged first."""
    noted = record[record["message"] != ""].sort_values(
        "curation", key=lambda done: done == "kept", kind="stable"
    )
    if len(noted):
        shown = noted.head(_LOGGED_ROWS)
        page.endpoint.table(
            f"Curation log: {len(shown):,} of {len(noted):,} entries. Rows count from 1, below the header.",
            pd.DataFrame({"Row": shown.index + 1, "Action": shown["curation"], "Why": shown["message"]}),
            folded=len(noted) > 10,
        )


def _endpoint(page: Page, run: Run, source: str) -> None:
    dataset, record = run.dataset, run.dataset.record
    tally = ", ".join(f"{count:,} {action}" for action, count in record["curation"].value_counts().items())
    page.endpoint.text(
        f"The column “{dataset.target}” of {source}, in its own unit. Of {len(record):,} rows: {tally}. "
        f"That gives {len(dataset.y):,} compounds with values from {number(dataset.y.min())} to "
        f"{number(dataset.y.max())}. The {run.split} split sets {run.validation.test.sum():,} aside for the "
        "test; stereoisomers stay together."
        + " Kennard-Stone test compounds lie inside the training set, so their errors flatter."
        * (run.split == "kennard-stone")
    )
    curation_log(page, record)
    drawn = np.flatnonzero([structure is not None for structure in dataset.structures])
    drawn = np.random.default_rng(run.seed).permutation(drawn)[:_PLOTTED_STRUCTURES]
    if len(drawn):
        values = qspr_descriptors(
            mols_of([dataset.structures[row] for row in drawn]), ["MW", "LOGP99"]
        ).to_numpy()
        sets = {name: rows[drawn] for name, rows in run.sets.items()}
        page.endpoint.figure(
            f"Chemical diversity of {len(drawn):,} compounds", figures.diversity(sets, *values.T)
        )


def _domain(page: Page, run: Run, model: UserModel, judged: pd.DataFrame) -> None:
    estimator, y, predicted = run.estimator, run.dataset.y, run.validation.predicted
    if model.needs_structures:
        page.domain.text(
            "A compound is outside the domain, and gets no number, if it has an element, a kind of atom or "
            f"a size that the training set lacks, a reactive group that fewer than {LEAST_WITH_GROUP} "
            "training compounds have, or atom environments too unlike theirs."
        )
    observed = y[judged.index]
    judged = judged.assign(
        error=np.abs(y - predicted)[judged.index],
        covered=(judged["low"] <= observed) & (observed <= judged["high"]),
    )
    by_domain = judged.groupby("domain").agg(
        n=("error", "size"), MAE=("error", "mean"), covered=("covered", "mean")
    )
    page.domain.table(
        "The test compounds. The 90 % intervals were calibrated without them, on cross-validated errors.",
        by_domain.reset_index().set_axis(["Domain", "Compounds", "MAE", "Share within the interval"], axis=1),
    )
    of_test = distances_of(estimator, run.matrix("test"))
    if not of_test:
        return
    of_training = (
        estimator.distances() if isinstance(estimator, Qspr) else estimator.distances(run.matrix("training"))
    )
    page.domain.table(
        f"Outliers. Past a limit a compound is at the edge, and past {OUTSIDE_FACTOR} times the limit, "
        "outside.",
        pd.DataFrame(
            {
                "Measure": name,
                "Limit": limit,
                "Training, %": 100 * np.mean(of_training[name].values > limit),
                "Test, %": 100 * np.mean(values > limit),
            }
            for name, (values, limit) in of_test.items()
        ),
    )
    for name, (values, limit) in of_test.items():
        distance = Distance(run.merged(of_training[name].values, values), limit)
        if name == "leverage":
            standardised = (y - predicted) / ((y - predicted)[run.sets["training"]].std() or 1)
            page.domain.figure("Williams plot", figures.williams(run.sets, distance, standardised))
        else:
            page.domain.figure(
                f"Each compound's {name}", figures.distance_by_compound(run.sets, distance, name)
            )
    if isinstance(estimator, Qspr) and "DModX" not in of_test:
        page.domain.text("DModX is undefined here: it needs PLS with fewer components than terms.")


def _statistics(page: Page, run: Run) -> None:
    validation, y, section = run.validation, run.dataset.y, page.statistics
    section.text(
        f"Cross-validation is {FOLDS}-fold within the training set, and repeats every step in each fold, "
        "selection and read-across included. It and the test set are the figures to quote."
    )
    table = validation.statistics()
    table["Meaning"] = [_MEANINGS.get(name, "") for name in table.index]
    section.table("Statistics", table.reset_index(names="Statistic"))
    criteria = [(name, "yes" if met else "NO", whose) for name, (met, whose) in validation.criteria().items()]
    section.table("Customary criteria", pd.DataFrame(criteria, columns=["Condition", "Met", "Source"]))
    shuffled = validation.shuffled
    section.text(
        f"Y-randomisation: the whole method was refitted to {len(shuffled)} shuffles of the labels. Their "
        f"training R² averages {shuffled['R2'].mean():.3f}, and their best test Q²F1 is "
        f"{shuffled['Q2F1'].max():.3f}."
    )
    section.figure(
        "Parity plot", parity(figures.by_set(run.sets, y, validation.predicted), run.dataset.target)
    )
    section.figure("Violin plot of the residuals", figures.violin(run.sets, y - validation.predicted))
    section.figure(
        "Residuals against the observed value", figures.residuals(run.sets, y, y - validation.predicted)
    )
