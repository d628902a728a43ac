"""One tautomer for each compound.

Only hydrogens that standard InChI calls mobile are moved, so two spellings with one InChI get one drawing,
and ketones, enols and oximes stay as they are. Each hydrogen goes to the best atom by
`_hydrogen_preference`. An oxygen on a charged nitrogen is the worst, so a nitro group is never disturbed.
"""

import re
from collections.abc import Iterator
from itertools import combinations, product

from rdkit import Chem
from rdkit.Chem import rdinchi

from enerprop.molecules.editing import ORDERS, editable, finished

_ANY_HYDROGEN = Chem.MolFromSmarts("[#7,#8,#16;!H0]")
_MOBILE_HYDROGEN = Chem.MolFromSmarts("[#7,#8,#16;!H0;$([nH]),$(*-a),$(*-*=*),$(*-*#N)]")
# Without one of these, every mobile hydrogen is already on its best atom.
_BETTER_PLACE = Chem.MolFromSmarts("[#7X2,SX1,$(O=[#6r7]~[#6][OH])]")
# How far InChI shifts a hydrogen in one step, without and with a ring: pyrazole is 1, and 4-pyridone 4.
_STEPS_BONDS = {False: (2, 3), True: (1, 2, 3, 4)}
_LONGEST_PATH_BONDS = 14


def settle_hydrogens(mol: Chem.Mol) -> Chem.Mol:
    """The standard tautomer, in the same atom order; `mol` itself if it is that already."""
    if not _may_move(mol) or not (groups := _mobile_groups(mol)):
        return mol
    edited, moved = editable(mol), False
    for group in groups:
        atoms = [edited.GetAtomWithIdx(index) for index in group]
        atoms.sort(key=lambda atom: (_hydrogen_preference(atom), group[atom.GetIdx()]))
        while _move_one_hydrogen(atoms):
            moved = True
    return finished(edited, mol) if moved else mol


def _may_move(mol: Chem.Mol) -> bool:
    """A quick test that spares most molecules the cost of an InChI."""
    if not mol.HasSubstructMatch(_ANY_HYDROGEN) or not (places := _atoms(mol, _BETTER_PLACE)):
        return False
    if not (donors := _atoms(mol, _MOBILE_HYDROGEN)):
        return False
    distances = Chem.GetDistanceMatrix(mol)
    is_near = any(
        distances[donor.GetIdx(), place.GetIdx()] in _STEPS_BONDS[donor.IsInRing() or place.IsInRing()]
        for donor, place in product(donors, places)
    )
    return is_near and min(map(_hydrogen_preference, places)) <= max(map(_hydrogen_preference, donors))


def _atoms(mol: Chem.Mol, pattern: Chem.Mol) -> list[Chem.Atom]:
    return [mol.GetAtomWithIdx(index) for (index,) in mol.GetSubstructMatches(pattern)]


def _mobile_groups(mol: Chem.Mol) -> list[dict[int, int]]:
    """Each set of atoms that share hydrogens, as atom index -> InChI number."""
    inchi, _, _, _, auxiliary = rdinchi.MolToInchi(mol, "-SNon")
    layer, numbering = re.search(r"/h([^/]*)", inchi), re.search(r"/N:([\d,;]+)", auxiliary)
    if not layer or not numbering:
        return []
    components = [
        text
        for repeats, text in re.findall(r"(?:^|;)(?:(\d+)\*)?([^;]*)", layer[1])
        for _ in range(int(repeats or 1))
    ]
    groups = []
    for text, order in zip(components, numbering[1].split(";"), strict=False):
        atoms = [int(number) - 1 for number in order.split(",")]
        for members in re.findall(r"\(H\d*-?\d*,([\d,]+)\)", text):
            groups.append({atoms[int(number) - 1]: int(number) for number in members.split(",")})
    return groups


def _hydrogen_preference(atom: Chem.Atom) -> tuple[int, ...]:
    """Lowest first: N before S before O; amino before ring N; lactam N; then 1H-azoles."""
    neighbours = atom.GetNeighbors()
    if atom.GetAtomicNum() != 7:
        return (2 if atom.GetAtomicNum() == 8 else 1, any(other.GetFormalCharge() for other in neighbours))
    terminal = [
        outer.GetAtomicNum()
        for other in neighbours
        if other.GetAtomicNum() == 6
        for outer in other.GetNeighbors()
        if outer.GetDegree() == 1
    ]
    rings = atom.GetOwningMol().GetRingInfo()
    nitrogens = sum(other.GetAtomicNum() == 7 for other in neighbours)
    return (
        0,
        atom.IsInRing(),
        atom.GetDegree(),
        -(terminal.count(8) + terminal.count(16)),
        not atom.IsInRingSize(5),
        not any(rings.NumAtomRings(other.GetIdx()) > 1 for other in neighbours),
        nitrogens != 1,
        nitrogens,
        terminal.count(7),
    )


def _move_one_hydrogen(best_first: list[Chem.Atom]) -> bool:
    for acceptor, donor in combinations(best_first, 2):
        if not donor.GetNumExplicitHs() or donor.GetFormalCharge() or acceptor.GetFormalCharge():
            continue
        for end, bonds in _paths(donor):
            if end.GetIdx() == acceptor.GetIdx():
                _shift(bonds)
                donor.SetNumExplicitHs(donor.GetNumExplicitHs() - 1)
                acceptor.SetNumExplicitHs(acceptor.GetNumExplicitHs() + 1)
                return True
    return False


def _paths(
    atom: Chem.Atom, bonds: tuple[Chem.Bond, ...] = (), seen: tuple[int, ...] = ()
) -> Iterator[tuple[Chem.Atom, tuple[Chem.Bond, ...]]]:
    """Every atom that can take over the lone pair of `atom`, with the alternating bonds that lead there."""
    if len(bonds) >= _LONGEST_PATH_BONDS:
        return
    gains_order = len(bonds) % 2 == 0
    for bond in atom.GetBonds():
        other = bond.GetOtherAtom(atom)
        if other.GetIdx() in seen or bond.GetBondType() not in (ORDERS[:2] if gains_order else ORDERS[1:]):
            continue
        if not gains_order:
            yield other, (*bonds, bond)
        yield from _paths(other, (*bonds, bond), (*seen, atom.GetIdx()))


def _shift(bonds: tuple[Chem.Bond, ...]) -> None:
    for step, bond in enumerate(bonds):
        bond.SetBondType(ORDERS[ORDERS.index(bond.GetBondType()) + (-1) ** step])
        bond.SetStereo(Chem.BondStereo.STEREONONE)
