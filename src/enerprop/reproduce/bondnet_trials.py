"""The parts of the BonDNet reproduction that train networks."""

import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from rdkit import Chem

from enerprop.methods.bondnet.cleavages import Cleavage, Skeleton, distinct_bonds
from enerprop.methods.bondnet.features import Reactions, whole_molecule_inputs
from enerprop.methods.bondnet.fitting import EPOCHS, LAYERS, WIDTH, Problem
from enerprop.methods.bondnet.graphs import Arrays, Floats, Ints, spans, starts, to_graphs
from enerprop.methods.bondnet.network import BonDNet, ReactantOnly
from enerprop.methods.bondnet.splits import held_out_species
from enerprop.methods.bondnet.training import Network, Schedule, build, evaluate, fit
from enerprop.methods.networks.export import tensors
from enerprop.reproduce import bondnet_plots as plots
from enerprop.reproduce.comparison import Comparison

log = logging.getLogger(__name__)

_F_LBDC = "[Li]1O[C](O1)OCC(F)CCO[C]1O[Li]O1"  # a fluorinated lithium butylene dicarbonate
_CHNO = (1, 6, 7, 8)
# Molecules at each point of the learning curve, and CPU seconds for each run.
_QUICK, _FULL = ((125, 500, 2000), 20), ((500, 2000, 8000, 32000), 900)
_TEST_MOLECULES = 300


def new_species(energies: dict[Cleavage, float], out_dir: Path) -> list[Comparison]:
    """Train without a tenth of the species and score their reactions; draw the bond similarities too."""
    log.info("training without a tenth of the species; this takes a few minutes")
    problem = Problem(list(energies), list(energies.values()))
    checkpoint = out_dir / "species.checkpoint"
    trial = problem.trial(held_out_species(problem.keys, 0), EPOCHS, 0, checkpoint)
    checkpoint.unlink()

    skeleton = Skeleton.of(Chem.MolFromSmiles(_F_LBDC))
    reactions = Reactions.of([Cleavage(skeleton, 0, (0,))])
    inputs = reactions.inputs(np.arange(1), problem.elements, problem.charges)
    reactant = reactions.species[0].skeleton
    shown = sorted(distinct_bonds(reactant), key=reactant.bond_type)
    fresh = build(BonDNet, inputs, problem.labels, WIDTH, LAYERS, 0)
    trained = _bond_vectors(trial.network, inputs)
    stages = {
        "Input features": inputs["bonds"],
        "Layer 1": trained[0],
        f"Layer {LAYERS}": trained[-1],
        f"Layer {LAYERS}, untrained": _bond_vectors(fresh, inputs)[-1],
    }
    names = [f"{reactant.bond_type(bond)} {'-'.join(map(str, reactant.bonds[bond]))}" for bond in shown]
    figure = plots.similarity(
        {stage: rows[shown] for stage, rows in stages.items()}, names, f"Bonds of {_F_LBDC}"
    )
    figure.savefig(out_dir / "bond_similarity.png")

    errors, is_given = np.abs(trial.errors), trial.domains != "outside"
    return [
        Comparison(f"charged set, split by species{which}", "MAE, eV", float(own.mean()), None, len(own))
        for which, own in (("", errors), (", not withheld", errors[is_given]))
    ]


def learning_curves(
    dft: pd.DataFrame, test: pd.DataFrame, out_dir: Path, full: bool
) -> tuple[list[Comparison], str]:
    """BonDNet against the reactant-only network: the same layers, features, molecules and CPU time."""
    counts, cpu_s = _FULL if full else _QUICK
    train = dft[dft["set"] == "train"].drop_duplicates(["molecule", "fragment1", "fragment2"])
    rows = pd.concat(
        [_chno_sample(test, _TEST_MOLECULES), _chno_sample(train, max(counts))], ignore_index=True
    )
    owners, smiles = pd.factorize(rows["molecule"])
    sizes = np.bincount(owners)
    labels = rows[["bde"]].to_numpy(np.float32)
    skeletons = [Skeleton.of(Chem.MolFromSmiles(text)) for text in smiles]
    bonds = rows["bond_index"].to_numpy()
    graphs = to_graphs(skeleton.to_mol() for skeleton in skeletons)
    reactions = Reactions.of(
        [Cleavage(skeletons[owner], bond, (0, 0)) for owner, bond in zip(owners, bonds.tolist(), strict=True)]
    )

    def by_difference(molecules: Ints) -> Arrays:
        chosen = spans(sizes, molecules)
        return {**reactions.inputs(chosen, _CHNO, (0,)), "labels": labels[chosen]}

    def by_reactant(molecules: Ints) -> Arrays:
        chosen, own = spans(sizes, molecules), graphs.take(molecules)
        broken = np.repeat(starts(own.bond_counts), sizes[molecules]) + bonds[chosen]
        return {**whole_molecule_inputs(own, broken, _CHNO), "labels": labels[chosen]}

    # BonDNet encodes every product too, so its batches hold fewer molecules.
    variants: dict[str, tuple[type[Network], Callable[[Ints], Arrays], int]] = {
        "BonDNet": (BonDNet, by_difference, 8),
        "reactant only": (ReactantOnly, by_reactant, 32),
    }
    errors: dict[str, list[float]] = {name: [] for name in variants}
    comparisons, tested = [], np.arange(_TEST_MOLECULES)
    for count in counts:
        molecules = _TEST_MOLECULES + np.arange(count)
        for name, (kind, make_batch, batch_size) in variants.items():
            log.info("training %s on %d molecules for %d CPU seconds", name, count, cpu_s)
            network = build(
                kind, make_batch(molecules[:2]), labels[spans(sizes, molecules)], WIDTH, LAYERS, 0
            )
            fit(network, molecules, make_batch, Schedule(1, batch_size, cpu_s=cpu_s))
            batch = make_batch(tested)
            errors[name].append(float(np.abs(evaluate(network, batch)[0] - batch["labels"]).mean()))
            comparisons.append(
                Comparison(
                    f"{name}, {count} molecules",
                    "MAE, kcal/mol",
                    errors[name][-1],
                    None,
                    len(batch["labels"]),
                )
            )
    reaction_counts = [int(sizes[_TEST_MOLECULES:][:count].sum()) for count in counts]
    plots.learning_curves(reaction_counts, errors).savefig(out_dir / "learning_curve.png")
    wins = np.less(errors["BonDNet"], errors["reactant only"]).sum()
    return comparisons, (
        f"With {cpu_s} CPU seconds each, difference features win at {wins} of {len(counts)} sizes. The paper "
        "trains to convergence, and has them win at every size: 0.47 against 0.58 kcal/mol on its whole set."
    )


def _chno_sample(table: pd.DataFrame, count: int) -> pd.DataFrame:
    """All the rows of `count` random molecules of C, H, N and O, molecule by molecule."""
    table = table[~table["molecule"].str.contains("[FPSsp]|Cl|Br")]
    chosen = np.random.default_rng(0).permutation(table["molecule"].unique().tolist())[:count]
    return table.set_index("molecule").loc[chosen].reset_index()


def _bond_vectors(network: Network, inputs: Arrays) -> list[Floats]:
    """After each layer."""
    with torch.no_grad():
        return [state.bonds.numpy() for state in network.encoder.states(tensors(inputs))]
