"""A user's file to a table. Cells of text files stay text, so that identifiers keep their leading zeros."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

import pandas as pd

from enerprop.errors import InputError
from enerprop.parallel.chunks import batched
from enerprop.tables import files
from enerprop.tables.blocks import Table, block_rows, check_shape
from enerprop.tables.grids import delimited_blocks, is_smiles, unique_names
from enerprop.tables.headers import MOLBLOCK, names_structures
from enerprop.tables.workbooks import workbook_blocks

Blocks = Iterator[pd.DataFrame]
_SD_RECORD_END = re.compile(r"^\$\$\$\$.*\n", re.MULTILINE)
_MOLFILE_END = re.compile("^M  END", re.MULTILINE)
_SD_FIELD = re.compile(r"^>[^<\n]*<(.*)>.*\n((?:.+\n?)*)", re.MULTILINE)
# The name follows the SMILES and its CXSMILES extension.
_SMI_LINE = re.compile(r"(\S+(?:\s\|[^|]*\|)?)\s*(.*)", re.DOTALL)
_SD_BLOCK_RECORDS = 1024
_SAMPLE_LINES = 30


def open_table(path: Path, wanted: Sequence[str] = ()) -> Table:
    """Read any supported file. `wanted` names columns that mark the header row, beside structure headers."""
    reader = _piped if path == files.STANDARD_INPUT else READERS.get(files.file_format(path))
    if reader is None:
        raise InputError(f"cannot read {path}: its extension is not one of {', '.join(READERS)}")
    with files.opened(path) as file:
        digest = files.digest(file)
        table = Table.spooled(reader(file, wanted))
    table.digest, table.infers_types = digest + files.file_format(path), reader is workbook_blocks
    return table


def read_table(path: Path, wanted: Sequence[str] = ()) -> pd.DataFrame:
    """`open_table`, with all the rows in memory."""
    return open_table(path, wanted).whole()


def _delimited(file: IO[bytes], wanted: Sequence[str]) -> Blocks:
    text = files.text_of(file)
    for block in delimited_blocks(text, wanted):
        check_shape(text.rows, len(block.columns))
        yield block


def _record_blocks(records: Iterable[dict[str, str]], size: int) -> Blocks:
    for block in batched(records, size):
        if not block:
            raise InputError("it is empty")
        check_shape(len(block), len(set().union(*block)))
        yield pd.DataFrame(block, dtype=object)


def _smi_blocks(text: Iterable[str]) -> Blocks:
    found = filter(None, (_SMI_LINE.match(line.strip()) for line in text))
    first = [line for line in islice(found, 1) if not names_structures(line[1].lstrip("#"))]
    records = ({"smiles": m[1], "name": m[2]} if m[2] else {"smiles": m[1]} for m in chain(first, found))
    return _record_blocks(records, block_rows(2))


def _smi(file: IO[bytes], _wanted: Sequence[str]) -> Blocks:
    return _smi_blocks(files.text_of(file))


def _piped(file: IO[bytes], wanted: Sequence[str]) -> Blocks:
    if b"\nM  END" in file.read(files.READ_BYTES):
        return _sdf(file, wanted)
    text = files.text_of(file)
    start = list(islice(filter(str.strip, text), _SAMPLE_LINES))
    if start and all(len(words := line.split()) > 1 and is_smiles(words[0]) for line in start):
        return _smi_blocks(chain(start, text))
    text.detach()
    return _delimited(file, wanted)


def _sd_records(text: IO[str]) -> Iterator[str]:
    rest = ""
    while block := text.read(files.READ_BYTES):
        *records, rest = _SD_RECORD_END.split(rest + block)
        yield from records
        if len(rest) > files.MAX_LINE_CHARACTERS:
            raise InputError(f"it has a record of more than {files.MAX_LINE_CHARACTERS:,} characters")
    yield from _SD_RECORD_END.split(rest + "\n")


def _sd_row(number: int, record: str) -> dict[str, str]:
    block, *after = _MOLFILE_END.split(record, maxsplit=2)
    if len(after) > 1:
        raise InputError(f"record {number:,} holds several structures; end each with a line of $$$$")
    fields = _SD_FIELD.findall("".join(after))
    # A field that is repeated, or has one of our names, is numbered as a repeated header is.
    _, *names = unique_names([MOLBLOCK, "title", *(name for name, _ in fields)])
    cells = [block.partition("\n")[0].strip(), *(value.rstrip("\n") for _, value in fields)]
    return dict(zip(names, cells, strict=True)) | {MOLBLOCK: f"{block}M  END\n"}


def _sdf(file: IO[bytes], _wanted: Sequence[str]) -> Blocks:
    """Split by hand, since RDKit's reader loses the title and fields of a record that it cannot parse."""
    records = filter(str.strip, _sd_records(files.text_of(file, "$$$$")))
    return _record_blocks((_sd_row(*each) for each in enumerate(records, 1)), _SD_BLOCK_RECORDS)


def _parquet(file: IO[bytes], _wanted: Sequence[str]) -> Blocks:
    from pyarrow import ArrowException, parquet

    try:
        source = parquet.ParquetFile(file, pre_buffer=False)
        check_shape(source.metadata.num_rows, width := source.metadata.num_columns)
        batches = source.iter_batches(block_rows(width), use_threads=False)
        for batch in batches if source.metadata.num_rows else [source.read()]:
            batch.validate(full=True)
            # Or whole numbers would be floats in just those blocks that have an empty cell.
            block = batch.to_pandas(integer_object_nulls=True, use_threads=False)
            yield block.reset_index(drop=not any(block.index.names))
    except (ArrowException, KeyError, TypeError) as error:
        raise InputError(f"it is not a readable Parquet file ({error})") from error


READERS: dict[str, Callable[[IO[bytes], Sequence[str]], Blocks]] = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".txt": _delimited,
    ".xlsx": workbook_blocks,
    ".smi": _smi,
    ".sdf": _sdf,
    ".mol": _sdf,
    ".parquet": _parquet,
}
