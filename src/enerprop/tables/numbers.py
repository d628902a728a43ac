"""Numbers as people type them: with a decimal point or comma, but never by guesswork."""

import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.tables.blocks import SEMICOLONS, Table
from enerprop.tables.inputs import Source, is_blank

_NOT_GIVEN = {"na", "n/a", "#n/a", "nan", "none", "null", "-"}
# Normalising would turn 10³, or a footnote's mark, into a digit.
_POWER = re.compile("[²³¹⁰-₉①-⓿]")
_TYPOGRAPHY = str.maketrans("−–’", "--'")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:\d*|[1-9]\d{{0,2}}(?:[ '{group}]\d{{3}})+)(?:[{mark}]\d*)?(?:e[+-]?\d+)?", re.IGNORECASE
    )
    for mark, group in ((".", ","), (",", "."))
}


def _readings(cell: Any) -> dict[str, float]:
    """The value of a cell under each decimal mark that fits it."""
    if isinstance(cell, bool | np.bool_):
        return {}
    if not isinstance(cell, str):
        try:
            return dict.fromkeys(_NUMBER, float(cell))
        except (TypeError, ValueError, OverflowError):
            return {}
    if _POWER.search(cell):
        return {}
    text = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY).strip()
    return {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text) and re.match(r"[+-]?[.,]?\d", text)
    }


def _column_readings(cells: Sequence[Any]) -> dict[int, dict[str, float]]:
    return {
        index: _readings(cell)
        for index, cell in enumerate(cells)
        if not is_blank(cell) and str(cell).strip().lower() not in _NOT_GIVEN
    }


def _decimal_marks(readings: Iterable[dict[str, float]]) -> set[str]:
    return {mark for reading in readings if len(reading) == 1 for mark in reading}


def column_numbers(
    table: Table | Source,
    column: Hashable,
    lowest: float = -math.inf,
    highest: float = math.inf,
    cleaned: Callable[[list[Any]], list[Any]] = list,
) -> Iterator[tuple[Any, float, str]]:
    """Each cell, its value and its problem, as `parse_numbers` would find them in the whole column."""
    marks, semicolons = set(), False
    for block in table.blocks():
        marks |= _decimal_marks(_column_readings(cleaned(block[column].tolist())).values())
        semicolons |= bool(block.attrs.get(SEMICOLONS))
    # Among semicolons, 1.234 may be a thousand. A bounded quantity that could be either is not guessed.
    marks = marks or (set(_NUMBER) if semicolons and math.isfinite(highest) else set())
    for block in table.blocks():
        values, problems = parse_numbers(cleaned(cells := block[column].tolist()), lowest, highest, marks)
        for row, (cell, value) in enumerate(zip(cells, values.tolist(), strict=True)):
            yield cell, value, problems.get(row, "")


def parse_numbers(
    cells: Sequence[Any], lowest: float = -math.inf, highest: float = math.inf, marks: set[str] | None = None
) -> tuple[NDArray[np.float64], dict[int, str]]:
    """A column's values, NaN where blank or bad, and what is wrong with each bad cell by position.

    Whether "1,234" has a decimal comma is settled by the allowed range, or by the decimal `marks` in use,
    which by default are those of the other cells.
    """
    readings = _column_readings(cells)
    marks = _decimal_marks(readings.values()) if marks is None else marks
    values, problems = np.full(len(cells), np.nan), {}
    for index, reading in readings.items():
        allowed = {
            m: value for m, value in reading.items() if lowest <= value <= highest and math.isfinite(value)
        }
        if len(set(allowed.values())) > 1 and (len(marks) == 1 or (not marks and "." in cells[index])):
            allowed = {mark: allowed[mark] for mark in marks or "."}
        if not reading:
            problems[index] = f"'{cells[index]}' is not a number"
        elif not allowed:
            problems[index] = f"{cells[index]} is not between {lowest:g} and {highest:g}"
        elif len(set(allowed.values())) > 1:
            problems[index] = f"'{cells[index]}' could be {allowed['.']:g} or {allowed[',']:g}"
        else:
            values[index] = next(iter(allowed.values()))
    return values, problems
