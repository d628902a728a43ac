"""`enerprop.predict`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from enerprop.api.batches import Plan, whole_table
from enerprop.api.given import LIMITS, Given, checked_measurements, given_rows
from enerprop.api.prediction import Prediction, Settings
from enerprop.api.result_table import PARTS, ResultTable, chosen_parts
from enerprop.errors import InputError
from enerprop.parallel.chunks import Progress, Task, sparing
from enerprop.tables.files import file_digest
from enerprop.tables.headers import find_column
from enerprop.tables.inputs import Entry, Inputs, Source
from enerprop.tables.numbers import column_numbers

if TYPE_CHECKING:
    from enerprop.workbench.model import UserModel

LEVELS = ("graph", "xtb", "dft")
Row = tuple[Entry, Given, Sequence[object]]  # the last holds the cells that a user's model reads

# It gets every column, and so loads every model.
_EXAMPLE = Entry((("Cc1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]", "smiles"),))


def predict(
    inputs: Inputs,
    *,
    properties: str | Collection[str] | None = None,
    column: str | None = None,
    loading_fraction: float = 1.0,
    level: str = "graph",
    model: str | Path | None = None,
    analogues: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **measurements: float | None,
) -> pd.DataFrame:
    """Properties and hazard screens, one row for each input row, after the input's own columns.

    Args:
        inputs: SMILES, InChI, names, CAS numbers or RDKit molecules; a DataFrame; or the path of a file.
        properties: The output columns wanted; all by default.
        column: The column that holds the structures, if its header does not say.
        loading_fraction: The loading density as a fraction of the crystal density.
        level: `xtb` takes the enthalpies from a quantum calculation; `dft` is for a `model` of that level.
        model: A file from `train`; it adds `<target>_predicted`.
        analogues: List the nearest measured compounds for every property.
        jobs: Worker processes to use; None for every core. With 1, the work is done in this process.
        scheduler: The address of a Dask scheduler, whose workers then do the work.
        progress: Called with the rows done and the rows in all.
        measurements: Optional input columns, such as `dsc_onset_c=180`, for rows without their own.

    Raises:
        InputError: For a wrong call or an unreadable file. A bad row is reported in `status` and `message`.
    """
    plan = predict_plan(inputs, properties, column, loading_fraction, level, model, analogues, measurements)
    return whole_table(plan, jobs, scheduler, progress)


def predict_plan(
    inputs: Inputs,
    properties: str | Collection[str] | None,
    column: str | None,
    loading_fraction: float,
    level: str,
    model: str | Path | None,
    analogues: bool,
    measurements: Mapping[str, float | None],
) -> Plan[Row]:
    """What `predict` does, ready to be run."""
    own_model, given = _load(model), checked_measurements(measurements)
    job = Job(
        checked_settings(loading_fraction, level, own_model),
        chosen_parts(properties, own_model.target if own_model else ""),
        analogues,
        own_model,
    )
    own_columns = list(own_model.columns) if own_model else []
    optional = own_model is not None and not own_model.needs_structures
    source = Source(inputs, column, [*LIMITS, *own_columns], structures_optional=optional)
    if optional and not any(entry.cells for entry in source.entries()):
        job = replace(job, parts=[], needs_structures=False)

    def rows() -> Iterator[Row]:
        return zip(source.entries(), given_rows(source, given), _own_cells(source, own_columns), strict=True)

    is_quantum = level != "graph" or bool(own_model and hasattr(own_model.features, "level"))
    example = [] if is_quantum else [(_EXAMPLE, Given({}, {}), [0.0] * len(own_columns))]
    options = ("predict", job.parts, loading_fraction, level, analogues, given)
    identity = {"options": options, "--model": file_digest(model)}
    return Plan(Task(job, failed_row, example, is_quantum), source, rows, identity, uses_references=True)


def failed_row(row: Row, reason: str) -> Row:
    """What takes the place of a row that broke a library."""
    return Entry((), reason), *row[1:]


def checked_settings(
    loading_fraction: float, level: str = "graph", model: "UserModel | None" = None
) -> Settings:
    """The settings, or an `InputError` that says what is wrong with them."""
    if not 0 < loading_fraction <= 1:
        raise InputError(f"the loading fraction must be above 0 and at most 1, not {loading_fraction:g}")
    if level not in LEVELS:
        raise InputError(f"the level must be one of {', '.join(LEVELS)}, not '{level}'")
    if level == "dft" and not (model and str(getattr(model.features, "level", "")).startswith("dft")):
        raise InputError(
            "no shipped model is fitted at the dft level; give --model one from train --method qc"
        )
    return Settings(loading_fraction, "xtb" if level == "xtb" else "graph")


def _load(path: str | Path | None) -> "UserModel | None":
    if path is None:
        return None
    from enerprop.workbench.saved import load_model

    return load_model(Path(path))


def _own_cells(source: Source, names: list[str]) -> Iterator[Sequence[object]]:
    if not names:
        return repeat((), len(source))
    columns = [find_column(source.columns, name) for name in names]
    if missing := [name for name, column in zip(names, columns, strict=True) if column is None]:
        raise InputError(f"the model needs columns that the input lacks: {', '.join(missing)}")
    rows = zip(*(column_numbers(source, column) for column in columns), strict=True)
    return ([cell if problem else value for cell, value, problem in row] for row in rows)


@dataclass(frozen=True)
class Job:
    """Rows in, result columns out."""

    settings: Settings
    parts: list[str]
    analogues: bool
    model: "UserModel | None"
    needs_structures: bool = True

    def __call__(self, rows: Sequence[Row]) -> pd.DataFrame:
        return self._table(rows).frame()

    def tables(self, rows: Sequence[Row]) -> list[ResultTable]:
        """The rows in order: in one table, or in several around a row that fails."""
        return sparing(self._table, rows, failed_row)

    def _table(self, rows: Sequence[Row]) -> ResultTable:
        prediction = Prediction([(entry, given) for entry, given, _ in rows], self.settings)
        if not self.needs_structures:
            prediction.errors = [entry.problem for entry, _, _ in rows]
        table = ResultTable(prediction, self.analogues)
        if self.model:
            own = pd.DataFrame([cells for _, _, cells in rows], range(len(rows)), list(self.model.columns))
            table.add_model(self.model.target, self.model.predict(prediction.structures, own))
        for part in self.parts:
            PARTS[part](table)
        return table
