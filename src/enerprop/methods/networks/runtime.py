"""Run an exported network without PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ATOMS_AT_ONCE = 600  # keeps the layers' arrays in the processor's cache


class Runtime:
    # The session has a slot, so that it stays out of `vars` and with that out of model files.
    __slots__ = ("__dict__", "_session")

    def __init__(self, onnx: NDArray[np.uint8]) -> None:
        self.onnx = onnx

    def __call__(self, inputs: dict[str, NDArray[Any]]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The outputs, and the vector that the network forms for each."""
        if not hasattr(self, "_session"):
            import onnxruntime

            options = onnxruntime.SessionOptions()
            # Callers spread work over processes. One thread also fixes the order of each sum.
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            options.log_severity_level = 3
            self._session = onnxruntime.InferenceSession(
                self.onnx.tobytes(), options, ["CPUExecutionProvider"]
            )
        outputs, vectors = self._session.run(None, inputs)
        return outputs, vectors

    def in_blocks(
        self, atom_counts: NDArray[Any], inputs: Callable[[NDArray[np.intp]], dict[str, NDArray[Any]]]
    ) -> list[NDArray[Any]]:
        """The outputs and vectors of many molecules. `inputs` is given the positions of a few at a time.

        It must add two rows of filler, which are dropped here. Then no matrix has under two rows, for which
        the library has kernels that round differently, and a result never depends on the rest of the batch.
        """
        blocks = atom_counts.cumsum() // _ATOMS_AT_ONCE
        parts = np.split(np.arange(len(atom_counts)), np.flatnonzero(np.diff(blocks)) + 1)
        results = [[found[:-2] for found in self(inputs(rows))] for rows in parts]
        return [np.concatenate(each) for each in zip(*results, strict=True)]
