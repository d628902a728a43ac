"""Gas-phase homolysis of neutral, closed-shell molecules: network, correction, domain and interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from enerprop.methods.bondnet.correction import Correction, Terms
from enerprop.methods.bondnet.environments import KeyTable, Surroundings
from enerprop.methods.bondnet.features import heavy_atom_inputs
from enerprop.methods.bondnet.graphs import Arrays, Floats, Graphs, Ints, spans, to_graphs
from enerprop.methods.bondnet.homolysis import ChosenBonds, splitting_bonds
from enerprop.methods.networks.runtime import Runtime
from enerprop.physics.kamlet_jacobs import J_PER_CAL
from enerprop.records import load_record, save_record

WEIGHTS = Path(__file__).parents[1] / "weights" / "bonds_gas.zip"
ELEMENTS = (1, 6, 7, 8, 9, 15, 16, 17, 35)

# How well a bond is known, best first. Each grade but the last has its own interval.
FAMILIAR, RARE, UNTAUGHT, OUTSIDE = range(4)
DOMAINS = ("inside", "edge", "edge", "outside")
_SOME, _MANY = 3, 30  # examples

_KIND = "gas-phase bond energies"
_FILLER = to_graphs([Chem.MolFromSmiles("CCC")])


@dataclass(frozen=True)
class Graded:
    """How well each bond of `graphs` is known, which can be told without running the network."""

    graphs: Graphs
    grades: Ints
    splitting: Ints  # the bonds that have a row in `around`
    around: Surroundings


@dataclass(frozen=True)
class Scores:
    """A row for each bond of the graphs, in kJ/mol; NaN where it was not scored."""

    dft: Floats  # the network's enthalpy and free energy
    best: Floats  # the same, corrected towards experiment
    half_widths: Floats


@dataclass(frozen=True)
class GasNetwork:
    """The network, and counts of what it was trained on. It works in kcal/mol."""

    runtime: Runtime
    taught: KeyTable

    def __call__(self, chosen: ChosenBonds) -> tuple[Floats, Floats]:
        """Enthalpy and free energy at M06-2X/def2-TZVP, and the last hidden vector."""
        graphs = chosen.graphs
        bonds, rows = np.unique(chosen.bonds, return_inverse=True)
        needed = np.unique(graphs.bond_owners[bonds])

        def inputs(places: Ints) -> Arrays:
            molecules = needed[places]
            block = Graphs.join([graphs.take(molecules), _FILLER])
            own = spans(graphs.bond_counts, molecules)
            low, high = np.searchsorted(bonds, [own[0], own[-1] + 1])
            broken = np.append(np.searchsorted(own, bonds[low:high]), [len(own), len(own) + 1])
            return heavy_atom_inputs(block, broken, ELEMENTS)

        energies, vectors = self.runtime.in_blocks(graphs.atom_counts[needed], inputs)
        return energies[rows], vectors[rows]

    def with_terms(self, chosen: ChosenBonds, around: Surroundings) -> tuple[Floats, Terms]:
        energies, vectors = self(chosen)
        return energies, Terms.of(around, energies[:, 0], vectors, self.taught[around.kinds] >= _SOME)

    def grades(self, chosen: ChosenBonds, around: Surroundings, referenced: KeyTable) -> Ints:
        """`referenced` counts what the correction was fitted to."""
        kinds, neighbours = around.kinds, np.hstack([around.neighbours[:, 0], around.neighbours[:, 1]])
        taught_kinds, taught_neighbours = self.taught[kinds], self.taught[neighbours]
        is_untaught = ((taught_neighbours < _SOME) & (neighbours != 0)).any(axis=1) | (taught_kinds < _SOME)
        is_unknown = ((taught_neighbours + referenced[neighbours] < _SOME) & (neighbours != 0)).any(axis=1)
        is_unknown |= taught_kinds + referenced[kinds] < _SOME
        is_unknown |= has_other_element(chosen)
        is_rare = (taught_kinds < _MANY) | (self.taught[around.shells] < _SOME).any(axis=1)
        is_rare |= _is_in_polynitro(chosen)
        return np.select([is_unknown, is_untaught, is_rare], [OUTSIDE, UNTAUGHT, RARE], FAMILIAR)


@dataclass(frozen=True)
class GasModel:
    network: GasNetwork
    correction: Correction
    referenced: KeyTable
    half_widths_kcal_mol: Floats  # of the 90 % interval, by grade

    def grade(self, mols: Sequence[Chem.Mol]) -> Graded:
        graphs = to_graphs(mols)
        bonds = splitting_bonds(graphs)
        around = Surroundings.of(graphs, bonds)
        grades = np.full(len(graphs.orders), OUTSIDE)
        grades[bonds] = self.network.grades(ChosenBonds(graphs, bonds), around, self.referenced)
        return Graded(graphs, grades, bonds, around)

    def score(self, graded: Graded, wanted: Sequence[bool]) -> Scores:
        """Every bond inside the domain, of the molecules that are `wanted`."""
        graphs, grades = graded.graphs, graded.grades
        is_scored = (grades != OUTSIDE) & np.array(wanted)[graphs.bond_owners]
        dft, shifts = np.full((len(grades), 2), np.nan), np.zeros(len(grades))
        if len(rows := np.flatnonzero(is_scored[graded.splitting])):
            chosen = ChosenBonds(graphs, graded.splitting[rows])
            dft[chosen.bonds], terms = self.network.with_terms(chosen, graded.around.take(rows))
            shifts[chosen.bonds] = self.correction(terms)
        best = (dft + shifts[:, None]) * J_PER_CAL
        dft[grades == UNTAUGHT] = np.nan  # only the corrected value means anything there
        half_widths = np.where(is_scored, np.append(self.half_widths_kcal_mol, np.nan)[grades], np.nan)
        return Scores(dft * J_PER_CAL, best, half_widths * J_PER_CAL)

    def save(self, path: Path) -> None:
        save_record(path, _KIND, self)


@cache
def gas_model() -> GasModel:
    model: GasModel = load_record(WEIGHTS, _KIND, (GasModel, GasNetwork, Runtime, Correction, KeyTable))
    return model


def count_surroundings(around: Surroundings) -> KeyTable:
    return KeyTable.counting(around.kinds, around.shells, around.neighbours)


def has_other_element(chosen: ChosenBonds) -> NDArray[np.bool_]:
    return _in_molecule(chosen, ~np.isin(chosen.graphs.atomic_numbers, ELEMENTS)) > 0


def _is_in_polynitro(chosen: ChosenBonds) -> NDArray[np.bool_]:
    """Bonds to one of several nitro or like groups. Ten heavy atoms leave the training data few of those."""
    is_positive = chosen.graphs.formal_charges > 0
    touches = np.asarray(is_positive[chosen.graphs.ends[chosen.bonds]].any(axis=1))
    return touches & (_in_molecule(chosen, is_positive) > 1)


def _in_molecule(chosen: ChosenBonds, flags: NDArray[np.bool_]) -> Ints:
    """For each bond, how many atoms of its molecule are flagged."""
    graphs = chosen.graphs
    return np.bincount(graphs.atom_owners[flags], minlength=len(graphs))[graphs.bond_owners[chosen.bonds]]


def why_outside(mol: Chem.Mol, label: str) -> str:
    """The reason that a bond of `mol` with this label was graded OUTSIDE."""
    others = sorted({atom.GetSymbol() for atom in mol.GetAtoms() if atom.GetAtomicNum() not in ELEMENTS})
    if others:
        return f"the gas-phase bond data has no {' or '.join(others)}"
    return f"the gas-phase bond data has too few bonds like this {label}"
