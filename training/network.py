"""The graph network of the bulk properties, in PyTorch, and its fitting."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from enerprop.descriptors.graph import SURROUNDINGS, Array, GraphFeatures
from enerprop.descriptors.surroundings import DISTANT
from enerprop.methods.graph_network import ENDPOINTS, WHOLE_INPUTS, network_inputs
from enerprop.methods.networks.export import tensors, to_onnx
from enerprop.methods.networks.optimiser import Soap, without_denormals
from enerprop.methods.networks.runtime import Runtime
from enerprop.properties.inputs import additive_volume_cm3_g

_WIDTH, _LAYERS = 96, 3
_DROPOUT, _DISTANT_DROPOUT = 0.1, 0.3
_RATE, _WARM_UP_STEPS, _WEIGHT_DECAY = 4e-3, 60, 0.1
_BATCH_ROWS, _EPOCHS = 128, 16
# Of the crystals that have no other label, in each epoch. Density is learned sooner than melting is.
_CRYSTAL_SHARE = 0.35
# By `ENDPOINTS`.
_TYPICAL_ERRORS = torch.tensor([0.025, 0.02, 25, 12])
_LOSS_WEIGHTS = torch.tensor([1, 0.3, 1, 0.3])


class _NeighbourSum(torch.autograd.Function):
    """Bonds run both ways, so the gradient is the same sum. Indexing's own gradient is far slower."""

    @staticmethod
    def forward(context: Any, atoms: Tensor, neighbours: Tensor) -> Tensor:
        context.neighbours = neighbours
        return _neighbour_sum(atoms, neighbours)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _neighbour_sum(gradient, context.neighbours), None


def _neighbour_sum(atoms: Tensor, neighbours: Tensor) -> Tensor:
    padded = torch.cat([atoms, torch.zeros_like(atoms[:1])])
    first, *others = (padded.index_select(0, column) for column in neighbours.unbind(1))
    return sum(others, first)


def _layer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 2 * _WIDTH), nn.SiLU(), nn.Linear(2 * _WIDTH, outputs))


class Network(nn.Module):
    """Message passing, then volumes as a sum over atoms and temperatures from the whole molecule."""

    def __init__(self, whole: Tensor) -> None:
        super().__init__()
        self.centre, self.spread = whole.mean(0), whole.std(0) + 1e-3
        self.embed = nn.Linear(SURROUNDINGS, _WIDTH)
        self.layers = nn.ModuleList(_layer(2 * _WIDTH, _WIDTH) for _ in range(_LAYERS))
        self.context = nn.Linear(_WIDTH + WHOLE_INPUTS, _WIDTH)
        self.last = nn.Linear(_WIDTH, 2 * _WIDTH)
        self.volumes = nn.Linear(2 * _WIDTH, 2)
        self.first_whole = nn.Linear(4 * _WIDTH + WHOLE_INPUTS, 2 * _WIDTH)
        self.second_whole = nn.Linear(2 * _WIDTH, 2 * _WIDTH)
        self.out = nn.Linear(2 * _WIDTH, len(ENDPOINTS))
        self.dropout = nn.Dropout(_DROPOUT)
        for parameter in (*self.volumes.parameters(), *self.out.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        inputs, owners = batch["atoms"], batch["owners"]
        count, mass_g_mol, guess_cm3_g = batch["sizes"].split(1, dim=1)
        whole = ((batch["whole"] - self.centre) / self.spread).clamp(-6, 6)

        def summed(atoms: Tensor) -> Tensor:
            zero = atoms.new_zeros(count.shape[0], atoms.shape[1])
            if self.training:
                return zero.index_add(0, owners, atoms)  # faster, but ONNX Runtime is slow at it
            return zero.scatter_add(0, owners[:, None].expand_as(atoms), atoms)

        if self.training:
            # The distant counts nearly identify a molecule, so the network would learn labels by heart.
            kept = torch.ones(len(count), SURROUNDINGS)
            kept[:, DISTANT] = functional.dropout(kept[:, DISTANT], _DISTANT_DROPOUT)
            inputs = inputs * kept[owners]
        atoms = self.embed(inputs)
        for layer in self.layers:
            if layer is self.layers[-1]:
                context = self.context(torch.cat([summed(atoms) / count, whole], 1)).relu()
                atoms = atoms + context.index_select(0, owners)
            own = functional.layer_norm(atoms, (_WIDTH,))
            atoms = atoms + layer(torch.cat([own, _NeighbourSum.apply(own, batch["neighbours"]) / 2], 1))
        sums = summed(self.last(functional.layer_norm(atoms, (_WIDTH,))).relu())

        hidden = self.dropout(torch.cat([sums / count, sums / count.sqrt() / 3, whole], 1))
        hidden = functional.silu(self.first_whole(hidden))
        hidden = hidden + functional.silu(self.second_whole(hidden))
        packing, heat = self.out(self.dropout(hidden)).split(2, dim=1)
        # The constants put an untrained network near typical values, and its outputs near unit size.
        volume_cm3_g = guess_cm3_g * torch.tensor([1, 1.2]) + 0.3 * self.volumes(sums) / mass_g_mol
        density_g_cm3 = 1 / (volume_cm3_g + 0.02 * packing).clamp(min=0.2)
        temperatures_c = torch.tensor([90.0, 200.0]) + 60 * heat
        return torch.cat([density_g_cm3, temperatures_c], 1), torch.cat([sums, hidden], 1)


@without_denormals()
def fit_network(features: GraphFeatures, labels: Array, epochs: int = _EPOCHS) -> Runtime:
    """`labels` are molecules by `ENDPOINTS`, NaN where unknown."""
    torch.manual_seed(0)
    rng, guess_cm3_g = np.random.default_rng(0), additive_volume_cm3_g(features)
    batches: list[Array] = []
    for _ in range(epochs):
        chosen = np.isfinite(labels[:, 1:]).any(axis=1) | (rng.random(len(labels)) < _CRYSTAL_SHARE)
        order = rng.permutation(np.flatnonzero(chosen))
        batches += np.array_split(order, len(order) // _BATCH_ROWS + 1)

    def inputs(rows: Array) -> Any:
        return network_inputs(features.take(rows), guess_cm3_g[rows])

    network = Network(tensors(inputs(rng.permutation(len(labels))[:5000]))["whole"])
    optimiser, truths = Soap(network.parameters(), _WEIGHT_DECAY), torch.tensor(labels, dtype=torch.float32)
    for step, rows in enumerate(batches, start=1):
        truth = truths[rows]
        errors = (network(tensors(inputs(rows)))[0] - truth.nan_to_num()) / _TYPICAL_ERRORS * truth.isfinite()
        # A smoothed absolute error, which gross errors in the labels pull on no harder than others.
        ((errors**2 + 0.09).sqrt() @ _LOSS_WEIGHTS).mean().backward()
        optimiser.step(_RATE * min(step / _WARM_UP_STEPS, 1, 1.3 * (1 - step / len(batches)) + 0.005), step)
    return to_onnx(network, inputs(batches[0]))
