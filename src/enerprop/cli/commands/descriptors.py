"""`enerprop descriptors`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from enerprop.cli.options import Column, Inputs, Jobs, Output, Scheduler, Strict
from enerprop.parallel.pool import start_early

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 4


def command(
    inputs: Inputs,
    output: Output = None,
    descriptor_set: Annotated[
        str | None,
        typer.Option("--set", help="qspr (2D) or qc (quantum chemistry).", show_default="that of the level"),
    ] = None,
    level: Annotated[
        str | None,
        typer.Option(
            help="graph for qspr; xtb or dft for qc. After dft, +opt adds DFT geometry and frequencies, "
            "and then +wb97mv takes solvation from ωB97M-V.",
            show_default="graph, or xtb for qc",
        ),
    ] = None,
    time_limit: Annotated[
        float | None,
        typer.Option(help="Seconds allowed for one molecule.", show_default="30 min for xtb, 48 h for dft"),
    ] = None,
    column: Column = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    strict: Strict = False,
) -> None:
    """Compute the descriptors of a set, or read them from ORCA and Q-Chem outputs (.out, .log)."""
    start_early("enerprop.api.descriptors")
    from enerprop.api.descriptors import descriptors_plan, is_output
    from enerprop.cli.output import deliver, prepare

    items = [Path(item) if is_output(item) else item for item in prepare(inputs, output)]
    plan = descriptors_plan(items, descriptor_set, level, column, time_limit)
    deliver(plan, output, jobs, scheduler, _show, strict)


def _show(table: "pd.DataFrame") -> None:
    """One column a molecule, since there are far more descriptors than fit across a terminal."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    view = Table(show_header=False, box=None)
    view.add_column(style="bold", no_wrap=True)
    for _ in range(min(len(table), _ROWS_SHOWN)):
        view.add_column(overflow="fold")
    for name, cells in table.head(_ROWS_SHOWN).items():
        texts = cells.map(lambda cell: f"{cell:.6g}" if isinstance(cell, float) else cell, na_action="ignore")
        view.add_row(Text(str(name)), *(Text(str(text)) for text in texts.fillna("")))
    Console().print(view)
    if len(table) > _ROWS_SHOWN:
        typer.echo(f"The first {_ROWS_SHOWN} of {len(table):,} rows. Use -o FILE for all.", err=True)
