"""Arrays into PyTorch, and networks out of it as ONNX."""

import logging
import warnings
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from enerprop.methods.networks.runtime import Runtime


def tensors(arrays: dict[str, NDArray[Any]]) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(np.ascontiguousarray(array)) for name, array in arrays.items()}


def to_onnx(network: torch.nn.Module, example: dict[str, NDArray[Any]]) -> Runtime:
    """An ONNX model that takes batches like `example`, of any length."""
    batch = tensors({name: array for name, array in example.items() if name not in ("labels", "weights")})
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # or it lists the vision operators that it lacks
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            (batch, {}),
            input_names=list(batch),
            output_names=["outputs", "vectors"],
            dynamic_shapes=({name: {0: torch.export.Dim.DYNAMIC} for name in batch},),
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter's notes on each node hold stack traces, with the paths of the computer that trained it.
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output]
    for part in (*parts, *graph.initializer, *graph.value_info):
        part.ClearField("metadata_props")
    return Runtime(np.frombuffer(model.SerializeToString(), np.uint8))
