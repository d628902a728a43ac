"""Build the gas-phase bond model: train the network on bde2020, then fit its correction and intervals.

About 30 CPU minutes and 1 GB. Run it again to resume.

python -m training.bonds_gas CHECKPOINT
"""

import logging
import sys
from pathlib import Path

import numpy as np
import torch

from enerprop.datasets.dft_bonds import bde2020
from enerprop.datasets.reference_bonds import reference_bonds
from enerprop.methods.bondnet.environments import Surroundings
from enerprop.methods.bondnet.features import heavy_atom_inputs
from enerprop.methods.bondnet.graphs import Arrays, Ints, spans
from enerprop.methods.bondnet.homolysis import ChosenBonds, splitting_bonds
from enerprop.methods.bondnet.network import ReactantOnly
from enerprop.methods.bondnet.training import Network, Schedule, build, fit
from enerprop.methods.networks.export import to_onnx
from enerprop.properties.bonds.calibration import calibrate
from enerprop.properties.bonds.gas import ELEMENTS, WEIGHTS, GasNetwork, count_surroundings

WIDTH, LAYERS = 96, 6
# More epochs fit the small training molecules better, and drugs and trigger bonds worse.
SCHEDULE = Schedule(epochs=40, batch_size=128)
OUTPUT_WEIGHTS = np.array([1.5, 0.5], np.float32)  # enthalpy, free energy


def training_bonds() -> tuple[ChosenBonds, np.ndarray]:
    """The training split's bonds in order, each once, and their enthalpies and free energies."""
    table = bde2020().query("set == 'train'")
    chosen = ChosenBonds.of(table["molecule"].tolist(), table["bond_index"].tolist())
    bonds, rows = np.unique(chosen.bonds, return_index=True)
    return ChosenBonds(chosen.graphs, bonds), table[["bde", "bdfe"]].to_numpy(np.float32)[rows]


def trained_network(chosen: ChosenBonds, labels: np.ndarray, checkpoint: Path) -> Network:
    graphs = chosen.graphs
    label_rows = np.full(len(graphs.orders), -1)
    label_rows[chosen.bonds] = np.arange(len(labels))
    # Rare pairs of elements, such as O-O and N-N, count up to three times.
    pairs = np.sort(graphs.atomic_numbers[graphs.ends[chosen.bonds]], axis=1) @ [100, 1]
    weights = np.clip((10_000 / np.bincount(pairs)[pairs]) ** 0.35, 1, 3).astype(np.float32)

    def make_batch(molecules: Ints) -> Arrays:
        rows = label_rows[spans(graphs.bond_counts, molecules)]
        broken = np.flatnonzero(rows >= 0)
        return {
            **heavy_atom_inputs(graphs.take(molecules), broken, ELEMENTS),
            "labels": labels[rows[broken]],
            "weights": weights[rows[broken], None] * OUTPUT_WEIGHTS,
        }

    molecules = np.arange(len(graphs))
    network = build(ReactantOnly, make_batch(molecules[:8]), labels, WIDTH, LAYERS, SCHEDULE.seed)
    fit(network, molecules, make_batch, SCHEDULE, checkpoint)
    return network


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("enerprop").setLevel(logging.INFO)
    torch.set_num_threads(1)
    chosen, labels = training_bonds()
    network = trained_network(chosen, labels, Path(sys.argv[1]))
    example = chosen.graphs.take(np.arange(50))
    runtime = to_onnx(network, heavy_atom_inputs(example, splitting_bonds(example), ELEMENTS))
    taught = count_surroundings(Surroundings.of(chosen.graphs, chosen.bonds))
    model, _ = calibrate(GasNetwork(runtime, taught), reference_bonds(bde2020()))
    model.save(WEIGHTS)
    print("90 % half-widths in kcal/mol:", model.half_widths_kcal_mol)
