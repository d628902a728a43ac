"""Whatever the user brings, as one table with one structure entry a row."""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from itertools import groupby, repeat
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from rdkit import Chem

from enerprop.errors import InputError, StructureError
from enerprop.molecules.names import UnknownNameError
from enerprop.molecules.structures import Kind, Structure, read_structure
from enerprop.tables.blocks import Table, stacked, widened
from enerprop.tables.cas_dates import was_cas_number
from enerprop.tables.contradictions import contradiction
from enerprop.tables.files import STANDARD_INPUT, file_format
from enerprop.tables.grids import EXTRA_CELLS
from enerprop.tables.headers import MOLBLOCK, names_structures, structure_columns
from enerprop.tables.reading import READERS, open_table

log = logging.getLogger(__name__)

Item: TypeAlias = str | Chem.Mol | Path | pd.DataFrame
Inputs: TypeAlias = Item | Iterable[Item | None]


@dataclass(frozen=True, slots=True)
class Entry:
    """The cells that may give one row's structure, best first."""

    cells: tuple[tuple[Any, Kind], ...]
    problem: str = ""

    def read(self) -> Structure:
        """The structure. A later cell is used only if the earlier ones are empty or not on file."""
        if self.problem or not self.cells:
            raise StructureError(self.problem or "no structure given")
        unknown: list[str] = []
        for place, (cell, kind) in enumerate(self.cells, 1):
            notes: list[str] = []
            try:
                if mangled := was_cas_number(cell):
                    cell, *notes = mangled
                structure = read_structure(cell if isinstance(cell, Chem.Mol) else str(cell), kind)
            except UnknownNameError as error:
                unknown += [*notes, str(error)]
                continue
            notes += structure.notes
            notes += filter(None, (contradiction(c, structure) for c, k in self.cells[place:] if k == "name"))
            return replace(structure, notes=tuple(notes)) if len(notes) > len(structure.notes) else structure
        raise StructureError("; ".join(unknown))


@dataclass(frozen=True)
class Batch:
    """The user's columns, untouched, and each row's entry."""

    table: pd.DataFrame
    entries: list[Entry]


def path_or_text(argument: str) -> Path | str:
    """A command-line argument as a path if it names a file, and else as structure text."""
    path = Path(argument)
    is_file = path == STANDARD_INPUT or file_format(path) in (*READERS, ".xls", ".ods", ".json")
    return path if is_file else argument


def is_blank(cell: Any) -> bool:
    """Whether a cell is missing or only white space."""
    return not cell.strip() if isinstance(cell, str) else pd.isna(cell) is True


@dataclass(frozen=True)
class _Part:
    """One file, one frame or a run of loose structures."""

    table: Table
    entries: Callable[[], Iterable[Entry]]
    hidden: tuple[str, ...] = ()  # columns that are ours


