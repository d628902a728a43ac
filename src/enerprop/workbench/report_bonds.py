"""The report of a BonDNet that was trained on a user's reactions."""

from collections.abc import Mapping

import pandas as pd
from rdkit import Chem

from enerprop.methods.bondnet.estimator import Scope
from enerprop.validation import metrics
from enerprop.validation.plots import parity
from enerprop.workbench.page import Page, number
from enerprop.workbench.report import curation_log, settings_text


def report(
    scope: Scope,
    record: pd.DataFrame,
    tests: Mapping[str, pd.DataFrame],
    settings: Mapping[str, int],
    source: str,
) -> str:
    """The HTML page.

    `record` has a row for each of the user's, with its `curation` and `message`. `tests` has the held-out
    reactions of each split, with the columns bond, observed, predicted and domain.
    """
    page = Page(f"Model of {scope.target} by bondnet")
    scores = {name: metrics.summary(rows["observed"], rows["predicted"]) for name, rows in tests.items()}
    page.summary.text(
        f"MAE {number(scores['reaction']['MAE'])} on {scores['reaction']['n']:,} held-out reactions, and "
        f"{number(scores['species']['MAE'])} on the {scores['species']['n']:,} of held-out species. "
        "The second is the error to expect for a new molecule."
    )
    page.endpoint.text(
        f"The column “{scope.target}” of {source}, in its own unit: the energy of breaking one bond. Of "
        f"{len(record):,} reactions, {(record['curation'] == 'kept').sum():,} are used."
    )
    curation_log(page, record)
    page.algorithm.text(
        "BonDNet (doi:10.1039/D0SC05251E): a gated graph network reads the products' vectors minus the "
        "reactant's. The saved one was trained without a tenth of the reactions. A second, trained without a "
        f"tenth of the species, serves only to measure the error on new molecules. {settings_text(settings)}"
    )
    _domain(page, scope, tests)
    table = pd.DataFrame(scores).loc[["n", "R2", "MAE", "RMSE"]].add_prefix("Split by ")
    page.statistics.table("Statistics of the held-out reactions", table.reset_index(names="Statistic"))
    series = {f"split by {name}": (rows["observed"], rows["predicted"]) for name, rows in tests.items()}
    page.statistics.figure("Parity plot", parity(series, scope.target))
    page.interpretation.text("The network has no terms to read. Its errors show which bonds it has learned.")
    page.interpretation.table("Held-out reactions by the bond that breaks", _errors_by("bond", tests))
    return page.html()


def _errors_by(column: str, tests: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat(tests, names=["Split by"])
    errors = (rows["predicted"] - rows["observed"]).abs()
    groups = errors.groupby(["Split by", rows[column].rename(column.capitalize())])
    return groups.agg(Reactions="size", MAE="mean").reset_index()


def _domain(page: Page, scope: Scope, tests: Mapping[str, pd.DataFrame]) -> None:
    elements = ", ".join(map(Chem.GetPeriodicTable().GetElementSymbol, scope.elements))
    page.domain.text(
        f"Species of {elements}, with a charge of {' or '.join(map(str, scope.charges))} and up to "
        f"{scope.most_atoms} atoms. A reaction is inside if all its species were trained on, and its 90 % "
        f"interval is then ±{number(scope.half_widths['inside'])}. It is at the edge, with "
        f"±{number(scope.half_widths['edge'])}, if a species is new but every atom's neighbours were seen. "
        "Any other gets no number. The intervals come from the errors below."
    )
    page.domain.table("Held-out reactions by domain", _errors_by("domain", tests))
