"""Shorthand for the sample calls of onnxruntime's operators."""

from functools import partial

import numpy as np

from inferlint.readers.specs import read_spec
from inferlint.testing import OpInfo

Op = partial(OpInfo, domain="com.microsoft")


def _spec(dtype):
    return lambda *shape: f"{dtype}[{','.join(map(str, shape))}]"


f32, f16, i32, i64, u8, i8 = map(_spec, ["float32", "float16", "int32", "int64", "uint8", "int8"])


def int32(elements):
    return np.array(elements, "int32")


def documented(op_type, sample, *outputs, **options):
    """An operator with no CPU kernel, and the outputs that its documentation gives for a sample."""
    sample.outputs = len(outputs)
    arrays = [np.zeros(spec.shape, spec.dtype) for spec in map(read_spec, outputs)]
    return Op(op_type, [sample], runtime=lambda model, feeds: arrays, **options)
