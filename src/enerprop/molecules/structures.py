"""A SMILES, InChI, name, CAS number, molblock or RDKit molecule to a standard structure."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rdkit import Chem, rdBase
from rdkit.Chem import rdinchi, rdqueries

from enerprop.errors import StructureError
from enerprop.molecules import names
from enerprop.molecules.charges import mend_valences, redraw_neutral, settle_charges
from enerprop.molecules.editing import ORDERS, each_atom, each_bond
from enerprop.molecules.groups import GroupMatch, find_groups
from enerprop.molecules.tautomers import settle_hydrogens

Kind = Literal["auto", "smiles", "name"]

MAX_TEXT_CHARACTERS = 10_000
MAX_HEAVY_ATOMS = 500
MAX_RINGS = 100
ELEMENTS = ("C", "H", "N", "O", "F", "Cl", "Br", "I", "S", "P", "Si", "B")

_SMILES_ONLY = Chem.SmilesParserParams()
_SMILES_ONLY.parseName = False  # or "CC O" would be ethane, named O
_SMILES_ONLY.sanitize = False
_SMILES_ONLY.removeHs = False
_NUMBERS = [Chem.GetPeriodicTable().GetAtomicNumber(symbol) for symbol in ELEMENTS]
_OTHER_ELEMENT = Chem.MolFromSmarts("[" + ";".join(f"!#{number}" for number in _NUMBERS) + "]")
_CHARGED = Chem.MolFromSmarts("[!+0]")
_MAPPED = rdqueries.HasPropQueryAtom("molAtomMapNumber")
_CARBON = Chem.MolFromSmarts("[#6]")
_RADICAL = rdqueries.NumRadicalElectronsGreaterQueryAtom(0)
# BPO, NBS, PCC, NIS: as SMILES they would be boranes, phosphanes and iodanes that nobody stocks.
_LOOKS_ABBREVIATED = re.compile(r"(?=.*[BP]|.+I.)[A-Z]{2,5}")
_ODD_BOND_SIGN = re.compile("[~<>$:]")
_PREFIX = re.compile(r"(smiles|name|cas):\s*", re.IGNORECASE)
_TYPOGRAPHY = str.maketrans("‐‑‒–—−’′", "------''", "\u200b\ufeff\u00ad")


@dataclass(frozen=True)
class Structure:
    """A compound as understood. Nothing is stripped from it. Copy `mol` or `given` before changing it."""

    mol: Chem.Mol  # standard form, canonical atom order
    smiles: str  # canonical, with stereo
    given: Chem.Mol  # as the user drew it, in the user's atom order
    notes: tuple[str, ...]  # what a name resolved to, and any rewrite
    unsupported: str  # why the property models do not apply, or ""

    @cached_property
    def groups(self) -> list[GroupMatch]:
        """The reactive groups of `mol`."""
        return find_groups(self.mol)


def read_structure(value: str | Chem.Mol, kind: Kind = "auto") -> Structure:
    """Understand one structure. `kind` settles text that could be a SMILES or a name."""
    with rdBase.BlockLogs():
        drawn, notes = (Chem.Mol(value), []) if isinstance(value, Chem.Mol) else _parse(value, kind)
        given = _sanitised(drawn)
        bare = given if given.GetNumAtoms() == given.GetNumHeavyAtoms() else Chem.RemoveHs(given)
        standard = settle_hydrogens(settle_charges(bare))
        smiles = Chem.MolToSmiles(standard)
        if _ODD_BOND_SIGN.search(smiles):
            _check_bonds(standard)
        # Reading the canonical text fixes the atom order, so equal compounds give equal numbers.
        is_read = standard is given and smiles == value
        mol = given if is_read else _reread(smiles)
        if standard is not bare:
            smiles = Chem.MolToSmiles(mol)
        if standard is not bare and smiles != (before := Chem.MolToSmiles(bare)):
            what = "charges" if _hydrogens(bare) == _hydrogens(standard) else "tautomer"
            notes.append(f"{what} changed from {before} to the standard form {smiles}")
        elif "+" in smiles and _charges(drawn) != _charges(mol):
            notes.append(f"charges changed to the standard form {smiles}")
    return Structure(mol, smiles, given, tuple(notes), _why_unsupported(mol, smiles))


def _reread(smiles: str) -> Chem.Mol:
    mol = Chem.MolFromSmiles(smiles, _SMILES_ONLY)
    if mol is None or Chem.SanitizeMol(mol, catchErrors=True):
        raise StructureError(f"the structure has no valid standard form ({smiles})")
    Chem.AssignStereochemistry(mol, cleanIt=True)
    return mol


def _check_bonds(mol: Chem.Mol) -> None:
    """No reactive group would match across such a bond. One to a metal is left for the metal's alerts."""
    for bond in each_bond(mol):
        ends = bond.GetBeginAtom().GetSymbol(), bond.GetEndAtom().GetSymbol()
        is_plain = bond.GetBondType() in ORDERS or (bond.GetIsAromatic() and bond.IsInRing())
        if not is_plain and {*ends} <= {*ELEMENTS}:
            raise StructureError(
                f"the bond between {' and '.join(ends)} has no definite order; "
                "draw it single, double or triple, with charges in place of an arrow"
            )


def _hydrogens(mol: Chem.Mol) -> list[int]:
    return [atom.GetTotalNumHs() for atom in each_atom(mol)]


def _charges(mol: Chem.Mol) -> int:
    return len(mol.GetSubstructMatches(_CHARGED))


