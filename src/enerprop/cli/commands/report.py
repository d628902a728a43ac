"""`enerprop report`."""

from pathlib import Path
from typing import Annotated

import typer

from enerprop.cli import options
from enerprop.errors import InputError


def command(
    context: typer.Context,
    inputs: options.Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .html file to write.")],
    column: options.Column = None,
    loading_fraction: options.LoadingFraction = 1.0,
    level: options.Level = "graph",
    model: options.Model = None,
    dsc_onset_c: options.DscOnset = None,
    dsc_initiation_c: options.DscInitiation = None,
    dsc_energy_j_g: options.DscEnergy = None,
    scale_g: options.Scale = None,
    given_crystal_density_g_cm3: options.CrystalDensity = None,
    given_loading_density_g_cm3: options.LoadingDensity = None,
    given_hf_solid_kj_mol: options.HfSolid = None,
    jobs: options.Jobs = None,
    strict: options.Strict = False,
) -> None:
    """A self-contained, printable report to file with a risk assessment."""
    from enerprop.api.given import LIMITS
    from enerprop.cli.output import prepare, progress_bar
    from enerprop.report.document import MAX_SHEETS, assess_inputs, report_html
    from enerprop.report.inventory import Choices
    from enerprop.report.results import verdict_counts
    from enerprop.storage import output_path
    from enerprop.tables.writing import check_destination

    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"cannot write {output}: a report is an .html file, which a browser can print to PDF"
        )
    items = prepare(inputs, None)
    check_destination(output, [*items, model])
    measurements = {name: context.params[name] for name in LIMITS}
    with progress_bar() as progress:
        results = assess_inputs(
            items, column, Choices(loading_fraction, level, model), measurements, jobs, progress
        )
        html = report_html(results.compounds)
    with output_path(output) as scratch:
        scratch.write_text(html, encoding="utf-8", errors="replace")

    rows, errors = len(results.compounds), sum(bool(each.evidence.problems) for each in results.compounds)
    counts = verdict_counts(results.compounds)
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items() if count)
    tally += f"; {errors:,} with an error" if errors else ""
    tally += f"; all are in the summary, and the worst {MAX_SHEETS} have a sheet" if rows > MAX_SHEETS else ""
    typer.echo(f"enerprop: {rows:,} row(s) reported in {output}: {tally}", err=True)
    if strict and errors:
        raise typer.Exit(1)
