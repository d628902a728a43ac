"""The report: one HTML file that needs nothing else."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from enerprop.api.predict import checked_settings, failed_row
from enerprop.parallel.chunks import Progress, in_chunks
from enerprop.report.rendering import render
from enerprop.report.results import Compound, Provenance, Results, evaluate, read_inventory, worst_first
from enerprop.report.sheet import Sheet

# A browser needs many seconds to open a longer table.
MAX_ROWS = 50_000
# The worst rows get a sheet of their own. Every row is in the summary.
MAX_SHEETS = 100


def assess_inputs(
    inputs: Sequence[Path | str],
    column: str | None,
    loading_fraction: float,
    measurements: Mapping[str, float | None],
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Results:
    """The arguments mean what they do for `predict`."""
    settings = checked_settings(loading_fraction)
    inventory = read_inventory(inputs, column, measurements, MAX_ROWS)
    chunks = list(in_chunks(partial(evaluate, settings), inventory.rows, jobs, progress, failed_row))
    origin = ", ".join(item.name for item in inputs if isinstance(item, Path))
    return Results(inventory, Provenance(settings, origin, inventory.notices), chunks)


def report_html(compounds: Sequence[Compound], provenance: Provenance) -> str:
    """One row gives its sheet; more give a summary and then the sheets, worst first."""
    # A summary says all that there is to say of a row without a structure.
    wanting = [
        compound for compound in worst_first(compounds) if compound.evidence.mol or len(compounds) == 1
    ]
    sheets = {compound.number: Sheet(compound) for compound in wanting[:MAX_SHEETS]}
    return render(
        "report/report.html",
        compounds=compounds,
        provenance=provenance,
        sheets=sheets,
        without_sheet=len(wanting) - len(sheets),
    )
