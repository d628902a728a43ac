"""The descriptors of a named set and level, one row for each input row."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from enerprop.api.batches import Plan, whole_table
from enerprop.errors import InputError, StructureError
from enerprop.molecules.structures import Structure
from enerprop.parallel.chunks import Progress, Task
from enerprop.tables.blocks import Table
from enerprop.tables.files import file_digest
from enerprop.tables.inputs import Entry, Inputs, Source

GRAPH = "graph"
OUTPUT_SUFFIXES = (".out", ".log")


def descriptors(
    inputs: Inputs,
    descriptor_set: str | None = None,
    level: str | None = None,
    *,
    column: str | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    time_limit_s: float | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The input's columns, `status`, `message`, `canonical_smiles`, and the descriptors.

    `descriptor_set` is "qspr" (2D, level "graph") or "qc" (level "xtb", "dft", "dft+opt", "dft+wb97mv" or
    "dft+opt+wb97mv"); either implies the other. With neither, the set is "qspr".
    Paths of ORCA or Q-Chem outputs (.out, .log) give the "qc" set, with one row for each molecule.
    """
    plan = descriptors_plan(inputs, descriptor_set, level, column, time_limit_s)
    return whole_table(plan, jobs, scheduler, progress)


def descriptors_plan(
    inputs: Inputs,
    descriptor_set: str | None,
    level: str | None,
    column: str | None,
    time_limit_s: float | None,
) -> Plan[Any]:
    """What `descriptors` does, ready to be run."""
    if isinstance(inputs, str | Path) and is_output(inputs):
        inputs = [Path(inputs)]
    if isinstance(inputs, list | tuple) and any(
        isinstance(item, Path) and is_output(item) for item in inputs
    ):
        if level or descriptor_set not in (None, "qc"):
            raise InputError("ORCA and Q-Chem outputs give the set 'qc' at their own level; name no other")
        return _from_outputs(inputs)

    descriptor_set = descriptor_set or ("qspr" if level in (None, GRAPH) else "qc")
    if descriptor_set not in ("qspr", "qc"):
        raise InputError(f"the descriptor sets are 'qspr' and 'qc'; got '{descriptor_set}'")
    if descriptor_set == "qspr" and level not in (None, GRAPH):
        raise InputError(f"the set 'qspr' has only the level '{GRAPH}'; got '{level}'")
    if time_limit_s is not None and not time_limit_s > 0:
        raise InputError(f"the time limit must be above zero, not {time_limit_s}")
    work = _qspr if descriptor_set == "qspr" else partial(_quantum, level or "xtb", time_limit_s)
    source = Source(inputs, column)
    identity = {"options": ("descriptors", descriptor_set, level, time_limit_s)}
    return Plan(Task(work, _failed_entry, is_slow=descriptor_set == "qc"), source, source.entries, identity)


def _failed_entry(_entry: Entry, reason: str) -> Entry:
    return Entry((), reason)


def is_output(path: str | Path) -> bool:
    """Whether a name is that of an ORCA or Q-Chem output."""
    return Path(path).suffix.lower() in OUTPUT_SUFFIXES


def _read(entries: Sequence[Entry]) -> tuple[dict[int, Structure], list[list[str]]]:
    """The structures that can be read, by row, and every row's messages."""
    structures, messages = {}, []
    for row, entry in enumerate(entries):
        try:
            structures[row] = entry.read()
            messages.append(list(structures[row].notes))
        except StructureError as error:
            messages.append([str(error)])
    return structures, messages


def _results(smiles: dict[int, str], messages: list[list[str]], values: pd.DataFrame) -> pd.DataFrame:
    """`values` holds one row for each entry of `smiles`."""
    values = values.set_axis(list(smiles)).reindex(range(len(messages)))
    missing = values.isna()
    status = (
        pd.Series("ok", values.index).mask(missing.any(axis=1), "partial").mask(missing.all(axis=1), "error")
    )
    head = {
        "status": status,
        "message": ["; ".join(parts) for parts in messages],
        "canonical_smiles": [smiles.get(row, "") for row in values.index],
    }
    return pd.concat([pd.DataFrame(head), values], axis=1)


def _qspr(entries: Sequence[Entry]) -> pd.DataFrame:
    from enerprop.descriptors.qspr import qspr_descriptors

    structures, messages = _read(entries)
    for row, structure in structures.items():
        if structure.unsupported:
            messages[row].append(f"described as drawn: {structure.unsupported}")
    values = qspr_descriptors([structure.mol for structure in structures.values()])
    return _results({row: structure.smiles for row, structure in structures.items()}, messages, values)


def _quantum(level: str, time_limit_s: float | None, entries: Sequence[Entry]) -> pd.DataFrame:
    from enerprop.descriptors.quantum.results import given_geometry
    from enerprop.descriptors.quantum.table import describe

    structures, messages = _read(entries)
    values, reasons = describe(
        list(structures.values()), level, jobs=1, time_limit_s=time_limit_s, use_geometry=True
    )
    smiles = {row: structure.smiles for row, structure in structures.items()}
    for (row, structure), reason, (_, found) in zip(
        structures.items(), reasons, values.iterrows(), strict=True
    ):
        if given := given_geometry(structure):
            # The coordinates fix the tautomer, so the standard form and its notes do not apply.
            smiles[row], messages[row] = given[0], ["started from the given coordinates"]
        if reason:
            messages[row].append(reason)
        elif pd.isna(found["hf_gas_calc_kj_mol"]):
            messages[row].append("this level has no reference for the formation enthalpy of such a molecule")
        elif pd.isna(found["q_cal_g"]):
            messages[row].append("no detonation products are listed for Br, I, P, Si or B")
    return _results(smiles, messages, values)


def _from_outputs(inputs: Sequence[object]) -> Plan[Any]:
    """Which files make a row is known only once they are read, so all that is left to do is to copy."""
    from enerprop.descriptors.quantum.imported import describe_outputs

    paths = [item for item in inputs if isinstance(item, Path) and is_output(item)]
    if len(paths) < len(inputs):
        raise InputError("give ORCA and Q-Chem outputs in a call of their own, without other inputs")
    molecules, values = describe_outputs(paths)
    smiles = {row: molecule.smiles for row, molecule in enumerate(molecules)}
    files = pd.DataFrame({"files": ["; ".join(molecule.files) for molecule in molecules]})
    results = _results(smiles, [molecule.notes for molecule in molecules], values)
    task: Task[Any, pd.DataFrame] = Task(partial(pd.DataFrame, columns=results.columns))
    return Plan(task, Table.of(files), results.to_numpy().tolist, {"outputs": list(map(file_digest, paths))})
