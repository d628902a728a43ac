"""A user's file as bytes or text: unpacked, within limits, and with errors that name it."""

import gzip
import hashlib
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, cast

from enerprop.errors import InputError
from enerprop.tables.blocks import check_shape, temporary_file, writing_temporary

MAX_UNPACKED_BYTES = 2**30
MAX_LINE_CHARACTERS = 5_000_000
STANDARD_INPUT = Path("-")
READ_BYTES = 2**22
_SAMPLE_BYTES = 2**16


def file_format(path: Path) -> str:
    """The lower-case extension, looking through .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_unpacked(size_bytes: int) -> None:
    """Refuse what is past the limit."""
    if size_bytes > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**20:,} MiB; split it")


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The unpacked bytes, to be read as often as needed. What goes wrong meanwhile is blamed on the file."""
    try:
        is_packed = path.suffix.lower() == ".gz"
        if path == STANDARD_INPUT:
            with open(sys.stdin.fileno(), "rb", closefd=False) as piped, _copy(piped) as copy:
                yield copy
        elif is_packed or not path.is_file():
            with (gzip.open if is_packed else open)(path, "rb") as file, _copy(cast(IO[bytes], file)) as copy:
                yield copy
        else:
            before = _stamp(path)
            with path.open("rb") as file:
                yield file
            if _stamp(path) != before:
                raise InputError("it changed while it was being read")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (ValueError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


@contextmanager
def _copy(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with temporary_file() as copy:
        while block := stream.read(READ_BYTES):
            check_unpacked(copy.tell() + len(block))
            with writing_temporary():
                copy.write(block)
                copy.flush()
        copy.seek(0)
        yield copy


def digest(file: IO[bytes]) -> str:
    """The SHA-256 of all of it."""
    file.seek(0)
    found = hashlib.sha256()
    for block in iter(partial(file.read, READ_BYTES), b""):
        found.update(block)
    file.seek(0)
    return found.hexdigest()


def file_digest(path: Path | str | None) -> str | None:
    """The SHA-256 of a file, if one is named."""
    if path is None:
        return None
    with opened(Path(path)) as file:
        return digest(file)


class Text(io.TextIOWrapper):
    rows: int  # at most


def text_of(file: IO[bytes], row_end: str | None = "\n") -> Text:
    """The text, in the first encoding that fits all of it, with every line ending in a line feed.

    It is refused if its lines are too long, or if it has too many of `row_end`.
    """
    from bs4.dammit import EncodingDetector

    file.seek(0)
    for encoding in EncodingDetector(file.read(_SAMPLE_BYTES), user_encodings=["utf-8", "cp1252"]).encodings:
        file.seek(0)
        text = Text(file, encoding)
        try:
            text.rows = _checked_rows(text, row_end)
        except UnicodeError:
            text.detach()
            continue
        text.seek(0)
        if text.read(1) != "\ufeff":
            text.seek(0)
        return text
    raise InputError("it is not text; save it as UTF-8")


def _checked_rows(text: IO[str], row_end: str | None) -> int:
    rows = 0
    while block := text.read(MAX_LINE_CHARACTERS):
        # Some exports end a text with a NUL. More of them mean binary data, or a damaged file.
        if "\0" in block and ("\0\0" in block or 20 * block.count("\0") > len(block)):
            raise InputError("it is not text; save it as UTF-8")
        if row_end and len(block) == MAX_LINE_CHARACTERS and "\n" not in block:
            raise InputError(f"it has a line of more than {MAX_LINE_CHARACTERS:,} characters")
        rows += block.count(row_end) if row_end else 0
        check_shape(rows - 1)  # less the header
    return max(rows - 1, 0)


def read_text(path: Path) -> str:
    """The whole text of any file."""
    with opened(path) as file:
        check_unpacked(file.seek(0, 2))
        return text_of(file, None).read()
