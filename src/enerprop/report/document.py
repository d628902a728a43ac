"""The report: one HTML file that needs nothing else."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from enerprop.api.batches import Plan, started
from enerprop.parallel.chunks import Progress
from enerprop.report.inventory import Choices, read_inventory
from enerprop.report.rendering import render
from enerprop.report.results import Compound, Results, worst_first
from enerprop.report.sheet import Sheet
from enerprop.tables.blocks import Table

# A browser needs many seconds to open a longer table.
MAX_ROWS = 50_000
# The worst rows get a sheet of their own. Every row is in the summary.
MAX_SHEETS = 100


def assess_inputs(
    inputs: Sequence[Path | str],
    column: str | None,
    choices: Choices,
    measurements: Mapping[str, float | None],
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Results:
    """The arguments mean what they do for `predict`."""
    inventory = read_inventory(inputs, column, choices, measurements, MAX_ROWS)
    plan = Plan(inventory.task, Table.of(inventory.table), lambda: inventory.rows, {})
    with started(plan, jobs, None, progress) as run:
        return Results(inventory, pd.concat(run.results()))


def report_html(compounds: Sequence[Compound]) -> str:
    """One row gives its sheet; more give a summary and then the sheets, worst first."""
    # A summary says all that there is to say of a row without a structure.
    wanting = [
        compound for compound in worst_first(compounds) if compound.evidence.mol or len(compounds) == 1
    ]
    sheets = {compound.number: Sheet(compound) for compound in wanting[:MAX_SHEETS]}
    return render(
        "report/report.html",
        compounds=compounds,
        provenance=compounds[0].provenance,
        sheets=sheets,
        without_sheet=len(wanting) - len(sheets),
    )
