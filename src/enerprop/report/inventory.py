"""What the user brought, read and ready to be assessed, and the work on each chunk of it."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from logging.handlers import BufferingHandler
from pathlib import Path

import pandas as pd

from enerprop.api.predict import Job, Row, predict_plan
from enerprop.api.result_table import ResultTable
from enerprop.errors import InputError
from enerprop.hazard import Assessment
from enerprop.parallel.chunks import Task
from enerprop.properties.catalogue import Property


@dataclass(frozen=True)
class Choices:
    """The options of `predict` that change the numbers."""

    loading_fraction: float = 1.0
    level: str = "graph"
    model: Path | None = None


@dataclass(frozen=True)
class Provenance:
    """How some results came about."""

    choices: Choices
    origin: str  # the names of the input files
    notices: list[str]  # what reading them skipped, such as a sheet without structures
    own_properties: tuple[Property, ...]  # what the user's model adds
    model_checksum: str
    made: datetime = field(default_factory=lambda: datetime.now().astimezone())


@dataclass(frozen=True, slots=True)
class Evidence:
    """What lies behind one row's columns. It is small, since every row keeps it."""

    mol: bytes  # RDKit's binary form; empty if the structure could not be read
    assessment: Assessment | None
    weakest_atoms: tuple[int, ...]
    given: Mapping[str, float]
    problems: Sequence[str]
    notes: Sequence[str]
    withheld: Mapping[str, list[str]]  # column names by reason


@dataclass(frozen=True)
class Inventory:
    """`task` gives the columns of `predict` for some of `rows`, and their `evidence` as one more."""

    table: pd.DataFrame
    rows: list[Row]
    task: Task[Row, pd.DataFrame]
    provenance: Provenance


def read_inventory(
    inputs: Sequence[Path | str],
    column: str | None,
    choices: Choices,
    measurements: Mapping[str, float | None],
    most_rows: int,
) -> Inventory:
    """Only a `Path` is opened; text is always a structure."""
    log, heard = logging.getLogger("enerprop"), BufferingHandler(capacity=10**6)
    heard.setLevel(logging.WARNING)
    log.addHandler(heard)
    try:
        plan = predict_plan(
            list(inputs),
            None,
            column,
            choices.loading_fraction,
            choices.level,
            choices.model,
            False,
            measurements,
        )
        _check_size(len(plan.table), most_rows)
        rows = list(plan.rows())
    finally:
        log.removeHandler(heard)
    job = plan.task.work
    assert isinstance(job, Job)
    if not job.needs_structures:
        raise InputError("there is no column of structures to assess; 'enerprop predict' can do without one")
    targets = [job.model.target] if job.model else []
    provenance = Provenance(
        choices,
        ", ".join(item.name for item in inputs if isinstance(item, Path)),
        [record.getMessage() for record in heard.buffer],
        tuple(Property(f"{target}_predicted", f"{target}, by your model", "", 0, "") for target in targets),
        str(plan.identity["--model"])[:10],
    )
    return Inventory(plan.table.whole(), rows, replace(plan.task, work=partial(_evaluate, job)), provenance)


def _check_size(rows: int, most_rows: int) -> None:
    if not rows:
        raise InputError("there are no rows to assess")
    if rows > most_rows:
        raise InputError(
            f"there are {rows:,} rows, and the limit here is {most_rows:,}. "
            "Split the table, or use 'enerprop predict'"
        )


def _evaluate(job: Job, rows: Sequence[Row]) -> pd.DataFrame:
    frames = [table.frame().assign(evidence=pd.Series(_evidence(table))) for table in job.tables(rows)]
    return pd.concat(frames, ignore_index=True)


def _evidence(table: ResultTable) -> Iterable[Evidence]:
    prediction = table.prediction
    weakest = {row: bond.atoms for row, bond in zip(prediction.modelled, prediction.weakest, strict=True)}
    for row, (structure, given) in enumerate(zip(prediction.structures, prediction.given, strict=True)):
        yield Evidence(
            structure.mol.ToBinary() if structure else b"",
            prediction.assessments[row],
            weakest.get(row, ()),
            given.values,
            [*filter(None, [prediction.errors[row]]), *given.problems.values()],
            table.notes[row],
            dict(table.withheld[row]),
        )
