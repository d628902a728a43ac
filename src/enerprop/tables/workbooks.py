"""The sheets of an .xlsx file."""

import logging
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import PurePosixPath
from typing import IO, Any
from xml.etree import ElementTree

import pandas as pd

from enerprop.errors import InputError
from enerprop.tables import files
from enerprop.tables.blocks import Table
from enerprop.tables.grids import Row, first_rows, grid_blocks, header_index

log = logging.getLogger(__name__)

MAX_SHEET_CELLS = 50_000_000
# Its column, its row and its style.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,9})(\d{1,12})"(?: s="(\d+)")?[^<>]*(?<!/)>')
_SHARED_TEXT = re.compile(rb't="s"><v>(\d{1,12})<')
# By row and column, from 0: the digits that a number is shown with.
Padding = dict[int, dict[int, int]]


def workbook_blocks(file: IO[bytes], wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Every sheet that has a structure column; several are stacked, with a `sheet` column."""
    tables: dict[str, Table] = {}
    others = []
    with _Workbook(file) as book:
        for name in book.names:
            rows = book.rows(name)
            if start := first_rows(rows):
                if header_index(start, wanted) is None:
                    others.append(name)
                else:
                    tables[name] = Table.spooled(grid_blocks(chain(start, rows), wanted))
        if not (tables or others):
            raise InputError("it is empty")
        if not tables:
            name = others.pop(0)
            tables[name] = Table.spooled(grid_blocks(book.rows(name), wanted))
    for name in others:
        log.warning("skipped sheet '%s': it has no structure column", name)
    label = "sheet"
    while any(label in table.columns for table in tables.values()):
        label = f"source_{label}"
    for name, table in tables.items():
        yield from (block.assign(**{label: name}) if len(tables) > 1 else block for block in table.blocks())


class _Workbook:
    """The library reads the cells. The limits and the leading zeros need a look at the XML."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def __enter__(self) -> "_Workbook":
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            with zipfile.ZipFile(self._file) as archive:
                files.check_unpacked(sum(member.file_size for member in archive.infolist()))
                digits, lengths = _padding_styles(archive), _shared_lengths(archive)
                found = {name: _scan(archive.open(name), digits, lengths) for name in archive.namelist()}
                self._padding = {name: found.get(part, {}) for name, part in _sheet_parts(archive).items()}
            self._file.seek(0)
            self._book = CalamineWorkbook.from_filelike(self._file)
        except (
            CalamineError,
            zipfile.BadZipFile,
            ElementTree.ParseError,
            LookupError,
            RuntimeError,
        ) as error:
            raise InputError(f"it is not a readable .xlsx workbook, or has a password ({error})") from error
        self.names = self._book.sheet_names
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        from python_calamine import CalamineError

        self._book.close()
        # A panic in the library's Rust code comes as an exception whose class cannot be imported.
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise InputError(f"it is not a readable workbook ({error})") from error

    def rows(self, name: str) -> Iterator[Row]:
        sheet, padding = self._book.get_sheet_by_name(name, load_merged_cells=False), self._padding.get(name)
        if sheet.start is None:
            return
        for number, values in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True)):
            row = list(map(_cell, values))
            for column, digits in padding.get(number, {}).items() if padding else ():
                if 0 <= (place := column - sheet.start[1]) < len(row) and type(row[place]) is int:
                    row[place] = str(row[place]).zfill(digits)
            yield row


def _cell(value: Any) -> Any:
    """Workbooks hold every number as a float. An error, such as #DIV/0!, is not an empty cell."""
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    return None if value == "" else getattr(value, "value", value)


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[dict[str, str]]:
    """The attributes, without their namespaces, of each element at `path`."""
    found = ElementTree.parse(archive.open(part)).findall(path) if part in archive.namelist() else []
    return [{key.rpartition("}")[2]: value for key, value in element.items()} for element in found]


def _padding_styles(archive: zipfile.ZipFile) -> dict[bytes, int]:
    """The styles with a format such as 00000, which shows 7 as 00007, and their digits."""
    formats = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    zeros = {f["numFmtId"]: len(f["formatCode"]) for f in formats if re.fullmatch("00+", f["formatCode"])}
    styles = enumerate(_elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf") if zeros else [])
    return {b"%d" % index: zeros[s["numFmtId"]] for index, s in styles if s.get("numFmtId") in zeros}


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    targets = {link["Id"]: link["Target"] for link in _elements(archive, "xl/_rels/workbook.xml.rels", "*")}
    return {
        sheet["name"]: str(PurePosixPath("xl", targets[sheet["id"]])).lstrip("/")
        for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")
    }


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _shared_lengths(archive: zipfile.ZipFile) -> list[int]:
    """The size of each text that cells refer to by number."""
    parts = [name for name in archive.namelist() if name.lower() == "xl/sharedstrings.xml"]
    return [len(text) for part in parts for text in archive.read(part).split(b"</si>")]


def _scan(part: IO[bytes], digits: dict[bytes, int], lengths: list[int]) -> Padding:
    """The reader allocates a sheet's whole rectangle, and a copy of each cell's text."""
    padding: Padding = defaultdict(dict)
    last_column, last_row, text_bytes, overlap = b"A", 1, 0, b""
    while block := part.read(files.READ_BYTES):
        if cells := _FILLED_CELL.findall(overlap + block):
            columns, rows, _ = zip(*cells, strict=True)
            last_column = max({last_column, *columns}, key=_column_number)
            last_row = max(last_row, *map(int, set(rows)))
        if _column_number(last_column) * last_row > MAX_SHEET_CELLS:
            raise InputError(
                f"a sheet reaches column {last_column.decode()} and row {last_row:,}; delete its stray cells"
            )
        text_bytes += sum(lengths[n] for n in map(int, _SHARED_TEXT.findall(block)) if n < len(lengths))
        files.check_unpacked(text_bytes)
        for column, row, style in cells if digits else ():
            if style in digits:
                padding[int(row) - 1][_column_number(column) - 1] = digits[style]
        overlap = block[-200:]
    return padding
