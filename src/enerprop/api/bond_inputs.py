"""What bond models read: molecules with total charges, and reactions between them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from rdkit import Chem

from enerprop.errors import InputError, StructureError
from enerprop.methods.bondnet import files
from enerprop.methods.bondnet.cleavages import Cleavage, Skeleton, matching_cleavages
from enerprop.molecules.structures import MAX_HEAVY_ATOMS
from enerprop.tables.blocks import Table
from enerprop.tables.files import file_digest
from enerprop.tables.headers import find_column
from enerprop.tables.inputs import Batch, Entry, Inputs, Source, is_blank, path_or_text
from enerprop.tables.numbers import parse_numbers
from enerprop.tables.reading import open_table

GIVEN_CHARGE = "given_charge"
MAX_CHARGE = 4
# Reactant and products, then their charges: BonDNet's headers, then ALFABET's and our own.
_MEMBERS = (
    ("reactant", "canonical_smiles", "molecule", "smiles"),
    ("product1", "fragment1"),
    ("product2", "fragment2"),
)
_CHARGES = (("charge_reactant",), ("charge_product1", "charge1"), ("charge_product2", "charge2"))


class Molecule(NamedTuple):
    entry: Entry
    charge: int | None  # the total, if the user gave one


@dataclass(frozen=True)
class Reaction:
    members: tuple[Molecule, ...]  # the reactant, then one or two products
    problem: str = ""

    @property
    def has_charges(self) -> bool:
        return any(member.charge is not None for member in self.members)

    def cleavage(self) -> Cleavage:
        """The bond whose loss gives the products. Raises StructureError if there is none."""
        if self.problem:
            raise StructureError(self.problem)
        skeletons, drawn = zip(*(_species(member.entry) for member in self.members), strict=True)
        given = [member.charge for member in self.members]
        total, *charges = (a if a is not None else b for a, b in zip(given, drawn, strict=True))
        if total != sum(charges) and (given[0] is not None or None in given[1:]):
            raise StructureError(
                f"the reactant's charge is {total:+d}, but the products' is {sum(charges):+d}"
            )
        for cleavage in matching_cleavages(skeletons[0], skeletons[1:], charges):
            return cleavage
        raise StructureError("breaking one bond of the reactant does not give these products")


class Molecules:
    """The user's molecules. A `given_charge` cell wins over the file of charges, and that over `charge`."""

    def __init__(
        self, inputs: Inputs, column: str | None, charge: int | None, charge_file: Path | None, as_drawn: bool
    ) -> None:
        if charge is not None and (charge != int(charge) or abs(charge) > MAX_CHARGE):
            raise InputError(
                f"the charge must be a whole number from -{MAX_CHARGE} to {MAX_CHARGE}, not {charge}"
            )
        self._charge, self._charge_file, self._as_drawn = charge, charge_file, as_drawn
        self.graph_digests: list[str | None] = []
        self.source = Source(self._with_graph_files(inputs), column, [GIVEN_CHARGE])

    def _with_graph_files(self, inputs: Inputs) -> Inputs:
        """Replace BonDNet's own kinds of file by their molecules."""
        if isinstance(inputs, pd.DataFrame | pd.Series | Chem.Mol):
            return inputs
        inputs = as_input(inputs) if isinstance(inputs, str) else inputs
        items: list[Any] = []
        for item in [inputs] if isinstance(inputs, str | Path) else inputs:
            if isinstance(item, Path) and _is_graph_file(item):
                self.graph_digests.append(file_digest(item))
                items += files.read_molecules(item)
            else:
                items.append(item)
        return items

    def __iter__(self) -> Iterator[Molecule]:
        source = self.source
        entries: Iterable[Entry] = source.entries()
        if self._as_drawn or self._charge_file:
            entries = files.with_hydrogens_as_drawn(Batch(pd.DataFrame(), list(entries))).entries
        defaults: Iterable[int | None] = repeat(self._charge and int(self._charge), len(source))
        if self._charge_file:
            defaults = files.read_charges(self._charge_file, len(source))
        for entry, default, (cell, problem) in zip(entries, defaults, self._charge_cells(), strict=True):
            charge = next((each for each in (cell, default) if each is not None), _stored_charge(entry))
            yield Molecule(Entry((), problem) if problem else entry, charge)

    def _charge_cells(self) -> Iterator[tuple[int | None, str]]:
        column = find_column(self.source.columns, GIVEN_CHARGE)
        for block in self.source.blocks():
            cells, problems = _integers(block, column, -MAX_CHARGE, MAX_CHARGE)
            yield from ((cell, problems.get(row, "")) for row, cell in enumerate(cells))


