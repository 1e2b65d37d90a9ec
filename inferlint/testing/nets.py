"""A sample as a net of one operator, in either format."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from inferlint.api import analyze
from inferlint.readers.caffe2.convert import DOMAIN as CAFFE2
from inferlint.readers.caffe2.convert import read_model
from inferlint.readers.caffe2.schema import net_class
from inferlint.readers.specs import read_spec
from inferlint.report import Report
from inferlint.request import Request
from inferlint.signatures import history
from inferlint.testing.samples import Fed, OpInfo, Runtime, Sample

MODES = ("concrete sizes", "shared symbols", "distinct symbols")
Shapes = Mapping[str, list[int | str]]


class Net:
    """Its inputs are `x0`, `x1` and so on, and its outputs `y0`, `y1` and so on."""

    def __init__(self, info: OpInfo, sample: Sample) -> None:
        self.info, self.sample = info, sample
        self.inputs = ["" if given is None else f"x{i}" for i, given in enumerate(sample.inputs)]
        self.outputs = [
            f"x{sample.in_place[index]}" if index in sample.in_place else f"y{index}"
            for index in range(sample.outputs)
        ]
        named = [pair for pair in zip(self.inputs, sample.inputs, strict=True) if pair[0]]
        self.fed = {name: given.array for name, given in named if isinstance(given, Fed)}
        self.constants = {name: given for name, given in named if name not in self.fed}

    @staticmethod
    def of(info: OpInfo, sample: Sample) -> Net:
        return (_Caffe2Net if info.domain == CAFFE2 else _OnnxNet)(info, sample)

    @property
    def runtime(self) -> Runtime | None:
        return self.info.runtime

    def run(self, runtime: Runtime) -> list[Any]:
        raise NotImplementedError

    def infer(self, mode: str = MODES[0]) -> tuple[Report, dict[str, int]]:
        """The report, and the size that each symbol in it stands for."""
        shapes = {name: list(array.shape) for name, array in self.fed.items()}
        sizes = {}
        for name, array in self.fed.items():
            for axis, size in enumerate(array.shape):
                if mode == "distinct symbols" or (mode == "shared symbols" and size > 1):
                    symbol = f"s{size}" if mode == "shared symbols" else f"{name}_{axis}"
                    shapes[name][axis], sizes[symbol] = symbol, size
        return self._analyze(shapes), sizes

    def _analyze(self, shapes: Shapes) -> Report:
        raise NotImplementedError


class _OnnxNet(Net):
    @property
    def runtime(self) -> Runtime | None:
        known = history(self.info.domain, self.info.op_type) and self.sample.gives is None
        return self.info.runtime or (_onnxruntime if known else None)

    def run(self, runtime: Runtime) -> list[Any]:
        shapes = {name: list(array.shape) for name, array in self.fed.items()}
        return list(runtime(self._model(shapes), dict(self.fed)))

    def _analyze(self, shapes: Shapes) -> Report:
        return analyze(self._model(shapes))

    def _model(self, shapes: Shapes) -> onnx.ModelProto:
        op_type, domain = self.info.op_type, self.info.domain
        node = helper.make_node(
            op_type, self.inputs, self.outputs, domain=domain, **self.sample.attributes
        )
        graph = onnx.GraphProto(name="sample", node=[node])
        for name, array in self.fed.items():
            number = helper.np_dtype_to_tensor_dtype(array.dtype)
            graph.input.append(helper.make_tensor_value_info(name, number, shapes[name]))
        graph.initializer.extend(numpy_helper.from_array(a, n) for n, a in self.constants.items())
        graph.output.extend(onnx.ValueInfoProto(name=name) for name in self.outputs)
        # onnxruntime has few kernels for standard operators before opset 7.
        latest = max([1 if domain else 7, *(version.since for version in history(domain, op_type))])
        opsets = {"": 21, domain: self.sample.opset or self.info.opset or latest}
        imports = [helper.make_opsetid(*opset) for opset in opsets.items()]
        return helper.make_model(graph, opset_imports=imports, ir_version=10)


def _onnxruntime(model: onnx.ModelProto, feeds: dict[str, Any]) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    except Exception as error:
        lacking = ("NOT_IMPLEMENTED", "official support", "not a registered")
        if not any(sign in str(error) for sign in lacking):
            raise
        from onnx.reference import ReferenceEvaluator

        return ReferenceEvaluator(model).run(None, feeds)
    return session.run(None, feeds)


class _Caffe2Net(Net):
    """A net has no constants, so the rule gets those as inputs whose elements are known."""

    def run(self, runtime: Runtime) -> list[Any]:
        return list(runtime(self._net(), self.fed | self.constants))

    def _analyze(self, shapes: Shapes) -> Report:
        inputs = {
            name: f"{read_spec(array).dtype}[{','.join(map(str, shapes[name]))}]"
            for name, array in self.fed.items()
        }
        request = Request(read_model(self._net(), None, {}, ()), inputs | self.constants)
        return Report(request, *request.check())

    def _net(self) -> Any:
        inputs, outputs = (
            [name.encode() for name in names] for names in (self.inputs, self.outputs)
        )
        net = net_class()(name=b"sample", external_input=inputs, external_output=outputs)
        op = net.op.add(type=self.info.op_type.encode(), input=inputs, output=outputs)
        for name, value in self.sample.attributes.items():
            if name == "engine":
                op.engine = value.encode()
            else:
                _set_argument(op.arg.add(name=name.encode()), value)
        return net


def _set_argument(argument: Any, value: Any) -> None:
    if hasattr(value, "SerializeToString"):
        argument.n.ParseFromString(value.SerializeToString())
        return
    items = [value] if isinstance(value, bytes) else np.ravel(value).tolist()
    if any(isinstance(item, str | bytes) for item in items):
        one, many = "s", "strings"
        items = [item.encode() if isinstance(item, str) else item for item in items]
    elif any(isinstance(item, float) for item in items):
        one, many = "f", "floats"
    else:
        one, many, items = "i", "ints", list(map(int, items))
    if np.ndim(value):
        getattr(argument, many).extend(items)
    else:
        setattr(argument, one, items[0])
