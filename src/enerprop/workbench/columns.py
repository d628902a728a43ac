"""Reading the target, the structures and any descriptors from a training table."""

import logging
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from enerprop.errors import InputError
from enerprop.tables.headers import find_column, names_structures
from enerprop.tables.inputs import Batch, Entry, gather
from enerprop.tables.numbers import parse_numbers
from enerprop.tables.reading import read_table
from enerprop.validation.metrics import Floats

log = logging.getLogger(__name__)

_LARGEST_VALUE = 1e50  # sums of fourth powers must stay finite
_ROWS_NAMED = 10


def name_rows(problems: Mapping[int, str], limit: int | None = _ROWS_NAMED) -> str:
    """One line a row. Rows count from 1, below the header."""
    lines = [f"\n  row {position + 1}: {problem}" for position, problem in problems.items()]
    shown = lines[:limit]
    return "".join(shown) + (f"\n  and {len(lines) - len(shown):,} more" if len(lines) > len(shown) else "")


def numeric(cells: pd.Series) -> tuple[Floats, dict[int, str]]:
    """A column's values, NaN where blank or bad, and what is wrong with each bad cell."""
    # Descriptor tables run to millions of cells, nearly all of them plain numbers.
    plain = pd.to_numeric(cells.astype(object), errors="coerce").to_numpy(float, na_value=np.nan)
    if (np.abs(plain) <= _LARGEST_VALUE).all() and infer_dtype(cells) != "boolean":
        return plain, {}
    return parse_numbers(cells.tolist(), -_LARGEST_VALUE, _LARGEST_VALUE)


def column_named(table: pd.DataFrame, name: str) -> Hashable:
    """The column that the user means."""
    if (found := find_column(table.columns, name)) is None:
        raise InputError(
            f"there is no column '{name}'; the columns are {', '.join(map(repr, table.columns[:30]))}"
        )
    return found


def target_values(cells: pd.Series, entries: Sequence[Entry]) -> Floats:
    """NaN for an empty cell. Text is refused, since dropping limits such as >320 would bias the model."""
    values, problems = numeric(cells)
    if problems:
        for position in problems:
            if entries[position].cells and len(label := str(entries[position].cells[0][0])) < 100:
                problems[position] += f" ({label})"
        raise InputError(
            f"'{cells.name}' must hold plain numbers. Replace a limit or range by one value, or empty the "
            f"cell to leave the row out. Counting from the row below the header:{name_rows(problems, 50)}"
        )
    return values


def own_descriptors(
    table: pd.DataFrame, names: Sequence[str], target: Hashable, needed: NDArray[np.bool_]
) -> pd.DataFrame:
    """The named columns as numbers, or for `all`, every other column that is numeric throughout."""
    everything = list(names) == ["all"]
    others = [column for column in table if column != target and not names_structures(column)]
    columns, skipped = {}, []
    for column in others if everything else [column_named(table, name) for name in names]:
        if column == target:
            raise InputError(f"'{target}' is the target, so it cannot also be a descriptor")
        values, problems = numeric(table[column])
        gaps = {
            int(row): problems.get(int(row), "no value") for row in np.flatnonzero(np.isnan(values) & needed)
        }
        if not gaps:
            columns[str(column)] = values
        elif everything:
            skipped.append(str(column))
        else:
            raise InputError(f"the descriptor '{column}' must be a number in every row:{name_rows(gaps)}")
    if skipped:
        log.warning("not used as descriptors, having text or empty cells: %s", ", ".join(skipped))
    if names and needed.sum() > 1 and not any(np.ptp(values[needed]) > 0 for values in columns.values()):
        raise InputError("no descriptor column is numeric and varies")
    return pd.DataFrame(columns, index=range(len(table)))


def read_rows(
    source: Path | pd.DataFrame, column: str | None, target: str, descriptors: Sequence[str]
) -> Batch:
    """The table and its structures. With the user's own descriptors it need have none."""
    if descriptors and column is None:
        source = read_table(source, [target]) if isinstance(source, Path) else source
        if not any(map(names_structures, source.columns)):
            return Batch(source, [Entry(())] * len(source))
    return gather(source, column, [target])


def source_name(source: Path | pd.DataFrame) -> str:
    return source.name if isinstance(source, Path) else "a data frame"
