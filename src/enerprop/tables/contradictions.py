"""Noticing that a row's name or CAS number belongs to another compound than its structure."""

import re

from rdkit import Chem, rdBase
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from enerprop.errors import StructureError
from enerprop.molecules import names
from enerprop.molecules.structures import MAX_TEXT_CHARACTERS, Structure

# Such as A12: more often a sample's code than the synonym that it happens to match.
_CODE = re.compile(r".{0,2}|(?=.*\d).{3,5}")
_HYDROGEN_OR_CHARGE = re.compile(r"H(?![a-z])\d*|[+-]\d*$")


def contradiction(cell: object, structure: Structure) -> str:
    """A note, if the cell is on file as a compound with other heavy atoms. Isomers are let pass."""
    text = cell.strip() if isinstance(cell, str) else ""
    if len(text) > MAX_TEXT_CHARACTERS or _CODE.fullmatch(text):
        return ""
    try:
        named = names.look_up(text)
    except StructureError:
        return ""
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(named.smiles, sanitize=False)
    if mol is None:
        return ""
    mol.UpdatePropertyCache(strict=False)
    theirs, ours = CalcMolFormula(mol), CalcMolFormula(structure.mol)
    if _HYDROGEN_OR_CHARGE.sub("", theirs) == _HYDROGEN_OR_CHARGE.sub("", ours):
        return ""
    return f"check this row: '{text}' is on file as {theirs}, but the results are for its structure, {ours}"