def _parse(text: str, kind: Kind) -> tuple[Chem.Mol, list[str]]:
    if "M  END" in text:
        return _from_molblock(text), []
    text = (text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)).strip()
    if prefix := _PREFIX.match(text):
        kind, text = "smiles" if prefix[1].lower() == "smiles" else "name", text[prefix.end() :]
    if not text:
        raise StructureError("no structure given")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise StructureError(f"the text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}")
    if text.lower().startswith("inchi="):
        return _from_inchi("InChI=" + text[6:]), []
    # RDKit stops reading at a line break or a character outside ASCII, and keeps what came before.
    mol = Chem.MolFromSmiles(text, _SMILES_ONLY) if text.isascii() and text.isprintable() else None
    if mol is None or (kind == "name" and text.isalpha()):
        return _from_name(text, kind)
    if kind == "auto" and text.isalpha():
        if Chem.MolFromSmiles(text) is None:
            return _from_name(text, kind)
        if _LOOKS_ABBREVIATED.fullmatch(text) or names.is_abbreviation(text):
            raise StructureError(
                f"'{text}' is ambiguous: it reads as a SMILES and as an abbreviation. "
                f"Write name:{text} or smiles:{text}, or head the column 'name' or 'smiles'"
            )
    return mol, []


def _from_name(text: str, kind: Kind) -> tuple[Chem.Mol, list[str]]:
    try:
        named = names.look_up(text)
    except names.UnknownNameError as error:
        if kind == "smiles":
            raise StructureError(f"'{text}' is not a valid SMILES") from error
        if kind == "auto" and not names.CAS_NUMBER.fullmatch(text):
            raise names.UnknownNameError(f"not a valid SMILES, and {error}") from error
        raise
    mol = Chem.MolFromSmiles(named.smiles, _SMILES_ONLY)
    if mol is None:
        raise StructureError(f"the structure on file for '{text}' cannot be read; give a SMILES")
    cas = f" (CAS {named.cas})" if named.cas else ""
    caution = " (abbreviations vary: check it)" if text.isupper() and len(text) < 6 else ""
    return mol, [f"'{text}' read as {named.name}{cas}: {named.smiles}{caution}"]


def _from_inchi(text: str) -> Chem.Mol:
    mol = rdinchi.InchiToMol(text, False, False)[0] if text.isascii() and len(text.split()) == 1 else None
    if mol is None:
        raise StructureError(f"'{text}' is not a valid InChI")
    mol = _sanitised(mol)
    # An InChI holds no bond orders, and its reader guesses ions and radicals for furoxans and N-oxides.
    is_odd = mol.HasSubstructMatch(_CHARGED) or len(mol.GetAtomsMatchingQuery(_RADICAL))
    return redraw_neutral(mol) if is_odd and not re.search(r"/[qp]|\.", text) else mol


def _from_molblock(text: str) -> Chem.Mol:
    mol = Chem.MolFromMolBlock(text, sanitize=False, removeHs=False)
    if mol is None:
        raise StructureError("the molfile record cannot be read")
    if mol.GetNumConformers() and mol.GetConformer().Is3D():
        mol.UpdatePropertyCache(strict=False)
        Chem.AssignStereochemistryFrom3D(mol)
    return mol


def _sanitised(drawn: Chem.Mol) -> Chem.Mol:
    """A checked copy. The limits come first, since ring perception is what large input makes slow."""
    if not drawn.GetNumAtoms():
        raise StructureError("the structure has no atoms")
    if (atoms := drawn.GetNumHeavyAtoms()) > MAX_HEAVY_ATOMS or drawn.GetNumAtoms() > 4 * MAX_HEAVY_ATOMS:
        raise StructureError(f"the structure has {atoms:,} heavy atoms; the limit is {MAX_HEAVY_ATOMS}")
    if (rings := drawn.GetNumBonds() - drawn.GetNumAtoms() + 1) > MAX_RINGS:
        raise StructureError(f"the structure has {rings:,} rings; the limit is {MAX_RINGS}")
    mol = Chem.Mol(drawn)
    try:
        if Chem.SanitizeMol(mol, catchErrors=True):
            Chem.SanitizeMol(mol := mend_valences(drawn))
    except Chem.MolSanitizeException as error:
        raise StructureError(f"not a valid structure: {error}") from error
    except RuntimeError as error:  # one of RDKit's own checks, as on a molfile's wild charge
        raise StructureError("not a valid structure: an atom's valence cannot be worked out") from error
    if len(mapped := mol.GetAtomsMatchingQuery(_MAPPED)):
        for atom in mapped:
            atom.SetAtomMapNum(0)
    Chem.AssignStereochemistry(mol, cleanIt=True)  # MolFromSmiles would also flag open centres, slowly
    return mol


def _why_unsupported(mol: Chem.Mol, smiles: str) -> str:
    if "." in smiles:
        return f"a salt or mixture of {smiles.count('.') + 1} components"
    if "[" in smiles or "*" in smiles:  # SMILES has no other way to write these
        if other := mol.GetSubstructMatch(_OTHER_ELEMENT):
            return f"contains {mol.GetAtomWithIdx(other[0]).GetSymbol()}, an unsupported element"
        if charge := Chem.GetFormalCharge(mol):
            return f"an ion of charge {charge:+d}"
        if len(mol.GetAtomsMatchingQuery(_RADICAL)):
            return "a radical"
        if re.search(r"\[\d", smiles):
            return "isotopically labelled"
    return "" if mol.HasSubstructMatch(_CARBON) else "inorganic"
