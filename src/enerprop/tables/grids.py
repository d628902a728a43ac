"""Rows of cells to a table: finding the separator and the header, past titles and empty rows."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pandas as pd
from rdkit import Chem, rdBase

from enerprop.errors import InputError, StructureError
from enerprop.molecules.structures import MAX_TEXT_CHARACTERS, read_structure
from enerprop.parallel.chunks import batched
from enerprop.tables.blocks import SEMICOLONS, block_rows, check_shape
from enerprop.tables.files import MAX_LINE_CHARACTERS
from enerprop.tables.headers import names_structures, normalised

log = logging.getLogger(__name__)

Row = Sequence[Any]
# Cells past the last header go here. Their row has probably shifted, so it is not trusted.
EXTRA_CELLS = "extra_cells"
_SEPARATORS = (",", ";", "\t", "|")
_NO_SEPARATOR = "\x1f"
_HEADER_SEARCH_ROWS = 30


def _filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell is not None and str(cell).strip()]


def _has_cells(row: Row) -> bool:
    return any(cell is not None and str(cell).strip() for cell in row)


def first_rows(rows: Iterator[Row], count: int = _HEADER_SEARCH_ROWS) -> list[Row]:
    """Take the filled rows that a header is looked for in."""
    first = []
    for row in islice(filter(_has_cells, rows), count):
        check_shape(1, len(row))
        first.append(row)
    return first


def header_index(rows: Sequence[Row], wanted: Sequence[str]) -> int | None:
    """The first row that names a structure column or a wanted one, and is not just a title."""
    names = {normalised(name) for name in wanted}
    found = [
        index
        for index, row in enumerate(rows[:_HEADER_SEARCH_ROWS])
        if any(
            isinstance(cell, str) and (names_structures(cell) or normalised(cell) in names) for cell in row
        )
    ]
    if not found:
        return None
    # A title such as "Reagents" names structures too, but is narrower than the header or just above it.
    widest = max(len(_filled(rows[index])) for index in found)
    found = [index for index in found if len(_filled(rows[index])) == widest or len(_filled(rows[index])) > 2]
    return found[1] if widest == 1 and found[1:2] == [found[0] + 1] else found[0]


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    # Or one long cell would stop the whole file.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_CHARACTERS))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(lines: Sequence[str], wanted: Sequence[str]) -> str:
    """The one that gives the widest header."""

    def merit(separator: str) -> tuple[bool, int]:
        rows = first_rows(_split(lines, separator), len(lines))
        if (index := header_index(rows, wanted)) is not None:
            return True, len(rows[index])
        # Names and InChIs hold commas, so a list of them is not a table.
        if separator == "," and all(_is_structure(separator.join(row)) for row in rows[:3]):
            return False, 0
        return False, min((len(row) for row in rows[len(rows) // 2 :]), default=0)

    return max((_NO_SEPARATOR, *_SEPARATORS), key=merit)


def _delimited_rows(text: Iterable[str], separator: str) -> Iterator[list[str]]:
    lines: list[str] = []  # those of the row being read

    def noted() -> Iterator[str]:
        for line in text:
            lines.append(line)
            yield line

    rows = _split(noted(), separator, strict=True)
    while True:
        try:
            for row in rows:
                lines.clear()
                yield row
            return
        except csv.Error:
            # A stray quote is harmless within one line. Across lines it swallows rows.
            if any(map(str.strip, lines[1:])):
                raise InputError(f"a quote seems to be left open in '{lines[0].strip()[:60]}'") from None
            yield next(_split([lines[0].rstrip("\n")], separator))
            lines.clear()


def delimited_blocks(text: Iterator[str], wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    """The table in some lines, whatever separates its cells."""
    start: list[str] = []
    filled = characters = 0
    for line in text:
        start.append(line)
        filled, characters = filled + bool(line.strip()), characters + len(line)
        if filled == 2 * _HEADER_SEARCH_ROWS or characters > MAX_LINE_CHARACTERS:
            break
    if start and re.fullmatch(r"sep=.\n", start[0]):
        del start[0]
    separator = _separator(start, wanted)
    for block in grid_blocks(_delimited_rows(chain(start, text), separator), wanted):
        if separator == ";":
            block.attrs[SEMICOLONS] = True
        yield block


def _is_structure(text: str) -> bool:
    # Structures are only parsed here, since the rest is for the worker processes.
    if is_smiles(text) or text.strip().lower().startswith("inchi="):
        return True
    try:
        read_structure(text, "name")
    except StructureError:
        return False
    return True


def is_smiles(cell: Any) -> bool:
    """Whether a cell parses as a SMILES as it stands."""
    text = str(cell).strip()
    if len(text) > MAX_TEXT_CHARACTERS or len(text.split()) != 1 or not text.isascii():
        return False
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(text, sanitize=False) is not None


def unique_names(headers: Iterable[Any]) -> list[str]:
    """Empty and repeated headers get the number of their column."""
    names: dict[str, None] = {}
    for number, header in enumerate(headers, 1):
        name = base = ("" if header is None else str(header).strip()) or f"column_{number}"
        while name in names:
            name = f"{base}.{number}" if name == base else f"{name}_"
        names[name] = None
    return list(names)


def _unnamed_header(sample: Sequence[Row]) -> tuple[int, Row]:
    """Where the data starts and what to call its columns, when no header is recognised."""
    width = max(len(row) for row in sample)
    if len({index for row in sample for index in _filled(row)}) == 1:
        # If the first row is a header after all, it shows as one error row; nothing is lost.
        return 0, ["input" if index in _filled(sample[0]) else "" for index in range(width)]
    drawn = [i for i in range(width) if all(i < len(row) and is_smiles(row[i]) for row in sample[:3])]
    if len(drawn) == 1:
        return 0, ["input" if index in drawn else "" for index in range(width)]
    most = max(len(_filled(row)) for row in sample)
    index = next(index for index, row in enumerate(sample) if 2 * len(_filled(row)) > most)
    return index + 1, sample[index]


def grid_blocks(grid: Iterable[Row], wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    """The rows below the header, with their cells as they were."""
    empty = 0

    def filled_rows() -> Iterator[Row]:
        nonlocal empty
        for row in grid:
            if _has_cells(row):
                yield row
            else:
                empty += 1

    rows = filled_rows()
    if not (first := first_rows(rows)):
        raise InputError("it is empty")
    index = header_index(first, wanted)
    # Structures above a header mean that it is a name in a plain list, and no header.
    if index is None or any(
        len(_filled(row)) == 1 and is_smiles(row[_filled(row)[0]]) for row in first[:index]
    ):
        start, header = _unnamed_header(first)
    else:
        start, header = index + 1, first[index]
    if start > 1:
        log.warning("skipped %d title row(s) above the header", start - 1)
    names, named = unique_names(header), set(_filled(header))
    unnamed = [name for index, name in enumerate(names) if index not in named]
    for body in batched(chain(first[start:], rows), block_rows(len(names))):
        block = _block(body, names)
        yield block.drop(columns=[name for name in unnamed if not _has_cells(block[name].tolist())])
    if empty:
        log.warning("skipped %d empty row(s)", empty)


def _block(body: list[Row], names: list[str]) -> pd.DataFrame:
    width = len(names)
    if all(len(row) == width for row in body):
        return pd.DataFrame(body, columns=names, dtype=object)
    cells = [[*row[:width], *[None] * (width - len(row))] for row in body]
    block = pd.DataFrame(cells, columns=names, dtype=object)
    extra = [" | ".join(str(cell) for cell in row[width:] if str(cell).strip()) for row in body]
    if any(extra):
        # An earlier result has this column, with cells that must not be lost.
        earlier = block[EXTRA_CELLS].tolist() if EXTRA_CELLS in block else [""] * len(body)
        joined = [" | ".join(filter(None, pair)) for pair in zip(earlier, extra, strict=True)]
        block[EXTRA_CELLS] = pd.Series(joined, dtype=object)
    return block
