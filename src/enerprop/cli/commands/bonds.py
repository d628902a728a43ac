"""`enerprop bonds`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from enerprop.cli.options import Column, Jobs, Output, Scheduler, Strict
from enerprop.parallel.pool import start_early

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 300


def command(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="INPUT...",
            help="SMILES, InChI, name or CAS number; a table, .smi, .sdf, .mol or .pdb file, or BonDNet's "
            ".json or .yaml graphs; or - for standard input.",
        ),
    ] = None,
    output: Output = None,
    charge: Annotated[
        int | None,
        typer.Option(help="Total charge. Adds each way of sharing it, as a free energy in solvent."),
    ] = None,
    ring_bonds: Annotated[
        bool, typer.Option("--ring-bonds", help="Add ring openings, as free energies in solvent.")
    ] = False,
    units: Annotated[str, typer.Option(help="kJ/mol, kcal/mol or eV.")] = "kJ/mol",
    draw: Annotated[Path | None, typer.Option(help="An .svg or .png file to draw the values in.")] = None,
    charge_file: Annotated[
        Path | None, typer.Option(help="One total charge a line, for the molecules in order.")
    ] = None,
    reactions: Annotated[
        Path | None,
        typer.Option(
            help="Score only these: reactant, product1, product2, as SMILES or as positions in INPUT."
        ),
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A model from 'train --method bondnet'.")] = None,
    column: Column = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    strict: Strict = False,
) -> None:
    """Dissociation energies, one row for each distinct bond, the weakest first."""
    start_early("enerprop.api.bonds")
    from enerprop.api.bond_inputs import as_input
    from enerprop.api.bonds import bonds_plan
    from enerprop.cli.output import deliver, prepare

    items = prepare(inputs or [], output, [charge_file, reactions, model], as_input)
    plan = bonds_plan(items or None, charge, ring_bonds, units, column, charge_file, reactions, model, draw)
    deliver(plan, output, jobs, scheduler, _show, strict)


def _show(table: "pd.DataFrame") -> None:
    """A small table for each input row, with its messages beneath."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False)
    own = table.columns[list(table.columns).index("charge2") :]
    energies = [name.removesuffix("_domain") for name in own if name.endswith("_domain")]
    for _, rows in table.head(_SHOWN_ROWS).groupby(level=0, sort=False):
        console.print(Text(str(rows["canonical_smiles"].fillna(rows.iloc[:, 0]).iloc[0]), "bold"))
        listed = rows.dropna(subset="bond")
        if len(listed):
            grid = Table(
                "bond", "atoms", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
            )
            for name in (*energies, "±90 %"):
                grid.add_column(Text(name), justify="right", no_wrap=True)
            grid.add_column("domain", no_wrap=True)
            grid.add_column("products", overflow="fold")
            for _, row in listed.iterrows():
                grid.add_row(*map(Text, _cells(row, energies)))
            console.print(grid)
        for message in filter(None, rows["message"].unique()):
            console.print(Text(message, "yellow"))
        console.print()
    if "phase" in table:
        console.print("* weakest bond. Gas phase, or in solvent where marked (s).")
    if len(table) > _SHOWN_ROWS:
        console.print(f"{len(table) - _SHOWN_ROWS:,} more rows; -o FILE writes them all.")


def _cells(row: "pd.Series", energies: list[str]) -> list[str]:
    from enerprop.properties.bonds.units import UNITS

    last = energies[-1]
    decimals = next((unit.decimals for unit in UNITS if last.endswith(unit.suffix)), 3)
    numbers = [*row[energies], (row[f"{last}_high"] - row[f"{last}_low"]) / 2]
    return [
        row["bond"] + (" *" if row.get("weakest") else " (s)" if row.get("phase") == "solution" else ""),
        f"{row['atom1']}-{row['atom2']}",
        *(f"{number:.{decimals}f}".replace("nan", "") for number in numbers),
        row[f"{last}_domain"],
        " + ".join(row[["fragment1", "fragment2"]].dropna()),
    ]
