"""The finished chunks of a run, kept beside its output until that is complete.

`OUT.partial/rows.sqlite` holds what the run depends on, as JSON, and each chunk as an Arrow stream.
The database's lock keeps a second run out, and is released however the first one ends.
"""

import json
import logging
import shutil
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa

from enerprop.errors import InputError
from enerprop.parallel.cluster import differences

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_DATABASE, _SCRATCH = "rows.sqlite", "writing"
_TABLES = f"""
    BEGIN;
    DROP TABLE IF EXISTS identity;
    DROP TABLE IF EXISTS chunks;
    CREATE TABLE identity (name TEXT PRIMARY KEY, json TEXT);
    CREATE TABLE chunks (first_row INTEGER PRIMARY KEY, row_count INTEGER, crc32 INTEGER, arrow BLOB);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


def partial_folder(output: Path) -> Path:
    """Where a run onto `output` keeps its work."""
    path = output.resolve()
    return path.with_name(f"{path.name}.partial")


class PartialRun:
    """An open and locked database."""

    def __init__(self, folder: Path) -> None:
        self.scratch = folder / _SCRATCH  # for the output while it is being written
        self._loaded: set[int] = set()
        self._database = sqlite3.connect(folder / _DATABASE, timeout=0)
        try:
            # With this lock the log needs no shared memory, and so works on network drives.
            self._database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "BEGIN EXCLUSIVE; COMMIT;"
            )
            self._format = self._database.execute("PRAGMA user_version").fetchone()[0]
            is_ours = self._format == FORMAT_VERSION
            self.identity = dict(self._database.execute("SELECT * FROM identity")) if is_ours else {}
            self.rows_done: int = self._count() if is_ours else 0
        except sqlite3.Error:
            self.close()
            raise

    def _count(self) -> int:
        return int(self._database.execute("SELECT total(row_count) FROM chunks").fetchone()[0])

    def continue_as(self, identity: Mapping[str, object]) -> None:
        """Keep the chunks only if they are of this very run."""
        wanted = {name: json.dumps(value) for name, value in identity.items()}
        if not (changed := differences(wanted, self.identity)):
            return
        if self._format > FORMAT_VERSION:
            log.warning("starting again, since the unfinished run is that of a newer enerprop")
        elif self.rows_done:
            log.warning("starting again, since the unfinished run differs in its %s", ", ".join(changed))
        self._database.executescript(_TABLES)
        with self._database:
            self._database.executemany("INSERT INTO identity VALUES (?, ?)", wanted.items())
        self.identity, self.rows_done = wanted, 0

    def load(self, first_row: int, row_count: int) -> pd.DataFrame | None:
        """That chunk's lines, unless they are missing or damaged."""
        query = "SELECT crc32, arrow FROM chunks WHERE first_row = ? AND row_count = ?"
        found = self._database.execute(query, (first_row, row_count)).fetchone()
        if not found or zlib.crc32(found[1]) != found[0]:
            return None
        self._loaded.add(first_row)
        stream = pa.CompressedInputStream(pa.BufferReader(found[1]), "zstd")
        frame: pd.DataFrame = pa.ipc.open_stream(stream).read_all().to_pandas(use_threads=False)
        return frame

    def save(self, first_row: int, row_count: int, lines: pd.DataFrame) -> None:
        """Once this returns, the chunk outlives the process."""
        if first_row in self._loaded:
            return
        table, sink = pa.Table.from_pandas(lines, nthreads=1), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        arrow = pa.compress(sink.getvalue(), "zstd", asbytes=True)
        with self._database:
            self._database.execute(
                "INSERT OR REPLACE INTO chunks VALUES (?, ?, ?, ?)",
                (first_row, row_count, zlib.crc32(arrow), arrow),
            )
        self.rows_done += row_count

    def close(self) -> None:
        self._database.close()


def _is_damage(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


def _open(folder: Path) -> PartialRun:
    folder.mkdir(exist_ok=True)
    try:
        return PartialRun(folder)
    except sqlite3.Error as error:
        if not _is_damage(error):
            raise
    log.warning("starting again, since the unfinished run is damaged")
    _remove(folder)
    folder.mkdir(exist_ok=True)
    return PartialRun(folder)


def _remove(folder: Path) -> None:
    """Only what is ours."""
    with suppress(OSError):
        for path in folder.glob(f"{_DATABASE}*"):
            path.unlink()
        folder.rmdir()


@contextmanager
def partial_run(output: Path, identity: Mapping[str, object], rows: int) -> Iterator[PartialRun]:
    """The saved chunks of this run, if there are any. They are removed once the block has succeeded."""
    folder, saved, is_spent = partial_folder(output), None, False
    try:
        with closing(saved := _open(folder)):
            saved.continue_as(identity)
            if saved.rows_done:
                log.info("resuming: %s of %s rows are done", f"{saved.rows_done:,}", f"{rows:,}")
            shutil.rmtree(saved.scratch, ignore_errors=True)
            saved.scratch.mkdir(exist_ok=True)
            try:
                yield saved
            finally:
                shutil.rmtree(saved.scratch, ignore_errors=True)
        is_spent = True
    except sqlite3.Error as error:
        is_spent = _is_damage(error)
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise InputError(f"another run is writing {output}") from error
        raise InputError(f"cannot write in {folder}: {error}") from error
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror or error}") from error
    finally:
        if is_spent or (saved and not saved.rows_done):
            _remove(folder)
        elif saved:
            log.info("%s of %s rows are kept; the same command resumes", f"{saved.rows_done:,}", f"{rows:,}")
