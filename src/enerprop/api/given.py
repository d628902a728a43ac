"""The user's own measurements: optional columns, and options that stand in for their empty cells."""

import logging
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import repeat

from enerprop.errors import InputError
from enerprop.tables.blocks import Table
from enerprop.tables.headers import find_column, normalised
from enerprop.tables.inputs import Source
from enerprop.tables.numbers import column_numbers

log = logging.getLogger(__name__)

# What each may be. The limits are wide, to catch only a wrong unit or a slip.
LIMITS = {
    "given_loading_density_g_cm3": (0.05, 10),
    "given_crystal_density_g_cm3": (0.3, 10),
    "given_hf_solid_kj_mol": (-50_000, 50_000),
    "dsc_onset_c": (-273, 2000),
    "dsc_initiation_c": (-273, 2000),
    "dsc_energy_j_g": (-50_000, 50_000),
    "scale_g": (1e-9, 1e12),
}
# A cell may repeat its column's own unit, by the end of the column's name.
_UNITS = {
    "_g_cm3": r"g/(cm\^?[3³]|cc|ml)",
    "_kj_mol": "kj/mol",
    "_c": "[°º]? ?c",
    "_j_g": "j/g|kj/kg",
    "scale_g": "g",
}


@dataclass(frozen=True, slots=True)
class Given:
    """One row's values by column name, and what is wrong with any that could not be read."""

    values: Mapping[str, float]
    problems: Mapping[str, str]


def _without_unit(cells: list[object], name: str) -> list[object]:
    unit = next(pattern for ending, pattern in _UNITS.items() if name.endswith(ending))
    trailing = re.compile(rf"(?<=\d)\s?({unit})\s*$", re.IGNORECASE)
    return [trailing.sub("", cell) if isinstance(cell, str) else cell for cell in cells]


def checked_measurements(options: Mapping[str, float | None]) -> dict[str, float]:
    """The options that are set."""
    if unknown := options.keys() - LIMITS.keys():
        raise TypeError(f"unexpected argument {min(unknown)!r}; the measurements are {', '.join(LIMITS)}")
    values = {name: option for name in LIMITS if (option := options.get(name)) is not None}
    for name, option in values.items():
        lowest, highest = LIMITS[name]
        if not lowest <= option <= highest:
            raise InputError(f"{name} must be between {lowest:g} and {highest:g}, not {option:g}")
    return values


def given_rows(table: Table | Source, options: Mapping[str, float]) -> Iterator[Given]:
    """Each row's values. A filled cell wins over an option, even if it cannot be read."""
    used = {name: column for name in LIMITS if (column := find_column(table.columns, name)) is not None}
    for header in table.columns:
        if header not in used.values() and normalised(header).startswith(("dsc", "given_")):
            log.warning("column '%s' is not used; measurements are read from %s", header, ", ".join(LIMITS))
    if not used:
        yield from repeat(Given(options, {}), len(table))
    columns = [
        column_numbers(table, column, *LIMITS[name], partial(_without_unit, name=name))
        for name, column in used.items()
    ]
    for cells in zip(*columns, strict=True):
        values, problems = dict(options), {}
        for name, (_, value, problem) in zip(used, cells, strict=True):
            if problem:
                problems[name] = f"{name}: {problem}"
                values.pop(name, None)
            elif not math.isnan(value):
                values[name] = value
        yield Given({name: values[name] for name in LIMITS if name in values}, problems)
