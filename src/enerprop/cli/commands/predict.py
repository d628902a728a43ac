"""`enerprop predict`."""

from typing import TYPE_CHECKING, Annotated

import typer

from enerprop.cli import options
from enerprop.parallel.pool import start_early

if TYPE_CHECKING:
    import pandas as pd


def command(
    context: typer.Context,
    inputs: options.Inputs,
    output: options.Output = None,
    properties: Annotated[
        str | None, typer.Option(help="Output columns, comma-separated.", show_default="all")
    ] = None,
    column: options.Column = None,
    loading_fraction: options.LoadingFraction = 1.0,
    level: options.Level = "graph",
    model: options.Model = None,
    analogues: Annotated[
        bool, typer.Option("--analogues", help="List measured analogues for every property.")
    ] = False,
    given_loading_density_g_cm3: options.LoadingDensity = None,
    given_crystal_density_g_cm3: options.CrystalDensity = None,
    given_hf_solid_kj_mol: options.HfSolid = None,
    dsc_onset_c: options.DscOnset = None,
    dsc_initiation_c: options.DscInitiation = None,
    dsc_energy_j_g: options.DscEnergy = None,
    scale_g: options.Scale = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    strict: options.Strict = False,
) -> None:
    """Properties and hazard screens, one row for each input row."""
    start_early("enerprop.api.predict")
    from enerprop.api.given import LIMITS
    from enerprop.api.predict import predict_plan
    from enerprop.cli.output import deliver, prepare

    items = prepare(inputs, output, [model])
    measurements = {name: context.params[name] for name in LIMITS}
    plan = predict_plan(items, properties, column, loading_fraction, level, model, analogues, measurements)
    deliver(plan, output, jobs, scheduler, _show, strict)


def _show(table: "pd.DataFrame") -> None:
    from enerprop.cli.predict_view import show

    show(table)
