"""Rows to a file, in the format of its extension. The user's text never becomes a formula.

A writer takes one or more frames with the same columns. Its bytes do not depend on where they are cut.
"""

import csv
import datetime
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
import pandas as pd
from rdkit import Chem

from enerprop.errors import InputError
from enerprop.storage import output_path
from enerprop.tables.blocks import Spool, pieces
from enerprop.tables.inputs import is_blank

Frames = Iterable[pd.DataFrame]
Writer = Callable[[Frames, Path], None]

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"\s*[+-](\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?\s*|-")
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CELL_CHARACTERS = 1_048_575, 16_384, 32_767
_ROW_GROUP_ROWS = 16_384


def check_destination(path: Path, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work is done, a path that cannot be written or that is one of the inputs."""
    try:
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise InputError(
                f"cannot write {path}: {'it is a folder' if path.is_dir() else 'no such folder'}"
            )
        if path.exists() and any(
            isinstance(item, Path) and item.exists() and path.samefile(item) for item in inputs
        ):
            raise InputError(f"{path} is an input; choose another name for the output")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def table_writer(path: Path, rows: int = 0) -> Writer:
    """The writer for the extension of `path`, if that format has room for the rows."""
    if (writer := WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"cannot write {path}: its extension is not one of {', '.join(WRITERS)}")
    if writer is _xlsx:
        _check_sheet(rows, 0)
    return writer


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write `table`. An earlier file at `path` stays whole unless this succeeds."""
    writer = table_writer(path, len(table))
    with output_path(path) as scratch:
        writer([table], scratch)


def _rows(
    frames: Frames, on_text: Callable[[list[Any]], list[Any]] = list
) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The header and the rows, with None for a missing cell. `on_text` converts a column of text."""

    def rows(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
        cells = frame.to_numpy(object, copy=True)
        for place in np.flatnonzero(frame.dtypes == np.float32).tolist():  # or 0.1 is 0.10000000149
            cells[:, place] = cells[:, place].astype(np.float32).astype(str).astype(float)
        cells[frame.isna().to_numpy(bool)] = None
        columns = zip(cells.T.tolist(), frame.dtypes, strict=True)
        return zip(*(own if dtype.kind in "fiu" else on_text(own) for own, dtype in columns), strict=True)

    frames = iter(frames)
    first = next(frames)
    return list(map(str, first.columns)), chain.from_iterable(map(rows, chain([first], frames)))


def _harmless(cells: list[Any]) -> list[Any]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    formulas = {text for text in filter(_FORMULA_START.match, texts) if not _SIGNED_NUMBER.fullmatch(text)}
    return [f"'{c}" if isinstance(c, str) and c in formulas else c for c in cells] if formulas else cells


def write_csv(frames: Frames, file: IO[str], separator: str = ",", line_end: str = "\n") -> None:
    """To an open file or a pipe."""

    class Lines:
        @staticmethod
        def write(line: str) -> None:
            file.write(line[:-2] + line_end)

    # With "\r\n" as the line end, a lone "\r" inside a cell is quoted too.
    writer = csv.writer(Lines, delimiter=separator, lineterminator="\r\n")
    header, rows = _rows(frames, _harmless)
    writer.writerow(_harmless(header))
    writer.writerows(rows)


def _text_file(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8", newline="")


def _delimited(separator: str, frames: Frames, path: Path) -> None:
    with _text_file(path) as file:
        write_csv(frames, file, separator, "\r\n")


def _check_sheet(rows: int, columns: int) -> None:
    if rows > _EXCEL_ROWS or columns > _EXCEL_COLUMNS:
        room = f"{_EXCEL_ROWS:,} rows of {_EXCEL_COLUMNS:,} columns"
        raise InputError(f"a worksheet holds {room}; write .csv or .parquet instead")


def _xlsx(frames: Frames, path: Path) -> None:
    import xlsxwriter

    options = {"default_date_format": "yyyy-mm-dd", "remove_timezone": True, "nan_inf_to_errors": True}
    with TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(
            path, options | {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        )
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # so that equal rows give equal bytes
        _fill(book.add_worksheet("enerprop"), book.add_format({"bold": True}), *_rows(frames))
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _fill(sheet: Any, bold: Any, header: list[str], rows: Iterable[tuple[Any, ...]]) -> None:
    for column, name in enumerate(header):
        sheet.set_column(column, column, min(max(len(name) + 4, 12), 40))
        sheet.write_string(0, column, name, bold)
    sheet.freeze_panes(1, 1)
    row = 0
    for row, cells in enumerate(rows, 1):
        _check_sheet(row, len(cells))
        for column, cell in enumerate(cells):
            if isinstance(cell, float):
                sheet.write_number(row, column, cell)
            elif isinstance(cell, datetime.date | datetime.time) or (
                isinstance(cell, int) and abs(cell) < 10**15  # a worksheet would round a longer number
            ):
                sheet.write(row, column, cell)
            elif cell is not None and (text := str(cell)):
                if len(text) > _EXCEL_CELL_CHARACTERS:
                    raise InputError(f"row {row} has a cell too long for a worksheet; write .csv instead")
                sheet.write_string(row, column, text)
    sheet.autofilter(0, 0, row, len(header) - 1)


def _json(frames: Frames, path: Path) -> None:
    with _text_file(path) as file:
        file.write("[")
        for number, frame in enumerate(frame for frame in frames if len(frame)):
            text = frame.to_json(
                orient="records", indent=1, force_ascii=False, date_format="iso", double_precision=12
            )
            file.write(("," if number else "") + text[1:-1].rstrip())
        file.write("\n]")


def _parquet(frames: Frames, path: Path) -> None:
    """A column has one type, which is known only after the last row. Numbers among text become text."""
    import pyarrow as pa
    from pyarrow import parquet

    def typed(cells: pd.Series) -> Any:
        try:
            array = pa.array(cells, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            array = pa.array(cells.map(str, na_action="ignore"), pa.string(), from_pandas=True)
        return array.cast(pa.large_string()) if array.type == pa.string() else array

    def common(fields: list[Any]) -> Any:
        try:
            return pa.unify_schemas([pa.schema([f]) for f in fields], promote_options="permissive").field(0)
        except pa.ArrowException:
            return fields[0].with_type(pa.large_string())

    groups: Spool[Any] = Spool(path.parent)
    schemas = []
    for frame in pieces(frames, _ROW_GROUP_ROWS):
        groups.append(
            group := pa.table({str(n): typed(cells) for n, cells in frame.items()}).combine_chunks()
        )
        schemas.append(group.schema)
    schema = pa.schema([common(list(fields)) for fields in zip(*schemas, strict=True)])
    with path.open("wb") as file, parquet.ParquetWriter(file, schema) as writer:
        for group in groups:
            writer.write_table(group.cast(schema, safe=False))


def _sdf(frames: Frames, path: Path) -> None:
    """A row without a structure becomes an empty record, so that no row is lost."""
    header, rows = _rows(frames)
    names = list(map(_one_line, header))
    with _text_file(path) as file:
        for row in rows:
            # A blank line would end a field, and a line of $$$$ the record.
            fields = {name: _one_line(c) for name, c in zip(names, row, strict=True) if not is_blank(c)}
            mol = Chem.MolFromSmiles(fields.get("canonical_smiles", "")) or Chem.Mol()
            mol.SetProp("_Name", next(iter(fields.values()), "")[:80])
            file.write(Chem.MolToMolBlock(mol))
            file.writelines(f">  <{name}>\n{text}\n\n" for name, text in fields.items())
            file.write("$$$$\n")


def _one_line(cell: object) -> str:
    text = " ".join(str(cell).splitlines())
    return f" {text}" if text.startswith(("$$$$", "M  END")) else text


WRITERS: dict[str, Writer] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".xlsx": _xlsx,
    ".json": _json,
    ".sdf": _sdf,
    ".parquet": _parquet,
}
