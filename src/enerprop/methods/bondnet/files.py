"""The files of the original BonDNet program: molecules, charges and reactions."""

import contextlib
import json
from pathlib import Path
from typing import Any

import yaml
from rdkit import Chem, rdBase

from enerprop.errors import InputError
from enerprop.methods.bondnet.cleavages import Skeleton
from enerprop.molecules.charges import redraw_neutral
from enerprop.molecules.structures import MAX_HEAVY_ATOMS
from enerprop.tables.files import read_text
from enerprop.tables.inputs import Batch, Entry

CHARGE = "total_charge"  # a property of the ions that come from graphs
_GRAPH_SUFFIXES = (".json", ".yaml", ".yml")
OWN_SUFFIXES = (*_GRAPH_SUFFIXES, ".pdb")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def graph_skeleton(graph: dict[str, Any]) -> Skeleton:
    """From a serialised pymatgen MoleculeGraph."""
    table = Chem.GetPeriodicTable()
    numbers = tuple(
        table.GetAtomicNumber(site["species"][0]["element"]) for site in graph["molecule"]["sites"]
    )
    links = graph["graphs"]["adjacency"]
    bonds = {(min(a, link["id"]), max(a, link["id"])) for a, row in enumerate(links) for link in row}
    if not all(0 <= a < b < len(numbers) for a, b in bonds):
        raise ValueError("a bond names an atom that is not there")
    return Skeleton(numbers, tuple(sorted(bonds)))


def read_molecules(path: Path) -> list[Chem.Mol | None]:
    """The molecules of a file with one of `OWN_SUFFIXES`, unsanitised; None for one that cannot be read."""
    if path.suffix.lower() == ".pdb":
        with rdBase.BlockLogs():
            mol = Chem.MolFromPDBBlock(read_text(path), sanitize=False, removeHs=False)
        if mol is None or mol.GetNumAtoms() == mol.GetNumHeavyAtoms():
            raise InputError(f"{path} must be a PDB file with its hydrogens, since it has no bond orders")
        return [_drawn(Skeleton.as_drawn(mol), Chem.GetFormalCharge(mol))]
    return list(map(_graph_mol, _items(path)))


def with_hydrogens_as_drawn(batch: Batch) -> Batch:
    """BonDNet's SD files draw every hydrogen, so a carbon that is short of bonds is a radical or an ion.

    A file without any hydrogen atom is an ordinary one, and is left as it is.
    """
    mols = list(map(_molfile, batch.entries))
    if not any(mol and mol.GetNumAtoms() > mol.GetNumHeavyAtoms() for mol in mols):
        return batch
    for mol in filter(None, mols):
        for atom in mol.GetAtoms():
            atom.SetNoImplicit(True)
        mol.UpdatePropertyCache(strict=False)
    entries = [
        Entry(((mol, "auto"),)) if mol else entry for mol, entry in zip(mols, batch.entries, strict=True)
    ]
    return Batch(batch.table, entries)


def read_charges(path: Path, count: int) -> list[int]:
    """One whole number a line, or a YAML list of `charge:` items; one for each of `count` molecules."""
    try:
        if path.suffix.lower() in _GRAPH_SUFFIXES:
            charges = [int(str(item["charge"])) for item in _items(path)]
        else:
            charges = list(map(int, read_text(path).replace("−", "-").split()))
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} must hold one whole number, a total charge, for each molecule") from error
    if len(charges) != count:
        raise InputError(f"{path} has {len(charges)} charges for {count} molecules")
    return charges


def read_reaction_items(path: Path) -> list[dict[str, Any]]:
    """A reactions.yaml as table rows: `reactant`, `product1`, `product2` and each item's own numbers."""
    rows = []
    for number, item in enumerate(_items(path), start=1):
        try:
            (reactant,), (first, *others) = item["reactants"], item["products"]
            (second,) = others or [None]
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}: item {number} needs one of `reactants` and one or two `products`"
            ) from error
        scalars = {key: value for key, value in item.items() if not isinstance(value, list | dict)}
        rows.append({"reactant": reactant, "product1": first, "product2": second, **scalars})
    return rows


def _molfile(entry: Entry) -> Chem.Mol | None:
    cell = entry.cells[0][0] if entry.cells else None
    with rdBase.BlockLogs():
        is_block = isinstance(cell, str) and "M  END" in cell
        return Chem.MolFromMolBlock(cell, sanitize=False, removeHs=False) if is_block else None


def _graph_mol(item: Any) -> Chem.Mol | None:
    try:
        with rdBase.BlockLogs():
            return _drawn(graph_skeleton(item), round(item["molecule"].get("charge") or 0))
    except (LookupError, TypeError, ValueError, RuntimeError):
        return None


def _drawn(skeleton: Skeleton, charge: int) -> Chem.Mol:
    """With bond orders, if the species is neutral and has a closed-shell drawing."""
    mol = Chem.Mol(skeleton.to_mol())
    if not charge and len(skeleton.atomic_numbers) <= MAX_HEAVY_ATOMS:
        with contextlib.suppress(ValueError), rdBase.BlockLogs():
            mol = redraw_neutral(mol)
    if charge:
        mol.SetIntProp(CHARGE, charge)
    return mol


def _items(path: Path) -> list[Any]:
    text = read_text(path)
    try:
        items = json.loads(text) if path.suffix.lower() == ".json" else yaml.load(text, _LOADER)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if not isinstance(items, list) or not items:
        raise InputError(f"{path} must hold a list")
    return items
