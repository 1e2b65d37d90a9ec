"""Runs a model before and after `fix`, in onnxruntime."""

import numpy as np
import onnx
from onnx import numpy_helper

from inferlint import annotate
from tests.runtime import parse, session


def model_of(text, opset=21, more="", **constants):
    """A constant is an array, or the shape of a random one."""
    model, rng = parse(text, opset, more), np.random.default_rng(1)
    for name, given in constants.items():
        array = rng.standard_normal(given).astype("f") if isinstance(given, tuple) else given
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    return model


def noise(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype("float32")


def outputs(model, **feeds):
    return session(model).run(None, feeds)


def checked(repair):
    model = repair.to_proto()
    onnx.checker.check_model(annotate(model), full_check=True)  # It wants a type on each output.
    return model


def operators(model):
    return [node.op_type for node in model.graph.node]


def assert_close(got, wanted):
    for a, b in zip(got, wanted, strict=True):
        assert a.shape == b.shape
        np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-5)
