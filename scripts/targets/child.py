"""Asks a runtime whether it loads models: `python child.py RUNTIME`, in the runtime's environment.

Each line of input is a model in base64. Each line of output is JSON: first the runtime's version
and registry, then for each model "" if it loads, and else the complaint.
"""

from __future__ import annotations

import base64
import importlib.metadata
import json
import os
import sys
from collections.abc import Callable
from typing import Any

Loader = tuple[str, Callable[[bytes], Any]]
"""A version, and a function that raises if the runtime refuses a model."""


def _session_options() -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return options


def onnxruntime_cpu() -> Loader:
    import onnxruntime

    options, providers = _session_options(), ["CPUExecutionProvider"]
    return onnxruntime.__version__, lambda it: onnxruntime.InferenceSession(it, options, providers)


def onnxruntime_run() -> Loader:
    """A model must also run, on zeros."""
    import numpy as np

    version, load = onnxruntime_cpu()
    dtypes = {"float": "float32", "double": "float64", "string": "str"}

    def run(model: bytes) -> None:
        session, feeds = load(model), {}
        for value in session.get_inputs():
            dtype = value.type.removeprefix("tensor(").removesuffix(")")
            feeds[value.name] = np.zeros(value.shape, dtypes.get(dtype, dtype))
        session.run(None, feeds)

    return version, run


def onnxruntime_registry() -> dict[str, Any]:
    from onnxruntime.capi import onnxruntime_pybind11_state as state

    kernels = [
        {"domain": it.domain, "name": it.op_name}
        | {"versions": it.version_range, "types": it.type_constraints}
        for it in state.get_all_opkernel_def()
        if it.provider == "CPUExecutionProvider"
    ]
    schemas = [
        {"domain": it.domain, "name": it.name, "attributes": list(it.attributes)}
        | {"inputs": it.max_input, "outputs": it.max_output}
        for it in sorted(state.get_all_operator_schema(), key=lambda it: it.since_version)
    ]
    return {"kernels": kernels, "schemas": schemas}


def qnn_htp() -> Loader:
    import onnxruntime
    import onnxruntime_qnn as qnn

    options = _session_options()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    onnxruntime.register_execution_provider_library(qnn.EP_NAME, qnn.get_library_path())
    devices = [it for it in onnxruntime.get_ep_devices() if it.ep_name == qnn.EP_NAME]
    chip = {"backend_path": qnn.get_qnn_htp_path(), "soc_model": "57", "htp_arch": "75"}
    options.add_provider_for_devices(devices, chip)
    kept = []

    def load(model: bytes) -> None:
        # While one session lives, the backend is not set up again, which takes most of the time.
        kept[:] = [onnxruntime.InferenceSession(model, options, enable_fallback=0)]

    return qnn.__version__, load


def _provider_options() -> Any:
    """A session with these fails if its provider does not take the graph as it is."""
    import onnxruntime

    options = _session_options()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return options


def onnxruntime_cuda() -> Loader:
    from onnxruntime import InferenceSession, __version__

    options, providers = _provider_options(), ["CUDAExecutionProvider"]
    return __version__, lambda it: InferenceSession(it, options, providers, enable_fallback=0)


def onnxruntime_webgpu() -> Loader:
    import onnxruntime
    import onnxruntime_ep_webgpu as webgpu

    os.environ["ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"] = "1"
    onnxruntime.register_execution_provider_library("webgpu", webgpu.get_library_path())
    devices = [it for it in onnxruntime.get_ep_devices() if it.ep_name == webgpu.get_ep_name()]
    options, last = _provider_options(), []
    options.add_provider_for_devices(devices[:1], {})

    def load(model: bytes) -> None:
        # The last session is kept, or the device would be set up again for each.
        last[:] = [onnxruntime.InferenceSession(model, options, enable_fallback=0)]

    return importlib.metadata.version("onnxruntime-ep-webgpu"), load


def openvino() -> Loader:
    sys.modules["openvino.tools.ovc"] = None  # The converter would bring its telemetry along.
    from openvino import Core, get_version

    core, settings = Core(), {"INFERENCE_NUM_THREADS": 1}
    version = get_version().partition("-")[0]
    return version, lambda it: core.compile_model(core.read_model(it), "CPU", settings)


def tensorrt_rtx() -> Loader:
    import tensorrt_rtx_bindings as trt

    logger = trt.Logger(trt.Logger.INTERNAL_ERROR)
    builder = trt.Builder(logger)

    def load(model: bytes) -> None:
        network = builder.create_network()
        parser = trt.OnnxParser(network, logger)
        if not parser.parse(model):
            raise ValueError(" ".join(str(parser.get_error(i)) for i in range(parser.num_errors)))

    return trt.__version__, load


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Runtimes print.
    loaders = onnxruntime_cpu, onnxruntime_run, openvino, qnn_htp, tensorrt_rtx
    loaders += onnxruntime_cuda, onnxruntime_webgpu
    version, load = {it.__name__.replace("_", "-"): it for it in loaders}[sys.argv[1]]()
    registry = onnxruntime_registry() if sys.argv[1] == "onnxruntime-cpu" else None
    print(json.dumps([version, registry]), file=answers, flush=True)
    for line in sys.stdin:
        try:
            load(base64.b64decode(line))
            complaint = ""
        except Exception as error:
            complaint = str(error) or type(error).__name__
        print(json.dumps(complaint), file=answers, flush=True)


if __name__ == "__main__":
    main()
