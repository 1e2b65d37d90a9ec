"""Small whole graphs against onnxruntime, for what one call of an operator cannot show."""

from typing import NamedTuple

import onnx
import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as ort

from inferlint import analyze
from tests import runtime

SIZES = ({"n": 5, "m": 3}, {"n": 2, "m": 7}, {"n": 4, "m": 4})


class Net(NamedTuple):
    """Nodes in ONNX's text syntax, which read `x` and the int64 constants declared in `model`.

    Every tensor must be inferred from `n` and `m` alone, unless `fresh` names it. With `error`,
    onnxruntime must refuse the net, and the one error must have that text.
    """

    nodes: str
    inputs: str = "float[n,m] x"
    fresh: str = ""
    error: str = ""
    opset: int = 21
    sizes: tuple = SIZES

    @property
    def model(self):
        constants = "int64 zero = {0}, int64 one = {1}, int64 two = {2}, int64 last = {-1}"
        text = f"net ({self.inputs}) => () <{constants}> {{ {self.nodes} }}"
        model = runtime.parse(text, self.opset, ', "ai.onnx.ml" : 3')
        model.graph.output.add(name=model.graph.node[-1].output[0])
        return model


def ints(*elements, shape=None):
    """The text of an int64 constant."""
    dims = ",".join(map(str, [len(elements)] if shape is None else shape))
    return f"Constant <value = int64[{dims}] {{{','.join(map(str, elements))}}}> ()"


def folds(nodes, **options):
    """A net that computes `y` from `s`, which is `[n, m]`, and turns its elements into dims."""
    return Net(
        f"""s = Shape(x) n = Gather(s, zero) m = Gather(s, one)
        {nodes}
        numbers = Cast <to = 7> (y) any = {ints(-1)} flat = Reshape(numbers, any)
        empty = {ints(0)} dims = Concat <axis = 0> (empty, flat) shown = ConstantOfShape(dims)""",
        **options,
    )


def net_tests(**nets):
    @pytest.mark.parametrize("net", nets.values(), ids=nets)
    def test(net):
        (_check_error if net.error else _check)(net, net.model)

    return test


def _check(net, model):
    report = analyze(model)
    report.assert_inferred()
    for given in net.sizes:
        sizes = dict(given)
        arrays = runtime.run(model, report, sizes)
        assert list(runtime.contradictions(report, sizes, arrays)) == []
    exact = set(net.sizes[0]) | {"min", "max", "broadcast"}
    named = [
        name
        for name, info in report.values.items()
        if any(set(compile(str(dim), name, "eval").co_names) - exact for dim in info.shape or ())
    ]
    assert named == net.fresh.split()


def _check_error(net, model: onnx.ModelProto):
    report = analyze(model)
    (error,) = (d for d in report.diagnostics if d.severity == "error")
    assert net.error in error.message
    with pytest.raises((ort.Fail, ort.InvalidArgument, ort.InvalidGraph, ort.RuntimeException)):
        runtime.run(model, report, net.sizes[0])
