"""One placement of formal charges and multiple bonds for each neutral molecule.

An internal salt such as an amino acid is drawn neutral. Nitro groups, N-oxides, azides, diazo groups and
isocyanides get their usual charges, sulfoxides and ylides none, and the multiple bonds are laid out afresh.
A mesoionic ring gets the one further pair of charges that it needs.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice, product

from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

from enerprop.molecules.editing import ORDERS, each_atom, each_bond, editable, finished

_ANION = Chem.MolFromSmarts("[-]")
_UNSETTLED = Chem.MolFromSmarts("[-;!$([O-][N+]=O)]")
_UNCHARGER = rdMolStandardize.Uncharger()
_YLIDE = Chem.MolFromSmarts("[-]-[S,P,Se,As;+,+2]")
# Drawings that chemists and programs write and RDKit rejects: the pattern, what its two atoms' charges
# change by, and the order of the bond between them.
_MENDS = [
    (Chem.MolFromSmarts(smarts), changes, order)
    for smarts, changes, order in (
        ("[N;+0;D3;$(*=O)]-[O;D1;H0;+0]", (1, -1), ORDERS[0]),  # nitro without its charges
        ("[N;+0;D2;$(*(=N)=N)]=[N;D1;+0]", (1, -1), ORDERS[1]),  # azide as R-N=N=N
        ("[Cl,Br,I;-]=O", (1, -1), ORDERS[0]),  # a chlorate, as the InChI reader draws it
        ("[Cl;D4;!-]=O", (1, -1), ORDERS[0]),  # perchloryl
    )
]
_VALENCE = {6: 4, 7: 3, 8: 2}
_MAX_LAYOUTS = 400
_MAX_SEARCH_STEPS = 20_000


def mend_valences(drawn: Chem.Mol) -> Chem.Mol:
    """An unsanitised copy with the well-known impossible drawings corrected."""
    mol = Chem.Mol(drawn)
    mol.UpdatePropertyCache(strict=False)
    for pattern, changes, order in _MENDS:
        _redraw_pairs(mol, pattern, changes, order)
    return mol


def _redraw_pairs(mol: Chem.Mol, pattern: Chem.Mol, changes: tuple[int, int], order: Chem.BondType) -> None:
    while pair := mol.GetSubstructMatch(pattern):
        mol.GetBondBetweenAtoms(*pair).SetBondType(order)
        for index, change in zip(pair, changes, strict=True):
            atom = mol.GetAtomWithIdx(index)
            atom.SetFormalCharge(atom.GetFormalCharge() + change)
            atom.SetNumRadicalElectrons(0)


def settle_charges(mol: Chem.Mol) -> Chem.Mol:
    """`mol` with standard charges, in the same atom order. Ions and radicals stay as they were drawn."""
    if not (mol.HasSubstructMatch(_ANION) and mol.HasSubstructMatch(_UNSETTLED)) or Chem.GetFormalCharge(mol):
        return mol
    if len(Chem.GetMolFrags(mol)) > 1 or any(atom.GetNumRadicalElectrons() for atom in each_atom(mol)):
        return mol
    return redraw_neutral(_UNCHARGER.uncharge(mol))


def redraw_neutral(mol: Chem.Mol) -> Chem.Mol:
    """The neutral, closed-shell drawing of the skeleton and hydrogens of `mol`, or `mol` if it has none."""
    edited = editable(mol)
    _redraw_pairs(edited, _YLIDE, (1, -1), ORDERS[1])
    bonds = [bond for bond in each_bond(edited) if bond.GetBondType() in ORDERS and _is_open(bond)]
    before = [bond.GetBondType() for bond in bonds]
    for bond in bonds:
        bond.SetBondType(ORDERS[0])
    atoms = _reset_atoms(edited)
    bonded, steps = _bonded(bonds), count()
    for charges in islice(_charge_layouts(atoms), _MAX_LAYOUTS):
        if Chem.GetFormalCharge(edited) + sum(charges.values()):
            continue
        wanted = {atom.GetIdx(): _missing_bonds(atom, charges.get(atom.GetIdx(), 0)) for atom in atoms}
        if min(wanted.values(), default=0) >= 0 and (pairs := _pair_up(bonded, wanted, steps)) is not None:
            for index, charge in charges.items():
                edited.GetAtomWithIdx(index).SetFormalCharge(charge)
            for pair in pairs:
                bond = edited.GetBondBetweenAtoms(*pair)
                bond.SetBondType(ORDERS[ORDERS.index(bond.GetBondType()) + 1])
            for bond, order in zip(bonds, before, strict=True):
                if bond.GetBondType() != order:
                    bond.SetStereo(Chem.BondStereo.STEREONONE)
            return finished(edited, mol)
    return mol


def _is_open(bond: Chem.Bond) -> bool:
    """Bonds to other elements, whose valence varies, keep the order they were drawn with."""
    return bond.GetBeginAtom().GetAtomicNum() in _VALENCE and bond.GetEndAtom().GetAtomicNum() in _VALENCE


def _bonded(bonds: list[Chem.Bond]) -> defaultdict[int, list[int]]:
    """The atoms that each is joined to by those bonds."""
    bonded = defaultdict(list)
    for bond in bonds:
        first, second = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        bonded[first].append(second)
        bonded[second].append(first)
    return bonded


def _reset_atoms(mol: Chem.Mol) -> list[Chem.Atom]:
    """Clear the C, N and O atoms, and order them by the bare skeleton so that spelling has no say."""
    atoms = [atom for atom in each_atom(mol) if atom.GetAtomicNum() in _VALENCE]
    for atom in atoms:
        atom.SetFormalCharge(0)
        atom.SetNumRadicalElectrons(0)
    mol.UpdatePropertyCache(strict=False)
    ranks = Chem.CanonicalRankAtoms(mol, includeChirality=False)
    return sorted(atoms, key=lambda atom: ranks[atom.GetIdx()])


def _missing_bonds(atom: Chem.Atom, charge: int) -> int:
    gain = -abs(charge) if atom.GetAtomicNum() == 6 else charge
    return int(_VALENCE[atom.GetAtomicNum()] + gain - atom.GetTotalValence())


def _charge_layouts(atoms: list[Chem.Atom]) -> Iterator[dict[int, int]]:
    """Formal charges by atom: the usual ones alone, then with one anion or one more pair."""
    usual: dict[int, int] = {}
    for atom in atoms:
        if atom.GetAtomicNum() != 7:
            continue
        wanted = (8,) if atom.GetTotalDegree() > 2 else (6, 7)
        ends = [
            end for end in atom.GetNeighbors() if end.GetTotalDegree() == 1 and end.GetAtomicNum() in wanted
        ]
        if ends and atom.GetTotalDegree() > 1:
            usual |= {atom.GetIdx(): 1, ends[0].GetIdx(): -1}
        elif atom.GetTotalDegree() == 4:
            usual[atom.GetIdx()] = 1
    yield usual
    free = [atom for atom in atoms if atom.GetIdx() not in usual]
    free.sort(key=lambda atom: -atom.GetAtomicNum())
    anions = [atom.GetIdx() for atom in free if _missing_bonds(atom, 0) > 0]
    nitrogens = [atom for atom in free if atom.GetAtomicNum() == 7 and atom.GetTotalDegree() > 1]
    cations = [atom.GetIdx() for atom in sorted(nitrogens, key=lambda atom: -atom.GetDegree())]
    for anion in anions:
        yield usual | {anion: -1}
    for anion, cation in product(anions, cations):
        if anion != cation:
            yield usual | {anion: -1, cation: 1}


def _pair_up(
    bonded: dict[int, list[int]], wanted: dict[int, int], steps: Iterator[int]
) -> list[tuple[int, int]] | None:
    """Bonds whose order can rise so that each atom gains what it wants, by backtracking."""
    wanted = {index: missing for index, missing in wanted.items() if missing}
    if not wanted:
        return []
    if next(steps) > _MAX_SEARCH_STEPS // len(wanted):
        return None
    partners = {index: [other for other in bonded[index] if other in wanted] for index in wanted}
    tightest = min(partners, key=lambda index: len(partners[index]))
    for other in sorted(partners[tightest], key=list(wanted).index):
        rest = _pair_up(bonded, wanted | {tightest: wanted[tightest] - 1, other: wanted[other] - 1}, steps)
        if rest is not None:
            return [(tightest, other), *rest]
    return None
