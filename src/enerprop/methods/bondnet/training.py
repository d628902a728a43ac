"""The training loop that both networks share."""

import itertools
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from enerprop.errors import InputError
from enerprop.methods.bondnet.graphs import Arrays, Floats, Ints
from enerprop.methods.bondnet.network import Batch, BonDNet, ReactantOnly
from enerprop.methods.networks.export import tensors
from enerprop.methods.networks.optimiser import Soap, without_denormals
from enerprop.storage import load_model_file, save_model_file

logger = logging.getLogger(__name__)

Network = BonDNet | ReactantOnly

_WARM_UP_STEPS = 50
_FREEZE_NORMS_AT = 0.85  # of the run; the noise of batch statistics would otherwise limit the precision
_CHECKPOINT = "bondnet checkpoint"


@dataclass(frozen=True)
class Schedule:
    """The rate falls in a straight line to zero, over `epochs` or, where it is set, over `cpu_s`."""

    epochs: int
    batch_size: int
    rate: float = 0.005
    seed: int = 0
    cpu_s: float | None = None


def build(kind: type[Network], inputs: Arrays, labels: Floats, width: int, layers: int, seed: int) -> Network:
    """A fresh network that reads batches like `inputs`, scaled to the labels' mean and spread."""
    torch.manual_seed(seed)
    counts = [inputs[name].shape[1] for name in ("atoms", "bonds", "molecules") if name in inputs]
    network = kind(counts, width, layers, labels.shape[1])
    network.head.offset[:] = torch.tensor(labels.mean(axis=0))
    network.head.scale[:] = torch.tensor(labels.std(axis=0))
    return network.eval()


def evaluate(network: Network, inputs: Arrays) -> tuple[Floats, Floats]:
    with torch.no_grad():
        energies, vectors = network(tensors(inputs))
    return energies.numpy(), vectors.numpy()


@without_denormals()
def fit(
    network: Network,
    items: Ints,
    make_batch: Callable[[Ints], Arrays],
    schedule: Schedule,
    checkpoint: Path | None = None,
) -> None:
    """Train in place. Batches are made as they are needed, so memory holds only the graphs.

    `make_batch` turns some of `items` into the network's inputs, with `labels` and optionally `weights`.
    The loss is the absolute error, rounded off near zero; the paper's squared error would let the few wrong
    labels in computed data pull hard. A checkpoint is written after each epoch, and resumed from.
    """
    optimiser = Soap(network.parameters())
    # The number of epochs may change between sittings; the data and the network may not.
    run = {"items": len(items), "batch_size": schedule.batch_size, "seed": schedule.seed}
    run["weights"] = sum(parameter.numel() for parameter in network.parameters())
    first = _resume(checkpoint, network, optimiser, run) if checkpoint and checkpoint.exists() else 0
    batches = max(1, len(items) // schedule.batch_size)
    start_s = time.process_time()
    for epoch in itertools.count(first):
        order = np.random.default_rng([schedule.seed, epoch]).permutation(items)
        errors = []
        for step, chosen in enumerate(np.array_split(order, batches), start=epoch * batches):
            done = step / (batches * schedule.epochs)
            if schedule.cpu_s:
                done = (time.process_time() - start_s) / schedule.cpu_s
            if done >= 1:
                network.eval()
                return
            network.train(done < _FREEZE_NORMS_AT)
            errors.append(_backpropagate(network, tensors(make_batch(chosen))))
            optimiser.step(schedule.rate * min((step + 1) / _WARM_UP_STEPS, 1 - done), step + 1)
        if not schedule.cpu_s:
            logger.info("epoch %d of %d: training MAE %.3g", epoch + 1, schedule.epochs, np.mean(errors))
        if checkpoint:
            state = {name: tensor.numpy() for name, tensor in _state(network, optimiser).items()}
            save_model_file(checkpoint, _CHECKPOINT, {"epochs_done": epoch + 1, "run": run}, state)


def _backpropagate(network: Network, batch: Batch) -> float:
    errors = network(batch)[0] - batch["labels"]
    scaled = errors / network.head.scale
    losses = torch.nn.functional.smooth_l1_loss(scaled, torch.zeros_like(scaled), beta=0.02, reduction="none")
    torch.autograd.backward((losses * batch.get("weights", 1.0)).mean())
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
    return float(errors.detach()[:, 0].abs().mean())


def _state(network: Network, optimiser: Soap) -> Batch:
    moments = {
        f"optimiser.{group}.{name}": tensor
        for group, state in enumerate(optimiser.states)
        for name, tensor in state.items()
    }
    return network.state_dict() | moments


def _resume(checkpoint: Path, network: Network, optimiser: Soap, run: dict[str, int]) -> int:
    meta, arrays = load_model_file(checkpoint, _CHECKPOINT)
    if meta["run"] != run:
        raise InputError(f"{checkpoint} is from a run with other data or settings; delete it to start afresh")
    for name, tensor in _state(network, optimiser).items():
        tensor.copy_(torch.from_numpy(arrays[name]))
    logger.info("resuming after epoch %d", meta["epochs_done"])
    return int(meta["epochs_done"])
