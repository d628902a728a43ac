"""Going through a molecule, and changing bond orders without letting RDKit change the hydrogens."""

from collections.abc import Iterator

from rdkit import Chem

ORDERS = (Chem.BondType.SINGLE, Chem.BondType.DOUBLE, Chem.BondType.TRIPLE)


def each_atom(mol: Chem.Mol) -> Iterator[Chem.Atom]:
    """As `mol.GetAtoms()`, in a third of the time."""
    return map(mol.GetAtomWithIdx, range(mol.GetNumAtoms()))


def each_bond(mol: Chem.Mol) -> Iterator[Chem.Bond]:
    """As `mol.GetBonds()`, in a third of the time."""
    return map(mol.GetBondWithIdx, range(mol.GetNumBonds()))


def editable(mol: Chem.Mol) -> Chem.Mol:
    """A Kekulé copy whose hydrogen counts stay put while bonds change."""
    copy = Chem.Mol(mol)
    Chem.Kekulize(copy, clearAromaticFlags=True)
    for atom in each_atom(copy):
        atom.SetNumExplicitHs(atom.GetTotalNumHs())
        atom.SetNoImplicit(True)
    return copy


def finished(edited: Chem.Mol, original: Chem.Mol) -> Chem.Mol:
    """The edited molecule if it is valid, else the original."""
    return original if Chem.SanitizeMol(edited, catchErrors=True) else edited
