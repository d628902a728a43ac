"""Every distinct bond of some molecules, each with its products and energies."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from enerprop.methods.bondnet.cleavages import (
    Cleavage,
    Ends,
    Skeleton,
    alike_bonds,
    bond_type,
    charge_sharings,
)
from enerprop.methods.bondnet.estimator import CleavageModel
from enerprop.methods.bondnet.graphs import Graphs, starts, to_graphs
from enerprop.methods.bondnet.homolysis import bond_labels
from enerprop.molecules.groups import find_groups
from enerprop.properties.bonds import gas
from enerprop.properties.bonds.fragments import charged_products, radicals
from enerprop.properties.bonds.subjects import Subject
from enerprop.properties.bonds.units import EV
from enerprop.properties.bonds.weakest import unscored_rivals, weakest_of

SOLUTION_WEIGHTS = gas.WEIGHTS.with_name("bonds_solution.zip")
_SHIPPED = ("solution", "the data on ions, radicals and ring openings", EV.kj_mol)


class Bond(NamedTuple):
    """A set of bonds that symmetry makes alike."""

    position: int  # of one of them, among the bonds that RDKit's AddHs gives
    ends: Ends  # of that one, in the subject's `mol`; an atom past its last is a hydrogen
    numbers: Ends  # of the first in the user's numbering, facing like `ends`
    repeats: int
    bond_type: str
    label: str


class Row(NamedTuple):
    """Energies are in kJ/mol, or for a user's model in the unit that it was trained in, as `free_energy`."""

    bond: Bond
    phase: str
    fragments: tuple[str, str]  # in the order of the bond's ends
    charges: tuple[int, ...]
    domain: str
    withheld: str
    enthalpy: float = math.nan
    free_energy: float = math.nan
    half_width: float = math.nan
    dft_enthalpy: float = math.nan
    dft_free_energy: float = math.nan
    is_weakest: bool = False

    @property
    def energy(self) -> float:
        """What the row is ranked and drawn by."""
        return self.enthalpy if self.phase == "gas" else self.free_energy


@dataclass(frozen=True)
class Listing:
    subject: Subject
    rows: list[Row]
    caveat: str = ""  # goes with every row
    refusal: str = ""  # why some or all of the rows that were asked for are missing


@cache
def solution_model() -> CleavageModel:
    return CleavageModel.load(SOLUTION_WEIGHTS)


def list_bonds(subjects: Sequence[Subject], ring_bonds: bool, model: CleavageModel | None) -> list[Listing]:
    """Gas-phase rows, then those in solution, each from the weakest up. A user's `model` replaces both."""
    for_gas = [i for i, subject in enumerate(subjects) if subject.in_gas and not (subject.refusal or model)]
    in_gas = dict(zip(for_gas, _gas_listings([subjects[i] for i in for_gas]), strict=True))
    listings = [in_gas.get(i, Listing(each, [], refusal=each.refusal)) for i, each in enumerate(subjects)]
    return [_with_cleavages(listing, ring_bonds, model) for listing in listings]


def _gas_listings(subjects: Sequence[Subject]) -> Iterator[Listing]:
    if not subjects:
        return
    mols = [subject.mol for subject in subjects]
    graded = gas.gas_model().grade(mols)
    scores = gas.gas_model().score(graded, [True] * len(mols))
    table = _BondTable(graded.graphs)
    values = np.column_stack([scores.best, scores.half_widths, scores.dft]).tolist()
    grades = graded.grades.tolist()
    firsts = starts(graded.graphs.bond_counts)
    own_bonds = np.split(graded.splitting, np.searchsorted(graded.splitting, firsts[1:]))
    reasons = list(unscored_rivals(mols, graded, list(map(find_groups, mols))))
    weakest_bonds = weakest_of(mols, graded, scores, reasons)
    for subject, first, own, weakest in zip(subjects, firsts.tolist(), own_bonds, weakest_bonds, strict=True):
        has_stereo = any(mark in subject.smiles for mark in "@/\\")
        rows = []
        for index, bond in table.distinct(subject, subject.mol, own.tolist(), first):
            grade = grades[index]
            withheld = gas.why_outside(subject.mol, bond.label) if grade == gas.OUTSIDE else ""
            fragments = radicals(subject.mol, *bond.ends, has_stereo)
            rows.append(Row(bond, "gas", fragments, (0, 0), gas.DOMAINS[grade], withheld, *values[index]))
        rows = _weakest_first(rows)
        if weakest.withheld:
            yield Listing(subject, rows, f"the weakest bond is not known: {weakest.withheld}")
        else:
            yield Listing(subject, [rows[0]._replace(is_weakest=True), *rows[1:]])


