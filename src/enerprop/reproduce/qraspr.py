"""Pandey and Roy's q-RASPR models of four properties (10.1039/d4ya00215f)."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from enerprop.datasets.cleaning import one_per
from enerprop.datasets.crystals import bradley2014, he2026
from enerprop.datasets.energetics import heatresist2023, muravyev2022
from enerprop.datasets.handbooks import handbook
from enerprop.methods.fitted.read_across import ABBREVIATIONS
from enerprop.methods.qraspr import QRaspr
from enerprop.methods.selection import Selection
from enerprop.reproduce.comparison import Comparison, Reproduction
from enerprop.tables.inputs import gather
from enerprop.validation import metrics
from enerprop.validation.metrics import Floats
from enerprop.validation.plots import parity
from enerprop.workbench.curation import Dataset, curate
from enerprop.workbench.features import DescriptorPool
from enerprop.workbench.report_equation import equation_text, simpler_models
from enerprop.workbench.splitting import choose_test_rows
from enerprop.workbench.validating import fitted_values

log = logging.getLogger(__name__)

SAMPLE_ROWS = 6000
_SCORES = ("Q2F1", "MAE", "RMSE")
_PAPER_EXTERNAL = (0.883, 0.073, 0.088)


@dataclass(frozen=True)
class Study:
    """One property, with the paper's settings and results (its Tables 1 to 3 and 5)."""

    name: str
    unit: str
    table: Callable[[], pd.DataFrame]
    split: str
    selection: Selection
    descriptors: int
    training: tuple[float, float]  # R² and Q²LOO of q-RASPR
    test: dict[str, tuple[float, float, float]]  # Q²F1, MAE and RMSE
    external: Callable[[], pd.DataFrame] | None = None


def _results(*rows: tuple[float, float, float]) -> dict[str, tuple[float, float, float]]:
    return dict(zip(("QSPR", "read-across", "q-RASPR"), rows, strict=True))


STUDIES = (
    Study(
        "decomposition", "°C", heatresist2023, "sorted", "best-subset", 10, (0.620, 0.600),
        _results((0.621, 44.919, 54.814), (0.645, 41.756, 53.037), (0.676, 41.383, 50.683)),
    ),
    Study(
        "melting", "°C", bradley2014, "sorted", "stepwise", 29, (0.746, 0.746),
        _results((0.67, 39.626, 52.501), (0.736, 34.075, 46.520), (0.741, 34.297, 46.520)),
    ),
    Study(
        "density", "g/cm³", he2026, "sorted", "best-subset", 6, (0.940, 0.940),
        _results((0.928, 0.037, 0.051), (0.925, 0.039, 0.052), (0.939, 0.035, 0.047)),
        external=partial(muravyev2022, "density"),
    ),
    Study(
        "hf_gas", "kJ/mol", partial(handbook, "hf_gas"), "kennard-stone", "best-subset", 11, (0.943, 0.942),
        _results((0.932, 47.903, 67.412), (0.924, 49.100, 70.787), (0.931, 47.158, 67.630)),
    ),
)  # fmt: skip


def _prepared(table: pd.DataFrame) -> tuple[Dataset, Floats, list[str]]:
    batch = gather(table[["smiles", "value"]].reset_index(drop=True))
    dataset = curate(batch.table, batch.entries, "value")
    described = DescriptorPool().describe(dataset.structures, dataset.descriptors)
    return dataset, described.matrix, described.names


def _scored(subject: str, scores: dict[str, float], paper: tuple[float, ...]) -> list[Comparison]:
    return [
        Comparison(subject, name, scores[name], theirs, int(scores["n"]))
        for name, theirs in zip(_SCORES, paper, strict=True)
    ]


def _verdict(observed: Floats, predicted: dict[str, Floats], unit: str) -> str:
    """Whether q-RASPR beats the plain QSPR, which is the paper's main claim."""
    gains = np.abs(observed - predicted["QSPR"]) - np.abs(observed - predicted["q-RASPR"])
    gain, margin = gains.mean(), 1.96 * gains.std(ddof=1) / np.sqrt(len(gains))
    outcome = "holds" if gain > margin else "is not shown" if gain >= -margin else "does not hold"
    return (
        f"The claim that q-RASPR beats QSPR {outcome}: the test MAE changes by {0 - gain:+.3g} ± "
        f"{margin:.2g} {unit} (95 %)."
    )


def run_study(study: Study, out_dir: Path, full: bool) -> tuple[list[Comparison], str]:
    """One property's figures, and a note on them."""
    table = one_per(study.table())
    external = one_per(study.external()) if study.external else None
    if external is not None:
        table = table[~table["key"].isin(external["key"])]
    used = table if full or len(table) <= SAMPLE_ROWS else table.sample(SAMPLE_ROWS, random_state=0)
    log.info("%s: %d compounds", study.name, len(used))
    dataset, matrix, names = _prepared(used)
    test = choose_test_rows(dataset, matrix, study.split, 0.25, seed=0)
    training, y, observed = matrix[~test], dataset.y[~test], dataset.y[test]
    model = QRaspr(study.selection, max_descriptors=study.descriptors, max_correlation=0.8).fit(training, y)

    predicted = simpler_models(model, training, y, matrix[test]) | {"q-RASPR": model.predict(matrix[test])}
    predicted["read-across"] = predicted[f"read-across ({ABBREVIATIONS[model.read_across_.similarity]})"]
    fitted = fitted_values(model, training)
    subject = f"{study.name} / {study.unit}"
    comparisons = [
        Comparison(f"{subject}, q-RASPR training", name, metrics.r2(y, values), theirs, len(y))
        for name, values, theirs in zip(
            ("R2", "Q2LOO"), (fitted, model.equation_.loo_predictions_), study.training, strict=True
        )
    ]
    for method, paper in study.test.items():
        comparisons += _scored(
            f"{subject}, {method} test", metrics.summary(observed, predicted[method], y), paper
        )
    series = {"training": (y, fitted), "test": (observed, predicted["q-RASPR"])}
    if external is not None:
        energetic, rows, _ = _prepared(external)
        series["energetic"] = (energetic.y, model.predict(rows))
        comparisons += _scored(
            f"{subject}, q-RASPR energetic", metrics.summary(*series["energetic"], y), _PAPER_EXTERNAL
        )
    parity(series, subject, "q-RASPR").savefig(out_dir / f"{study.name}.png")
    rows_used = f"{len(used):,} compounds" + f", a seeded sample of {len(table):,} (--full uses all)" * (
        len(used) < len(table)
    )
    equation = equation_text(study.name, model.equation_, model.term_names(names))
    return comparisons, f"{study.name}: {rows_used}. {_verdict(observed, predicted, study.unit)} {equation}"


def run(out_dir: Path, *, full: bool = False) -> Reproduction:
    """QSPR against read-across against q-RASPR, with the paper's splits and settings."""
    results = [run_study(study, out_dir, full) for study in STUDIES]
    notes = [
        "The paper's tables could not be had, and alvaDesc is commercial. Ours are public tables of the "
        "same kind, so no figure is on the same rows as the paper's. Its densities include heavy elements "
        "and span a wider range than our CHNO crystals, which raises its Q² at equal error. The energetic "
        "densities are an external set. They lie far above the training mean, which inflates their Q²F1.",
        "The similarity is chosen on the training rows; the paper chose it on the test rows.",
        *(note for _, note in results),
    ]
    return Reproduction("q-RASPR (Pandey and Roy)", [row for rows, _ in results for row in rows], notes)
