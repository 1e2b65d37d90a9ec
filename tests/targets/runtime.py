"""onnxruntime in a process of its own, since it crashes on some models."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import numpy as np
import onnx
import onnxruntime


class Runtime:
    def __init__(self):
        self._start()

    def _start(self):
        # A fork would inherit locks that the threads of earlier sessions hold.
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def runs(self, proto):
        """Whether the model loads, and runs on zeros."""
        try:
            return self._pool.submit(_runs, proto.SerializeToString()).result()
        except BrokenProcessPool:
            self.close()
            self._start()
            return False

    def close(self):
        self._pool.shutdown()


def _runs(serialized):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    feeds = {}
    for value in onnx.load_from_string(serialized).graph.input:
        tensor = value.type.tensor_type
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        feeds[value.name] = np.zeros([dim.dim_value for dim in tensor.shape.dim], dtype)
    try:
        onnxruntime.InferenceSession(serialized, options).run(None, feeds)
    except Exception:
        return False
    return True
