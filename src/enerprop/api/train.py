"""`enerprop.train`: fit, validate and save a model of any property."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from enerprop.api.train_bonds import train_bonds
from enerprop.errors import InputError
from enerprop.tables.inputs import beside
from enerprop.workbench.columns import read_rows, source_name
from enerprop.workbench.curation import announce, curate
from enerprop.workbench.features import take
from enerprop.workbench.fitting import build_model
from enerprop.workbench.outputs import Trained, output_files, write_files
from enerprop.workbench.recipes import check_options, configure
from enerprop.workbench.report import report
from enerprop.workbench.run import Run
from enerprop.workbench.saved import save_model
from enerprop.workbench.splitting import check_split, choose_test_rows
from enerprop.workbench.validating import validate

log = logging.getLogger(__name__)

TEST_FRACTION = 0.25


def train(
    table: str | Path | pd.DataFrame,
    target: str,
    method: str = "auto",
    output: str | Path | None = None,
    *,
    column: str | None = None,
    split: str | None = None,
    test_fraction: float | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    **options: Any,
) -> Trained:
    """Model the column `target` of `table`.

    With `output`, writes the model there, its report to `output` + ".html", and each row's fate and held-out
    prediction to `output` + ".csv". The `options` are those of the command, with underscores for hyphens.
    """
    source = table if isinstance(table, pd.DataFrame) else Path(table)
    options = {name: value for name, value in options.items() if value is not None}
    if not 0 <= seed < 2**32:
        raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {seed}")
    if method == "bondnet":
        given = {"column": column, "split": split, "test_fraction": test_fraction}
        check_options(
            method, ("epochs",), options | {name: value for name, value in given.items() if value is not None}
        )
        return train_bonds(source, target, output, seed=seed, **options)

    recipe, features, estimator = configure(method, options, seed)
    split, fraction = split or recipe.split, TEST_FRACTION if test_fraction is None else test_fraction
    check_split(split, fraction)
    files = output_files(output, [source])
    descriptors = options.get("descriptors", [])
    if isinstance(descriptors, str):
        descriptors = [name.strip() for name in descriptors.split(",")]

    batch = read_rows(source, column, target, descriptors)
    dataset = curate(batch.table, batch.entries, target, descriptors)
    announce(dataset.record)
    dataset.check()
    described = features.describe(dataset.structures, dataset.descriptors, jobs=jobs)
    if described.problems:
        good = np.setdiff1d(np.arange(len(dataset.y)), list(described.problems))
        dataset = dataset.without(described.problems)
        described = replace(described, matrix=take(described.matrix, good), problems={})
        announce(dataset.record)
        dataset.check()

    # The fits are many small products, on which threads lose many times over once a core is busy.
    with threadpool_limits(1):
        test = choose_test_rows(dataset, described.matrix, split, fraction, seed)
        validation = validate(
            estimator, described.matrix, dataset.y, dataset.groups, test, recipe.shuffles, seed
        )
        run = Run(dataset, described, validation, split, seed)
        model, judged = build_model(run, method, features, recipe.refit)
        page = report(run, recipe, model, judged, source_name(source)) if files else ""
    if model.caution:
        log.warning("%s", model.caution)
    rows = beside(batch.table, _fates(run))
    if files:
        write_files(files, lambda path: save_model(path, model, dataset), page, rows)
    return Trained(validation.statistics(), files, model, rows)


def _fates(run: Run) -> pd.DataFrame:
    """For each row of the user's table: its curation, its set and its held-out prediction."""
    dataset = run.dataset
    by_compound = pd.DataFrame(
        {
            "set": np.where(run.validation.test, "test", "training"),
            f"{dataset.target}_used": dataset.y,
            f"{dataset.target}_held_out": run.validation.held_out,
            "row": dataset.rows,
        }
    )
    by_row = by_compound.explode("row").astype({"row": int}).set_index("row")
    return dataset.record.join(by_row)
