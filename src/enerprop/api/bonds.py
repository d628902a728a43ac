"""Bond dissociation energies: of every distinct bond of some molecules, or of given reactions."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase

from enerprop.api.batches import Plan, whole_table
from enerprop.api.bond_inputs import Molecule, Molecules, Reaction, open_reactions, read_reactions
from enerprop.api.bond_tables import Line, lines_of, to_table
from enerprop.errors import InputError, StructureError
from enerprop.methods.bondnet.cleavages import Cleavage, Skeleton
from enerprop.methods.bondnet.estimator import CleavageModel
from enerprop.parallel.chunks import Progress, Task
from enerprop.properties.bonds.listing import Listing, list_bonds
from enerprop.properties.bonds.subjects import Subject, subject_of
from enerprop.properties.bonds.units import KJ_MOL, Unit, unit_named
from enerprop.tables.files import file_digest
from enerprop.tables.inputs import Entry, Inputs


@dataclass(frozen=True)
class _Settings:
    ring_bonds: bool
    unit: Unit
    model: CleavageModel | None

    def table(self, lines: Sequence[Line]) -> pd.DataFrame:
        return to_table(lines, self.unit, self.model.scope.target if self.model else None)


_EXAMPLE = Molecule(Entry((("C[N+](=O)[O-]", "smiles"),)), None)


def bonds(
    inputs: Inputs | None = None,
    *,
    charge: int | None = None,
    ring_bonds: bool = False,
    units: str = "kJ/mol",
    column: str | None = None,
    charge_file: Path | str | None = None,
    reactions: Path | str | pd.DataFrame | None = None,
    model: Path | str | None = None,
    drawing: Path | str | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """One row for each distinct bond and each way of sharing the charge, the weakest first.

    Neutral, closed-shell molecules get gas-phase homolysis enthalpies and free energies. Ions, radicals and
    lithium complexes get free energies in solvent, as does any molecule for which `charge` is given, and the
    ring openings that `ring_bonds` adds. The index repeats that of the input row.

    Args:
        inputs: Structure text, RDKit molecules, paths or a DataFrame.
        charge: The total charge, where it is not the one that is drawn.
        units: kJ/mol, kcal/mol or eV. The names of the energy columns follow it.
        column: The column that holds the structures.
        charge_file: One total charge a line, for the molecules in order.
        reactions: A table with `reactant`, `product1` and `product2`, as SMILES or, with `inputs`, as
            positions in those from 0. The result then has one row a reaction.
        model: A file from `enerprop train --method bondnet`, used in place of the shipped networks.
        drawing: An .svg or .png file to draw the molecules in, labelled with the values.
        jobs: Worker processes to use; None is one a core. With 1, the work is done in this process.
        scheduler: The address of a Dask scheduler, whose workers then do the work.
    """
    plan = bonds_plan(inputs, charge, ring_bonds, units, column, charge_file, reactions, model, drawing)
    return whole_table(plan, jobs, scheduler, progress)


def bonds_plan(
    inputs: Inputs | None,
    charge: int | None,
    ring_bonds: bool,
    units: str,
    column: str | None,
    charge_file: Path | str | None,
    reactions: Path | str | pd.DataFrame | None,
    model: Path | str | None,
    drawing: Path | str | None,
) -> Plan[Molecule] | Plan[Reaction]:
    """What `bonds` does, ready to be run. The drawing is made now."""
    settings = _Settings(ring_bonds, unit_named(units), CleavageModel.load(Path(model)) if model else None)
    if model and settings.unit != KJ_MOL:
        raise InputError("a model of your own answers in the unit that it was trained in; leave out units")
    if inputs is None and (reactions is None or charge is not None or charge_file):
        raise InputError(
            "give some molecules, or a table of reactions as SMILES with their charges in columns"
        )
    if drawing and reactions is not None:
        raise InputError("a drawing shows molecules, so it cannot go with reactions")
    charges = Path(charge_file) if charge_file else None
    molecules = Molecules([] if inputs is None else inputs, column, charge, charges, reactions is not None)
    identity = {
        "options": ("bonds", charge, ring_bonds, settings.unit.suffix, reactions is None),
        "--model": file_digest(model or None),
        "charges or graphs": (file_digest(charges), molecules.graph_digests),
    }
    if reactions is not None:
        members = None if inputs is None else list(molecules)
        table = open_reactions(Path(reactions) if isinstance(reactions, str) else reactions)
        return Plan(
            Task(partial(_reaction_rows, settings), _failed_reaction),
            table,
            lambda: (each for block in table.blocks() for each in read_reactions(block, members)[1]),
            identity | {"molecules": molecules.source.digest},
        )
    if drawing:
        _draw(molecules, deepcopy(settings), Path(drawing))  # a network that has run no longer pickles
    task = Task(partial(_bond_rows, settings), _failed_molecule, [_EXAMPLE])
    return Plan(task, molecules.source, molecules.__iter__, identity)


def _failed_molecule(molecule: Molecule, reason: str) -> Molecule:
    return Molecule(Entry((), reason), molecule.charge)


def _failed_reaction(_reaction: Reaction, reason: str) -> Reaction:
    return Reaction((), reason)


def _draw(molecules: Molecules, settings: _Settings, path: Path) -> None:
    from enerprop.properties.bonds.drawing import check_drawing, save_drawing

    check_drawing(path, len(molecules.source))
    listings = _listings(list(molecules), settings.ring_bonds, settings.model)
    drawn = [each for each in listings if not isinstance(each, str)]
    save_drawing(drawn, path, None if settings.model else settings.unit)


def _bond_rows(settings: _Settings, molecules: Sequence[Molecule]) -> pd.DataFrame:
    lines = list(map(lines_of, _listings(molecules, settings.ring_bonds, settings.model)))
    table = settings.table([line for own in lines for line in own])
    return table.set_axis(np.repeat(np.arange(len(lines)), np.array(list(map(len, lines)), int)))


def _reaction_rows(settings: _Settings, reactions: Sequence[Reaction]) -> pd.DataFrame:
    asked: list[tuple[Molecule, Cleavage] | str] = []
    for reaction in reactions:
        try:
            cleavage = reaction.cleavage()
        except StructureError as error:
            asked.append(str(error))
        else:
            asked.append((Molecule(reaction.members[0].entry, sum(cleavage.charges)), cleavage))
    reactants = list(dict.fromkeys(each[0] for each in asked if not isinstance(each, str)))
    listings = dict(zip(reactants, _listings(reactants, True, settings.model), strict=True))
    lines = [
        each if isinstance(each, str) else _line_of(listings[each[0]], each[1], reaction.has_charges)
        for each, reaction in zip(asked, reactions, strict=True)
    ]
    return settings.table(lines)


def _line_of(listing: Listing | str, cleavage: Cleavage, prefer_solution: bool) -> Line:
    """The row for one cleavage. If both networks have a value, `prefer_solution` settles which is used."""
    if isinstance(listing, str):
        return listing
    skeleton, wanted = Skeleton.of(listing.subject.mol), sorted(cleavage.species()[1:])
    rows = [
        row
        for row in listing.rows
        if sorted(row.charges) == sorted(cleavage.charges)
        and sorted(Cleavage(skeleton, row.bond.position, row.charges).species()[1:]) == wanted
    ]
    if not rows:
        refusal = listing.refusal or "the bond data has no such charges"
        return Listing(listing.subject, [], refusal=refusal), None
    row = min(rows, key=lambda row: (bool(row.withheld), (row.phase == "gas") == prefer_solution))
    return Listing(listing.subject, [row]), row


def _listings(
    molecules: Sequence[Molecule], ring_bonds: bool, model: CleavageModel | None
) -> list[Listing | str]:
    subjects = list(map(_subject, molecules))
    listings = iter(list_bonds([each for each in subjects if isinstance(each, Subject)], ring_bonds, model))
    return [each if isinstance(each, str) else next(listings) for each in subjects]


def _subject(molecule: Molecule) -> Subject | str:
    try:
        structure = molecule.entry.read()
        return subject_of(structure, not structure.notes or _is_drawn(molecule.entry), molecule.charge)
    except StructureError as error:
        return str(error)


def _is_drawn(entry: Entry) -> bool:
    """Whether the user placed the hydrogens, as in a SMILES or a molfile, and not in an InChI or a name."""
    cell, kind = entry.cells[0]
    if isinstance(cell, Chem.Mol) or "M  END" in str(cell):
        return True
    with rdBase.BlockLogs():
        return kind != "name" and Chem.MolFromSmiles(str(cell).strip().removeprefix("smiles:")) is not None
