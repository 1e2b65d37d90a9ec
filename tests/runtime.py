"""onnxruntime as the oracle for whole models."""

import numpy as np
import onnx
import onnxruntime

from inferlint.dims import broadcast

onnxruntime.set_default_logger_severity(4)


def parse(text, opset=21, more=""):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : {opset}{more}]>\n{text}')


def session(model):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def run(model, report, sizes, **given):
    """Every value of the model, with inputs of ones at these sizes unless they are given."""
    exposed = onnx.ModelProto.FromString(model.SerializeToString())
    del exposed.graph.output[:]
    exposed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in report.values)
    feeds = {
        name: np.ones([sizes.get(dim, dim) for dim in info.shape], info.dtype)
        for name, info in report.inputs.items()
    }
    return dict(zip(report.values, session(exposed).run(None, feeds | given), strict=True))


def evaluate(expression, sizes):
    return eval(str(expression), {"broadcast": broadcast}, dict(sizes))


def contradictions(report, sizes, arrays):
    """What a successful run shows to be false in a report. Binds fresh symbols in `sizes`."""
    yield from (text for _, text in wrong_values(report, sizes, arrays))
    yield from (f"{c.expr} is false" for c in broken_constraints(report, sizes))
    yield from (f"false error: {d.message}" for d in errors(report))


def wrong_values(report, sizes, arrays, *, hidden_sizes=False):
    """The name of each tensor of a wrong type, and a complaint. Binds fresh symbols in `sizes`.

    With `hidden_sizes`, a dim may use a symbol that no value shows, such as a loop's trip count.
    """

    def fits(dim, size):
        try:
            return dim is None or evaluate(dim, sizes) == size
        except NameError:
            return hidden_sizes
        except ZeroDivisionError:
            return False

    for name, info in report.values.items():
        array = arrays[name]
        if not isinstance(array, np.ndarray) or info.dtype is None:
            continue
        shape = array.shape if info.shape is None else info.shape
        for dim, size in zip(shape, array.shape, strict=False):
            if isinstance(dim, str) and dim.isidentifier():
                sizes.setdefault(dim, size)
        agrees = len(shape) == array.ndim and all(map(fits, shape, array.shape))
        dtype = "string" if array.dtype == object else array.dtype.name
        if not agrees or info.dtype != dtype:
            yield name, f"{name} is {info.type}, but the run gave {dtype}{list(array.shape)}"


def broken_constraints(report, sizes):
    return [constraint for constraint in report.constraints if not holds(constraint.expr, sizes)]


def holds(condition, sizes):
    try:
        return evaluate(condition, sizes)
    except ZeroDivisionError:
        return False


def errors(report):
    """Those that say that the model cannot run."""
    return [d for d in report.diagnostics if d.severity == "error" and d.code != "not-inferred"]