def read_molecules(
    inputs: Inputs, column: str | None, charge: int | None, charge_file: Path | None, as_drawn: bool = False
) -> tuple[pd.DataFrame, list[Molecule]]:
    """`Molecules`, all in memory, after the user's columns."""
    molecules = Molecules(inputs, column, charge, charge_file, as_drawn)
    return molecules.source.whole(), list(molecules)


def open_reactions(source: Path | pd.DataFrame, wanted: Sequence[str] = ()) -> Table:
    """A table that names each reaction's members."""
    if isinstance(source, pd.DataFrame):
        return Table.of(source)
    if source.suffix.lower() not in (".yaml", ".yml"):
        return open_table(source, [*wanted, *(name for names in _MEMBERS for name in names)])
    table = Table.of(pd.DataFrame(files.read_reaction_items(source), dtype=object))
    table.digest = file_digest(source) or ""
    return table


def read_reactions(
    source: Path | pd.DataFrame, molecules: Sequence[Molecule] | None, wanted: Sequence[str] = ()
) -> tuple[pd.DataFrame, list[Reaction]]:
    """The table and its reactions, whose members are positions in `molecules` or, without those, SMILES."""
    table = open_reactions(source, wanted).whole()
    columns = [_first_column(table, names) for names in _MEMBERS]
    if None in columns[:2]:
        raise InputError(
            "a table of reactions needs the columns reactant, product1 and, bar ring openings, product2"
        )

    members: list[list[Molecule | None]] = []
    problems: dict[int, str] = {}
    for column, charge_names in zip(columns, _CHARGES, strict=True):
        if molecules is None:
            charges, found = _integers(table, _first_column(table, charge_names), -MAX_CHARGE, MAX_CHARGE)
            cells = [None] * len(table) if column is None else table[column].tolist()
            entries = [None if is_blank(cell) else Entry(((cell, "smiles"),)) for cell in cells]
            members.append(
                [Molecule(entry, q) if entry else None for entry, q in zip(entries, charges, strict=True)]
            )
        else:
            positions, found = _integers(table, column, 0, len(molecules) - 1)
            members.append([None if position is None else molecules[position] for position in positions])
        problems |= found
    reactions = [
        Reaction(
            tuple(filter(None, row)), problems.get(index, "" if all(row[:2]) else "no reactant or no product")
        )
        for index, row in enumerate(zip(*members, strict=True))
    ]
    return table, reactions


def as_input(text: str) -> Path | str:
    return Path(text) if _is_graph_file(Path(text)) else path_or_text(text)


def _is_graph_file(path: Path) -> bool:
    return path.suffix.lower() in files.OWN_SUFFIXES


def _stored_charge(entry: Entry) -> int | None:
    cell = entry.cells[0][0] if entry.cells else None
    return (
        cell.GetIntProp(files.CHARGE) if isinstance(cell, Chem.Mol) and cell.HasProp(files.CHARGE) else None
    )


def _first_column(table: pd.DataFrame, names: Sequence[str]) -> Hashable | None:
    return next((found for name in names if (found := find_column(table.columns, name)) is not None), None)


def _integers(
    table: pd.DataFrame, column: Hashable | None, lowest: int, highest: int
) -> tuple[list[int | None], dict[int, str]]:
    if column is None:
        return [None] * len(table), {}
    values, problems = parse_numbers(table[column].tolist(), lowest, highest)
    problems |= {row: f"{value:g} is not a whole number" for row, value in enumerate(values) if value % 1 > 0}
    integers = [None if pd.isna(value) else int(value) for value in values]
    return integers, {row: f"{column}: {problem}" for row, problem in problems.items()}


@lru_cache(maxsize=2**14)
def _species(entry: Entry) -> tuple[Skeleton, int]:
    """Connectivity and drawn charge. BonDNet's files hold valences that RDKit does not allow."""
    cell = entry.cells[0][0] if entry.cells else None
    is_raw = isinstance(cell, Chem.Mol) and cell.GetNumAtoms() <= MAX_HEAVY_ATOMS
    mol = Chem.Mol(cell) if is_raw else entry.read().given
    mol.UpdatePropertyCache(strict=False)
    return Skeleton.of(mol), Chem.GetFormalCharge(mol)
