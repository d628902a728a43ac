"""SOAP (Vyas et al., arXiv:2409.11321): Adam in the eigenbasis of each weight matrix's gradients.

BonDNet was trained with Adam for up to 1,000 epochs. SOAP needs far fewer, which lets a CPU do the job.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

_MOMENTUM, _MEMORY = 0.95, 0.99
_REFRESH_STEPS = 40
_LARGEST_STEP = 2.0  # times the rate


@contextmanager
def without_denormals() -> Iterator[None]:
    """The optimiser's moments decay into numbers that processors are slow at."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


class Soap:
    """Tensors of one shape are stacked and updated together. Vectors get plain Adam."""

    def __init__(self, parameters: Iterable[Tensor], weight_decay: float = 0.01) -> None:
        self.weight_decay = weight_decay
        by_shape = defaultdict(list)
        for parameter in parameters:
            by_shape[parameter.shape].append(parameter)
        self.groups = list(by_shape.values())
        self.states = [_initial_state(group) for group in self.groups]

    @torch.no_grad()
    def step(self, rate: float, number: int) -> None:
        """Apply and clear the gradients. `number` counts steps from 1."""
        rate *= (1 - _MEMORY**number) ** 0.5 / (1 - _MOMENTUM**number)
        for group, state in zip(self.groups, self.states, strict=True):
            gradient = torch.stack([torch.zeros_like(p) if p.grad is None else p.grad for p in group])
            if "left" in state:
                state["rows"].baddbmm_(gradient, gradient.mT, beta=_MEMORY, alpha=1 - _MEMORY)
                state["columns"].baddbmm_(gradient.mT, gradient, beta=_MEMORY, alpha=1 - _MEMORY)
                if number % _REFRESH_STEPS == 1 or number < 10:
                    _refresh_bases(state)
                gradient = state["left"].mT @ gradient @ state["right"]
            state["mean"].lerp_(gradient, 1 - _MOMENTUM)
            state["square"].mul_(_MEMORY).addcmul_(gradient, gradient, value=1 - _MEMORY)
            # A new basis can turn the mean into a direction where the squares are still zero.
            update = (state["mean"] / state["square"].sqrt().add_(1e-8)).clamp_(-_LARGEST_STEP, _LARGEST_STEP)
            if "left" in state:
                update = (state["left"] @ update @ state["right"].mT).add_(
                    torch.stack(group), alpha=self.weight_decay
                )
            for parameter, change in zip(group, update, strict=True):
                parameter.sub_(change, alpha=rate)
                parameter.grad = None


def _initial_state(group: list[Tensor]) -> dict[str, Tensor]:
    shape = group[0].shape
    state = {name: torch.zeros(len(group), *shape) for name in ("mean", "square")}
    if len(shape) == 2:
        for spread, basis, size in zip(("rows", "columns"), ("left", "right"), shape, strict=True):
            state[spread] = torch.zeros(len(group), size, size)
            state[basis] = torch.eye(size).repeat(len(group), 1, 1)
    return state


def _refresh_bases(state: dict[str, Tensor]) -> None:
    """One step of power iteration on each basis, carrying the moments over to the new one."""
    mean = state["left"] @ state["mean"] @ state["right"].mT
    for axis, (spread, basis) in enumerate((("rows", "left"), ("columns", "right")), start=1):
        turned = state[spread] @ state[basis]
        order = (state[basis] * turned).sum(dim=1).argsort(dim=1, descending=True)
        state["square"] = state["square"].take_along_dim(order.unsqueeze(3 - axis), dim=axis)
        state[basis] = torch.linalg.qr(turned.take_along_dim(order[:, None], dim=2)).Q.contiguous()
    state["mean"] = state["left"].mT @ mean @ state["right"]
