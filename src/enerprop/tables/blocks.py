"""A table as blocks of rows that wait in a temporary file, so that its length costs no memory."""

import pickle
import tempfile
import weakref
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Generic, TypeVar

import pandas as pd

from enerprop.errors import InputError

Item = TypeVar("Item")

MAX_ROWS = 2_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
# A key of `DataFrame.attrs`: the cells came from where 1.234 may well be a thousand.
SEMICOLONS = "semicolons"
_BLOCK_ROWS, _BLOCK_CELLS = 4096, 400_000
_IN_MEMORY_BYTES = 2**24


def block_rows(width: int) -> int:
    """How many rows of that width make a block."""
    return min(_BLOCK_ROWS, _BLOCK_CELLS // max(width, 1) + 1)


def check_shape(rows: int, columns: int = 1) -> None:
    """Refuse a table past the limits."""
    limits = {
        "rows": (rows, MAX_ROWS),
        "columns": (columns, MAX_COLUMNS),
        "cells": (rows * columns, MAX_CELLS),
    }
    for name, (count, most) in limits.items():
        if count > most:
            raise InputError(f"it has more than {most:,} {name}; split it")


def temporary_file(folder: Path | None = None) -> IO[bytes]:
    """A file that stays in memory while it is small, and that nothing is left of, however the run ends."""
    return tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(folder) if folder else None)


@contextmanager
def writing_temporary(folder: Path | None = None) -> Iterator[None]:
    """Name the folder that is full, which need not be that of the input or the output."""
    try:
        yield
    except OSError as error:
        where = folder or f"{tempfile.gettempdir()} (set TMPDIR to use another folder)"
        raise InputError(f"cannot write a temporary file in {where}: {error.strerror or error}") from error


class Spool(Generic[Item]):
    """Items that this process puts aside and goes through again, any number of times."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder, self._file = folder, temporary_file(folder)
        self._starts: list[int] = []
        weakref.finalize(self, self._file.close)

    def append(self, item: Item) -> None:
        with writing_temporary(self._folder):
            self._starts.append(self._file.seek(0, 2))
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()

    def __iter__(self) -> Iterator[Item]:
        for start in self._starts:
            self._file.seek(start)
            yield pickle.load(self._file)


class Table:
    """One or more blocks. A block that lacks a column has empty cells in it."""

    def __init__(self, blocks: Iterable[pd.DataFrame], columns: pd.Index, rows: int) -> None:
        self._blocks, self.columns, self._rows = blocks, columns, rows
        self.digest = ""  # of the file, if it came from one
        self.infers_types = False  # whether `whole` turns a column of numbers into a numeric one

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """A frame that is in memory already."""
        return cls([frame], frame.columns, len(frame))

    @classmethod
    def spooled(cls, blocks: Iterable[pd.DataFrame]) -> "Table":
        """Take in all the blocks now."""
        spool: Spool[pd.DataFrame] = Spool()
        columns: dict[Hashable, None] = {}
        rows = 0
        for block in blocks:
            columns |= dict.fromkeys(block.columns)
            check_shape(rows := rows + len(block), len(columns))
            spool.append(block)
        return cls(spool, pd.Index(list(columns)), rows)

    def __len__(self) -> int:
        return self._rows

    def blocks(self) -> Iterator[pd.DataFrame]:
        return (widened(block, self.columns) for block in self._blocks)

    def whole(self) -> pd.DataFrame:
        """All the rows in memory."""
        frame = stacked(list(self.blocks()))
        return frame.infer_objects() if self.infers_types else frame


def widened(block: pd.DataFrame, columns: pd.Index) -> pd.DataFrame:
    """With those columns. Each cell is then an object, so that no neighbour turns 7 into 7.0."""
    return block if block.columns.equals(columns) else block.reindex(columns=columns).astype(object)


def stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """One below the other. A single frame keeps its index."""
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)


def pieces(blocks: Iterable[pd.DataFrame], size: int) -> Iterator[pd.DataFrame]:
    """The same rows, `size` at a time. No rows give one empty piece."""
    held: list[pd.DataFrame] = []
    count, given = 0, False
    for block in blocks:
        start = 0
        while count + len(block) - start >= size:
            stop = start + size - count
            yield stacked([*held, block.iloc[start:stop]])
            held, count, start, given = [], 0, stop, True
        if start < len(block):
            held.append(block.iloc[start:])
            count += len(block) - start
    if held or not given:
        yield stacked(held or [block])
