"""Run an exported network without PyTorch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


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
