"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="SMILES, InChI, name or CAS number; a .csv, .tsv, .xlsx, .smi, .sdf, .mol or .parquet file, "
        "also gzipped; or - for standard input.",
    ),
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A .csv, .tsv, .xlsx, .json, .sdf or .parquet file to write."),
]
Column = Annotated[str | None, typer.Option(help="The column that holds the structures.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with status 1 if any row is an error.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, help="Processes to use.", show_default="all cores")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers then do the work.")
]
Level = Annotated[str, typer.Option(help="graph, xtb (slower, better enthalpies) or dft.")]
Model = Annotated[Path | None, typer.Option(help="A model from 'enerprop train' to apply as well.")]
LoadingFraction = Annotated[float, typer.Option(help="Loading density as a fraction of the crystal density.")]


def _measurement(description: str) -> Any:
    return typer.Option(
        help=description, rich_help_panel="Your measurements (a column of the same name wins)"
    )


LoadingDensity = Annotated[float | None, _measurement("Loading density, or the density of a liquid.")]
CrystalDensity = Annotated[float | None, _measurement("Crystal density.")]
HfSolid = Annotated[float | None, _measurement("Formation enthalpy of the solid.")]
DscOnset = Annotated[float | None, _measurement("Extrapolated onset of the DSC exotherm.")]
DscInitiation = Annotated[float | None, _measurement("First departure from the DSC baseline.")]
DscEnergy = Annotated[float | None, _measurement("Energy of the DSC exotherm.")]
Scale = Annotated[float | None, _measurement("The amount to be handled.")]
