"""The weakest bond of a molecule, or why it cannot be named."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
from rdkit import Chem

from enerprop.methods.bondnet.graphs import Graphs, Ints
from enerprop.methods.bondnet.homolysis import bond_labels, is_plain_single
from enerprop.molecules.groups import GroupMatch, find_groups
from enerprop.properties.bonds.gas import DOMAINS, OUTSIDE, Graded, Scores, gas_model, why_outside

# Ring bonds that are strained, or join two atoms other than carbon, open at 170 to 270 kJ/mol (cubane,
# bicyclobutane, cyclobutane, cyclic disulfides). A scored bond must be weaker than that to be named.
_WEAK_RING_KJ_MOL = 170.0


@dataclass(frozen=True)
class WeakestBond:
    """The single bond outside rings with the lowest gas-phase dissociation enthalpy, with a 90 % interval.

    `atoms` are indices after RDKit's AddHs. If `withheld` gives a reason, the rest is empty or NaN.
    """

    label: str = ""
    atoms: tuple[int, ...] = ()
    bde_kj_mol: float = math.nan
    low_kj_mol: float = math.nan
    high_kj_mol: float = math.nan
    domain: str = "outside"
    withheld: str = ""


def weakest_bonds(
    mols: Sequence[Chem.Mol], groups: Sequence[Sequence[GroupMatch]] | None = None
) -> list[WeakestBond]:
    """For neutral, closed-shell molecules in standard form. Pass their `groups` if you have them."""
    if not mols:
        return []
    graded = gas_model().grade(mols)
    reasons = list(unscored_rivals(mols, graded, groups or list(map(find_groups, mols))))
    scores = gas_model().score(graded, [not reason for reason in reasons])
    return list(weakest_of(mols, graded, scores, reasons))


def unscored_rivals(
    mols: Sequence[Chem.Mol], graded: Graded, groups: Sequence[Sequence[GroupMatch]]
) -> Iterator[str]:
    """For each molecule, why no scored bond could be called its weakest, whatever the scores; or ""."""
    graphs = graded.graphs
    missed = graded.splitting[graded.grades[graded.splitting] == OUTSIDE]
    missed_labels = _first_labels(graphs, missed)
    is_scored, is_plain = (graded.grades != OUTSIDE).tolist(), is_plain_single(graphs).tolist()
    for row, (mol, matches, own) in enumerate(zip(mols, groups, _bond_slices(graphs), strict=True)):
        if row in missed_labels:
            yield why_outside(mol, missed_labels[row])
        elif name := _unscored_group(mol, matches, is_scored[own], is_plain[own]):
            yield f"a reactive group ({name}) has ring or multiple bonds that cannot be scored"
        else:
            yield "" if any(is_scored[own]) else "there is no single bond outside a ring"


def weakest_of(
    mols: Sequence[Chem.Mol], graded: Graded, scores: Scores, reasons: Sequence[str]
) -> Iterator[WeakestBond]:
    """`reasons` are those of `unscored_rivals`."""
    graphs = graded.graphs
    lacks_carbon = (graphs.atomic_numbers[graphs.ends] != 6).all(axis=1)
    in_weak_ring = graphs.bond_rings[:, :2].any(axis=1) | (graphs.in_ring & lacks_carbon)
    ring_labels = _first_labels(graphs, np.flatnonzero(in_weak_ring & is_plain_single(graphs)))
    energies = np.nan_to_num(scores.best[:, 0], nan=np.inf)
    weakest = {
        row: own.start + energies[own].argmin()
        for row, own in enumerate(_bond_slices(graphs))
        if not reasons[row]
    }
    labels = _first_labels(graphs, np.array(list(weakest.values()), np.int64))

    for row, (mol, reason) in enumerate(zip(mols, reasons, strict=True)):
        if reason:
            yield WeakestBond(withheld=reason)
        elif energies[bond := weakest[row]] > _WEAK_RING_KJ_MOL and row in ring_labels:
            yield WeakestBond(
                withheld=f"a ring's {ring_labels[row]} bond may break first, and ring bonds cannot be scored"
            )
        else:
            a, b = graphs.local_ends[bond].tolist()
            if b >= mol.GetNumAtoms():
                b = int(graphs.copies[graphs.ends[bond, 1] - b : graphs.ends[bond, 1]].sum())
            energy, half_width = float(energies[bond]), float(scores.half_widths[bond])
            domain = DOMAINS[graded.grades[bond]]
            yield WeakestBond(labels[row], (a, b), energy, energy - half_width, energy + half_width, domain)


def _bond_slices(graphs: Graphs) -> Iterator[slice]:
    return starmap(slice, pairwise([0, *np.cumsum(graphs.bond_counts).tolist()]))


def _first_labels(graphs: Graphs, bonds: Ints) -> dict[int, str]:
    """For each molecule that holds any of `bonds`, the label of the first."""
    molecules, firsts = np.unique(graphs.bond_owners[bonds], return_index=True)
    return dict(zip(molecules.tolist(), bond_labels(graphs, bonds[firsts]), strict=True))


def _unscored_group(
    mol: Chem.Mol, matches: Sequence[GroupMatch], is_scored: list[bool], is_plain: list[bool]
) -> str:
    """The name of a reactive group that could come apart at a bond without a score, or ""."""
    for match in matches:
        if match.group.kind == "advisory":
            continue
        for bond in _own_bonds(mol, match.atoms):
            if is_scored[bond.GetIdx()] or _is_in_leaving_group(bond, is_scored):
                continue
            # An alkene or isocyanate reacts by addition; its multiple bond does not break.
            if match.group.kind == "explosive" or is_plain[bond.GetIdx()]:
                return match.group.name
    return ""


def _own_bonds(mol: Chem.Mol, atoms: tuple[int, ...]) -> Iterator[Chem.Bond]:
    for position, atom in enumerate(atoms):
        yield from filter(None, (mol.GetBondBetweenAtoms(atom, other) for other in atoms[:position]))


def _is_in_leaving_group(bond: Chem.Bond, is_scored: list[bool]) -> bool:
    """Whether this is an N-O bond of an NO2 or NO that is held by one scored bond, and so leaves whole."""
    nitrogen, oxygen = sorted((bond.GetBeginAtom(), bond.GetEndAtom()), key=Chem.Atom.GetAtomicNum)
    if (nitrogen.GetAtomicNum(), oxygen.GetAtomicNum()) != (7, 8) or oxygen.GetTotalDegree() > 1:
        return False
    holding = [
        other.GetIdx()
        for other in nitrogen.GetBonds()
        if (end := other.GetOtherAtom(nitrogen)).GetAtomicNum() != 8 or end.GetTotalDegree() > 1
    ]
    return len(holding) == 1 and is_scored[holding[0]] and not nitrogen.GetTotalNumHs()
