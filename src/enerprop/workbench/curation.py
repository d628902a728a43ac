"""From the user's table to one row a compound, with a record of all that was merged or left out."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from enerprop.errors import InputError, StructureError
from enerprop.molecules.structures import Structure
from enerprop.parallel.child import described
from enerprop.tables.inputs import Entry
from enerprop.validation.folds import skeleton_key
from enerprop.validation.metrics import Floats
from enerprop.workbench.columns import column_named, name_rows, own_descriptors, target_values

log = logging.getLogger(__name__)

MIN_COMPOUNDS = 20
MAX_ROWS = 200_000
_SUMMARY_LABEL = r"\s*(grand )?(totals?|sum|mean|average|median):?\s*"


@dataclass(frozen=True)
class Dataset:
    """The compounds to model. `record` has a row for each row of the user's table."""

    target: str
    y: Floats
    structures: list[Structure | None]  # None only where the user's descriptors stand in for it
    descriptors: pd.DataFrame  # the user's own; without columns if none were named
    groups: NDArray[np.intp]  # equal for rows that must stay together in any split, such as stereoisomers
    rows: list[list[int]]  # the positions in the user's table behind each compound
    record: pd.DataFrame  # columns curation (kept, merged, dropped) and message

    def without(self, reasons: Mapping[int, str]) -> "Dataset":
        """The same, less some compounds."""
        record = self.record.copy()
        for index, reason in reasons.items():
            record.loc[self.rows[index], ["curation", "message"]] = ["dropped", reason]
        kept = [index for index in range(len(self.y)) if index not in reasons]
        return replace(
            self,
            y=self.y[kept],
            structures=[self.structures[index] for index in kept],
            descriptors=self.descriptors.iloc[kept],
            groups=self.groups[kept],
            rows=[self.rows[index] for index in kept],
            record=record,
        )

    def check(self) -> None:
        """Refuse data that cannot carry a model."""
        if (count := len(set(self.groups))) < MIN_COMPOUNDS:
            raise InputError(
                f"too few compounds: {count} distinct and usable of {len(self.record)} rows, "
                f"and a validated model needs {MIN_COMPOUNDS}"
            )
        if np.ptp(self.y) == 0:
            raise InputError(f"'{self.target}' is constant ({self.y[0]:g}), so there is nothing to model")


def _structure(entry: Entry) -> tuple[Structure | None, str]:
    try:
        structure = entry.read()
    except StructureError as error:
        return None, str(error)
    except Exception as error:  # whatever a library makes of one odd molecule, it costs that row only
        return None, f"this structure could not be processed ({described(error)})"
    return (None, structure.unsupported) if structure.unsupported else (structure, "")


def curate(
    table: pd.DataFrame, entries: Sequence[Entry], target: str, descriptors: Sequence[str] = ()
) -> Dataset:
    """Drop rows without a value or a single neutral organic structure, and merge repeats into their median.

    With the user's own `descriptors` a row needs no structure, and repeats must agree in those too.
    """
    if len(table) > MAX_ROWS:
        raise InputError(f"the table has {len(table):,} rows; the limit for training is {MAX_ROWS:,}")
    column = column_named(table, target)
    values = target_values(table[column], entries)
    # Where no structure is needed, a spreadsheet's closing row would otherwise pass for a compound.
    is_summary = table.iloc[:, 0].astype(str).str.fullmatch(_SUMMARY_LABEL, case=False).to_numpy(bool)
    own = own_descriptors(table, descriptors, column, ~np.isnan(values) & ~is_summary)
    actions, messages = ["dropped"] * len(table), [""] * len(table)
    structures: dict[int, Structure | None] = {}
    repeats: dict[tuple[str | int, bytes], list[int]] = {}
    for position, (entry, own_row) in enumerate(zip(entries, own.to_numpy(float), strict=True)):
        structure, problem = _structure(entry)
        if np.isnan(values[position]):
            messages[position] = f"no value for '{column}'"
        elif is_summary[position]:
            messages[position] = "a summary row, not a compound"
        elif problem and not descriptors:
            messages[position] = problem
        else:
            structures[position], actions[position] = structure, "kept"
            messages[position] = "; ".join(structure.notes) if structure else ""
            # Equal descriptors alone do not make two rows one compound.
            identity = structure.smiles if structure else position
            repeats.setdefault((identity, own_row.tobytes()), []).append(position)

    rows = list(repeats.values())
    for same in (same for same in rows if len(same) > 1):
        note = (
            f"the same compound is in {len(same)} rows, from row {same[0] + 1}; their values run from "
            f"{values[same].min():g} to {values[same].max():g}, and the median {np.median(values[same]):g} "
            "is used"
        )
        for position in same:
            actions[position] = "merged"
            messages[position] = "; ".join(filter(None, [note, messages[position]]))
    firsts = [same[0] for same in rows]
    keys = [
        (skeleton_key(found.mol) or found.smiles) if (found := structures[first]) else own_values
        for first, (_, own_values) in zip(firsts, repeats, strict=True)
    ]
    return Dataset(
        str(column),
        np.array([np.median(values[same]) if len(same) > 1 else values[same[0]] for same in rows]),
        [structures[first] for first in firsts],
        own.iloc[firsts],
        pd.factorize(np.array(keys, dtype=object))[0],
        rows,
        pd.DataFrame({"curation": actions, "message": messages}, dtype=object),
    )


def announce(record: pd.DataFrame) -> None:
    """Say what curation did, so that no row goes silently."""
    for action in ("dropped", "merged"):
        messages = record["message"][record["curation"] == action]
        if len(messages):
            named = name_rows(dict(zip(messages.index, messages, strict=True)))
            log.warning("%s %d of %d rows:%s", action, len(messages), len(record), named)
