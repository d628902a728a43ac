"""Train BonDNet on a user's reactions."""

import shutil
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from enerprop.api.bond_inputs import Reaction, read_molecules, read_reactions
from enerprop.errors import InputError, StructureError, import_extra
from enerprop.methods.bondnet.cleavages import Cleavage
from enerprop.storage import cache_dir
from enerprop.tables.inputs import beside
from enerprop.tables.numbers import parse_numbers
from enerprop.workbench.columns import column_named, source_name
from enerprop.workbench.curation import announce
from enerprop.workbench.outputs import Trained, output_files, write_files
from enerprop.workbench.report_bonds import report

if TYPE_CHECKING:
    from enerprop.methods.bondnet.fitting import Trial


def train_bonds(
    source: Path | pd.DataFrame, target: str, output: str | Path | None, *, seed: int = 0, epochs: int = 60
) -> Trained:
    """Fit a model for `enerprop bonds --model`, and measure it on held-out reactions and species.

    `source` is a table of reactions as SMILES, or BonDNet's reactions.yaml or its folder, with molecules.sdf
    and molecule_attributes.yaml beside it. A run that is stopped resumes when it is repeated.
    """
    for module in ("torch", "onnxscript"):
        import_extra(module, "train")
    from enerprop.methods.bondnet.fitting import Problem, fit_model

    source = source / "reactions.yaml" if isinstance(source, Path) and source.is_dir() else source
    others, molecules = [], None
    if isinstance(source, Path) and source.suffix.lower() in (".yaml", ".yml"):
        others = [source.with_name("molecules.sdf"), source.with_name("molecule_attributes.yaml")]
        _, molecules = read_molecules(others[0], None, None, others[1])
    files = output_files(output, [source, *others])
    table, reactions = read_reactions(source, molecules, [target])
    column = column_named(table, target)
    used, record = _curate(reactions, table[column])
    announce(record)
    if used.empty:
        raise InputError(f"{source_name(source)} has no usable reaction")

    cleavages, energies = used["cleavage"].tolist(), used["observed"].tolist()
    run = sha256(repr((cleavages, energies, seed, epochs)).encode()).hexdigest()[:16]
    checkpoints = cache_dir() / "bondnet" / run
    checkpoints.mkdir(parents=True, exist_ok=True)
    model, trials = fit_model(Problem(cleavages, energies), str(column), epochs, seed, checkpoints)
    tests = {name: _held_out(used, trial) for name, trial in trials.items()}
    held_out = {f"{column}_held_out_by_{name}": rows["predicted"] for name, rows in tests.items()}
    rows = beside(table, record.assign(**held_out))
    if files:
        page = report(model.scope, record, tests, {"epochs": epochs, "seed": seed}, source_name(source))
        write_files(files, model.save, page, rows)
    shutil.rmtree(checkpoints)
    figures: dict[str, float] = {"reactions used": len(used), "reactions left out": len(table) - len(used)}
    for name, trial in trials.items():
        figures[f"MAE, split by {name}"] = float(np.abs(trial.errors).mean())
        figures[f"test reactions, split by {name}"] = len(trial.rows)
    figures |= {f"90 % half-width, {name}": width for name, width in model.scope.half_widths.items()}
    return Trained(pd.DataFrame({"value": figures}), files, None, rows)


def _curate(reactions: Sequence[Reaction], cells: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cleavage and energy of each usable row, by its position, and what became of every row."""
    values, problems = parse_numbers(cells.tolist())
    usable: dict[int, tuple[Cleavage, float]] = {}
    for row, (reaction, value) in enumerate(zip(reactions, values.tolist(), strict=True)):
        try:
            if np.isnan(value):
                raise StructureError(problems.get(row, f"no value for '{cells.name}'"))
            usable[row] = reaction.cleavage(), value
        except StructureError as error:
            problems[row] = str(error)
    fates = [("dropped", problems[row]) if row in problems else ("kept", "") for row in range(len(values))]
    return (
        pd.DataFrame(list(usable.values()), list(usable), ["cleavage", "observed"]),
        pd.DataFrame(fates, columns=["curation", "message"]),
    )


def _held_out(used: pd.DataFrame, trial: "Trial") -> pd.DataFrame:
    rows = used.iloc[trial.rows]
    return rows.assign(
        bond=[cleavage.reactant.bond_type(cleavage.bond) for cleavage in rows["cleavage"]],
        predicted=rows["observed"] + trial.errors,
        domain=trial.domains,
    )