class Source:
    """The inputs stacked in order, and read when first needed.

    Text in a list is always a structure; only a `Path` is opened.
    """

    def __init__(
        self,
        inputs: Inputs,
        column: str | None = None,
        wanted: Iterable[str] = (),
        structures_optional: bool = False,
    ) -> None:
        if isinstance(inputs, str):
            inputs = path_or_text(inputs)
        if isinstance(inputs, pd.Series):
            inputs = inputs.to_frame("input" if inputs.name is None else inputs.name)
        self._keeps_index = isinstance(inputs, pd.DataFrame)
        self._items = [inputs] if isinstance(inputs, str | Chem.Mol | Path | pd.DataFrame) else list(inputs)
        self._column, self._structures_optional = column, structures_optional
        self._wanted = [*wanted, *([column] if column else [])]

    @property
    def file_bytes(self) -> int:
        """The size of the files, which is known before they are read."""
        with suppress(OSError):  # reading says what is wrong
            return sum(x.stat().st_size for x in self._items if isinstance(x, Path) and x != STANDARD_INPUT)
        return 0

    @cached_property
    def _parts(self) -> list[_Part]:
        parts = []
        for is_table, items in groupby(self._items, lambda item: isinstance(item, Path | pd.DataFrame)):
            if is_table:
                parts += [self._file(x) if isinstance(x, Path) else self._frame(x) for x in items]
            else:
                parts.append(_loose(list(items)))
        return parts or [_loose([])]

    def _file(self, path: Path) -> _Part:
        table = open_table(path, self._wanted)
        try:
            part = self._part(table)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        return replace(part, hidden=(MOLBLOCK,)) if file_format(path) in (".sdf", ".mol", "") else part

    def _frame(self, frame: Any) -> _Part:
        return self._part(Table.of(frame))

    def _part(self, table: Table) -> _Part:
        if not table.columns.is_unique:
            raise InputError(f"the header '{table.columns[table.columns.duplicated()][0]}' appears twice")
        if self._structures_optional and not (self._column or any(map(names_structures, table.columns))):
            return _Part(table, partial(_entries, table, []))
        return _Part(table, partial(_entries, table, structure_columns(table.columns, self._column)))

    @cached_property
    def columns(self) -> pd.Index:
        names = (name for part in self._parts for name in part.table.columns if name not in part.hidden)
        columns: pd.Index = pd.Index(list(dict.fromkeys(names)))
        return columns

    @property
    def digest(self) -> str:
        """A checksum of all the inputs."""
        digests = [part.table.digest or repr(part.table.whole().to_dict("list")) for part in self._parts]
        return sha256(repr((digests, self._column)).encode()).hexdigest()

    def __len__(self) -> int:
        return sum(len(part.table) for part in self._parts)

    def entries(self) -> Iterator[Entry]:
        return (entry for part in self._parts for entry in part.entries())

    def blocks(self) -> Iterator[pd.DataFrame]:
        """The user's columns."""
        for part in self._parts:
            for block in part.table.blocks():
                yield widened(block.astype(object) if len(self._parts) > 1 else block, self.columns)

    def whole(self) -> pd.DataFrame:
        """The user's columns, all in memory. A single DataFrame keeps its index."""
        frame = stacked([p.table.whole().drop(columns=list(p.hidden), errors="ignore") for p in self._parts])
        return frame if self._keeps_index else frame.reset_index(drop=True)


def gather(inputs: Inputs, column: str | None = None, wanted: Iterable[str] = ()) -> Batch:
    """A `Source`, all in memory."""
    source = Source(inputs, column, wanted)
    return Batch(source.whole(), list(source.entries()))


def _loose(items: list[Any]) -> _Part:
    shown = [Chem.MolToSmiles(item) if isinstance(item, Chem.Mol) else item for item in items]
    entries = [Entry(() if is_blank(item) else ((item, "auto"),)) for item in items]
    return _Part(Table.of(pd.DataFrame({"input": shown}, dtype=object)), lambda: entries)


def _entries(table: Table, chosen: Sequence[tuple[Hashable, Kind]]) -> Iterator[Entry]:
    shifted = "the row has more cells than the header; quote text that holds the separator"
    for block in table.blocks():
        extras = block[EXTRA_CELLS].tolist() if EXTRA_CELLS in block else [""] * len(block)
        columns = [zip(block[name].tolist(), repeat(kind)) for name, kind in chosen]
        for extra, *cells in zip(extras, *columns, strict=True):
            filled = [cell for cell in cells if not is_blank(cell[0])]
            yield Entry(tuple(filled), "" if is_blank(extra) else shifted)


def kept_names(own: pd.Index, results: pd.Index) -> list[Hashable]:
    """The user's columns, renamed so that none keeps a result's name."""
    renamed: dict[Hashable, str] = {}
    for name in own.intersection(results):
        renamed[name] = f"{name}_input"
        while renamed[name] in own:
            renamed[name] += "_input"
    if renamed:
        shown = ", ".join(list(renamed.values())[:5]) + (" ..." if len(renamed) > 5 else "")
        log.warning("%d input column(s) have the name of a result and are kept as %s", len(renamed), shown)
    return [renamed.get(name, name) for name in own]


def beside(table: pd.DataFrame, results: pd.DataFrame, names: list[Hashable] | None = None) -> pd.DataFrame:
    """The user's columns, under their `kept_names`, and then the results, row by row."""
    own = table.set_axis(kept_names(table.columns, results.columns) if names is None else names, axis=1)
    joined = pd.concat([own.reset_index(drop=True), results.reset_index(drop=True)], axis=1)
    return joined.set_axis(table.index)
