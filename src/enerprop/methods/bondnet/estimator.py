"""A trained BonDNet with its domain and intervals. The shipped solution model and a user's are both this."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from enerprop.methods.bondnet.cleavages import Cleavage, Skeleton
from enerprop.methods.bondnet.environments import Keys, KeyTable, atom_types, combine, with_neighbours
from enerprop.methods.bondnet.features import Reactions
from enerprop.methods.bondnet.graphs import RING_SIZES, Floats, Ints, starts
from enerprop.methods.networks.runtime import Runtime
from enerprop.records import load_record, save_record

_KIND = "bondnet"
_IDENTITY_ROUNDS = 6  # of widening each atom's key; enough to tell apart the species of any real table
_REACTIONS_AT_ONCE = 256


class Estimate(NamedTuple):
    value: float  # NaN when outside
    half_width: float
    domain: str
    reason: str


@dataclass(frozen=True)
class ReactionKeys:
    """Hashes that say what some reactions involve, without holding their structures."""

    reactions: Reactions
    shells: Keys  # one an atom
    species: Keys
    sharings: Keys  # one a reaction: the bond's elements, with the charge that leaves on each side

    @staticmethod
    def of(cleavages: Sequence[Cleavage]) -> "ReactionKeys":
        reactions = Reactions.of(cleavages)
        graphs = reactions.graphs
        wide = shells = with_neighbours(graphs, atom_types(graphs, RING_SIZES))
        for _ in range(_IDENTITY_ROUNDS):
            wide = with_neighbours(graphs, wide)
        species = combine(np.add.reduceat(wide, starts(graphs.atom_counts)), reactions.charges)
        elements = np.array(
            [[c.reactant.atomic_numbers[a] for a in c.reactant.bonds[c.bond]] for c in cleavages]
        )
        charges = np.array([(c.charges[0], c.charges[-1]) for c in cleavages])
        sharings = combine(elements, charges, reactions.members[:, 2:] >= 0).sum(axis=1)
        return ReactionKeys(reactions, shells, species, sharings)

    def counts(self, rows: Ints) -> KeyTable:
        members = self.reactions.members[rows]
        used = np.unique(members[members >= 0])
        shells = self.shells[np.isin(self.reactions.graphs.atom_owners, used)]
        return KeyTable.counting(shells, self.species[used], self.sharings[rows])

    def domains(self, seen: KeyTable) -> NDArray[np.str_]:
        """Inside if every species was trained on; at the edge if every atom's surroundings were."""
        is_strange = np.logical_or.reduceat(seen[self.shells] == 0, starts(self.reactions.graphs.atom_counts))
        is_outside = self.reactions.any_member(is_strange) | (seen[self.sharings] == 0)
        is_new = self.reactions.any_member(seen[self.species] == 0)
        return np.select([is_outside, is_new], ["outside", "edge"], "inside")


@dataclass(frozen=True)
class Scope:
    """What a model was trained on."""

    target: str
    elements: Sequence[int]
    charges: Sequence[int]
    most_atoms: int
    half_widths: dict[str, float]  # of the 90 % interval, for "inside" and "edge"


@dataclass(frozen=True)
class CleavageModel:
    scope: Scope
    runtime: Runtime
    seen: KeyTable

    def refusal(self, reactant: Skeleton, charge: int) -> str:
        """Why no bond of this species can be scored, or ""."""
        if others := sorted(set(reactant.atomic_numbers).difference(self.scope.elements)):
            return f"has no {' or '.join(map(Chem.GetPeriodicTable().GetElementSymbol, others))}"
        if charge not in self.scope.charges:
            return f"has no species of charge {charge:+d}"
        if len(reactant.atomic_numbers) > self.scope.most_atoms:
            return f"has no species of more than {self.scope.most_atoms} atoms, hydrogens included"
        return ""

    def run(self, reactions: Reactions) -> tuple[Floats, Floats]:
        """The network's energy for each reaction, whatever its domain, and the vector that stands for it."""
        rows = np.arange(len(reactions.members))
        results = [
            self.runtime(
                reactions.inputs(
                    rows[start : start + _REACTIONS_AT_ONCE], self.scope.elements, self.scope.charges
                )
            )
            for start in rows[::_REACTIONS_AT_ONCE]
        ]
        energies, vectors = map(np.concatenate, zip(*results, strict=True))
        return energies[:, 0], vectors

    def predict(self, cleavages: Sequence[Cleavage]) -> list[Estimate]:
        """For reactants that pass `refusal`."""
        keys = ReactionKeys.of(cleavages)
        return [
            Estimate(np.nan, np.nan, domain, "has nothing like this cleavage")
            if domain == "outside"
            else Estimate(value, self.scope.half_widths[domain], domain, "")
            for value, domain in zip(
                self.run(keys.reactions)[0].tolist(), keys.domains(self.seen).tolist(), strict=True
            )
        ]

    def save(self, path: Path) -> None:
        save_record(path, _KIND, self)

    @staticmethod
    def load(path: Path) -> "CleavageModel":
        model: CleavageModel = load_record(path, _KIND, (CleavageModel, Scope, Runtime, KeyTable))
        return model
