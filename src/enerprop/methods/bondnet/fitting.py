"""Train a `CleavageModel`, and measure it on reactions and on species that it has not seen."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from enerprop.errors import InputError
from enerprop.methods.bondnet.cleavages import Cleavage
from enerprop.methods.bondnet.estimator import CleavageModel, ReactionKeys, Scope
from enerprop.methods.bondnet.graphs import Arrays, Floats, Ints
from enerprop.methods.bondnet.network import BonDNet
from enerprop.methods.bondnet.splits import held_out_reactions, held_out_species
from enerprop.methods.bondnet.training import Network, Schedule, build, evaluate, fit
from enerprop.methods.networks.export import to_onnx
from enerprop.validation.intervals import conformal_quantile

logger = logging.getLogger(__name__)

WIDTH, LAYERS = 48, 3
EPOCHS = 60
_BATCH_SIZE = 128
_FEWEST_TO_TRAIN, _FEWEST_TO_TEST = 50, 10


@dataclass(frozen=True)
class Trial:
    """A network, and how it did on the rows that were kept from it."""

    network: Network
    rows: Ints
    errors: Floats
    domains: NDArray[np.str_]

    def half_width(self, domain: str) -> float:
        """What covers nine in ten of the errors in a domain, or of them all if it has too few."""
        errors = self.errors[self.domains == domain]
        errors = errors if len(errors) >= _FEWEST_TO_TEST else self.errors
        return conformal_quantile(np.abs(errors).astype(np.float64))


class Problem:
    """Reactions with their energies."""

    def __init__(self, cleavages: Sequence[Cleavage], energies: Sequence[float]) -> None:
        self.keys = ReactionKeys.of(cleavages)
        self.labels = np.array(energies, np.float32)[:, None]
        self.elements = np.unique(self.keys.reactions.graphs.atomic_numbers).tolist()
        self.charges = np.unique(self.keys.reactions.charges).tolist()

    def batch(self, rows: Ints) -> Arrays:
        return {**self.keys.reactions.inputs(rows, self.elements, self.charges), "labels": self.labels[rows]}

    def trial(self, held: NDArray[np.bool_], epochs: int, seed: int, checkpoint: Path | None = None) -> Trial:
        training, test = np.flatnonzero(~held), np.flatnonzero(held)
        if len(training) < _FEWEST_TO_TRAIN or len(test) < _FEWEST_TO_TEST:
            raise InputError(
                f"{len(held)} reactions are too few: holding out a tenth must leave {_FEWEST_TO_TRAIN} to "
                f"train on and {_FEWEST_TO_TEST} to test, not {len(training)} and {len(test)}"
            )
        if not self.labels[training].std():
            raise InputError("every reaction has the same energy")
        network = build(BonDNet, self.batch(training[:2]), self.labels[training], WIDTH, LAYERS, seed)
        batch_size = min(_BATCH_SIZE, len(training) // 8)
        fit(network, training, self.batch, Schedule(epochs, batch_size, seed=seed), checkpoint)
        blocks = np.array_split(test, len(test) // _BATCH_SIZE + 1)
        predicted = np.concatenate([evaluate(network, self.batch(rows))[0] for rows in blocks])
        domains = self.keys.domains(self.keys.counts(training))
        return Trial(network, test, (predicted - self.labels[test])[:, 0], domains[test])


def fit_model(
    problem: Problem, target: str, epochs: int, seed: int, checkpoints: Path | None = None
) -> tuple[CleavageModel, dict[str, Trial]]:
    """Train twice. The network that is kept has seen nine reactions in ten, and so nearly every species.

    Its errors say nothing of new molecules, so a second network, blind to a tenth of the species, sets the
    interval for those. `checkpoints` is a folder.
    """
    splits = {
        "reaction": held_out_reactions(problem.keys, seed),
        "species": held_out_species(problem.keys, seed),
    }
    trials = {}
    for name, held in splits.items():
        logger.info("training with a tenth held out by %s", name)
        trials[name] = problem.trial(held, epochs, seed, checkpoints / name if checkpoints else None)
    inside = trials["reaction"].half_width("inside")
    half_widths = {"inside": inside, "edge": max(inside, trials["species"].half_width("edge"))}
    most_atoms = int(problem.keys.reactions.graphs.atom_counts.max())
    training = np.flatnonzero(~splits["reaction"])
    model = CleavageModel(
        Scope(target, problem.elements, problem.charges, most_atoms, half_widths),
        to_onnx(trials["reaction"].network, problem.batch(training[:_FEWEST_TO_TRAIN])),
        problem.keys.counts(training),
    )
    return model, trials