def _with_cleavages(listing: Listing, ring_bonds: bool, own: CleavageModel | None) -> Listing:
    subject = listing.subject
    chain_bonds = subject.in_solution or own is not None
    if listing.refusal or not (chain_bonds or (ring_bonds and subject.mol.GetRingInfo().NumRings())):
        return listing
    model = own or solution_model()
    phase, data, scale = ("", "the model's training data", 1.0) if own else _SHIPPED
    skeleton = Skeleton.of(subject.mol)
    if refusal := model.refusal(skeleton, subject.charge):
        return replace(listing, refusal=f"{data} {refusal}")
    mol = skeleton.to_mol()
    graphs = to_graphs([mol])
    wanted = np.flatnonzero(np.where(graphs.in_ring, ring_bonds, chain_bonds)).tolist()

    found: dict[object, tuple[Bond, Cleavage]] = {}
    for index, bond in _BondTable(graphs).distinct(subject, mol, wanted, 0):
        for charges in charge_sharings(
            subject.charge, 1 if graphs.in_ring[index] else 2, model.scope.charges
        ):
            cleavage = Cleavage(skeleton, index, charges)
            # A bond between two equal halves has half as many ways of sharing.
            found.setdefault((index, frozenset(cleavage.species())), (bond, cleavage))
    estimates = model.predict([cleavage for _, cleavage in found.values()]) if found else []
    rows = [
        Row(
            bond,
            phase,
            charged_products(subject.mol, *bond.ends, cleavage.charges),
            cleavage.charges,
            estimate.domain,
            estimate.reason and f"{data} {estimate.reason}",
            free_energy=estimate.value * scale,
            half_width=estimate.half_width * scale,
            dft_free_energy=estimate.value * scale,
        )
        for (bond, cleavage), estimate in zip(found.values(), estimates, strict=True)
    ]
    return replace(listing, rows=listing.rows + _weakest_first(rows))


class _BondTable:
    """What the rows need of each bond, as lists, which are quicker than arrays to read one by one."""

    def __init__(self, graphs: Graphs) -> None:
        self.ends = graphs.local_ends.tolist()
        self.elements = graphs.atomic_numbers[graphs.ends].tolist()
        self.copies = graphs.copies[graphs.ends[:, 1]].tolist()
        self.before = [0, *accumulate(self.copies)]
        self.labels = bond_labels(graphs, np.arange(len(self.ends)))

    def distinct(
        self, subject: Subject, mol: Chem.Mol, bonds: list[int], first: int
    ) -> Iterator[tuple[int, Bond]]:
        """`bonds` are positions in the table, and `first` is that of the first bond of `mol`."""
        for alike in alike_bonds(mol, {index - first: self.ends[index] for index in bonds}):
            local, ends = next(iter(alike.items()))
            numbers = min((subject.numbers(*pair) for pair in alike.values()), key=sorted)
            index = first + local
            repeats = len(alike) * self.copies[index]
            yield (
                index,
                Bond(
                    self.before[index] - self.before[first],
                    ends,
                    numbers,
                    repeats,
                    bond_type(*self.elements[index]),
                    self.labels[index],
                ),
            )


def _weakest_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: math.inf if row.withheld else row.energy)
