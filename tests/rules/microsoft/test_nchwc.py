from functools import partial

import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_opkernel_def

from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, f32

Blocked = partial(Op, domain="com.microsoft.nchwc")
X = f32(2, 16, 9, 7)

pytestmark = pytest.mark.skipif(
    all(kernel.domain != "com.microsoft.nchwc" for kernel in get_all_opkernel_def()),
    reason="onnxruntime has no blocked kernels for this CPU",
)

test_rules = rule_tests(
    Blocked(
        "ReorderInput",
        [Sample(X), Sample(f32(2, 9, 7, 28), channels_last=1), Sample(f32(2, 20, 9, 7))],
        data_dependent=True,
    ),
    Blocked(
        "ReorderOutput",
        [Sample(X, channels=12), Sample(X, channels=16, channels_last=1)],
        [Sample(X, channels=20, match="20 channels")],
    ),
    Blocked(
        "Conv",
        [
            Sample(X, f32(32, 16, 3, 3), f32(32), f32(2, 32, 4, 3), strides=[2, 2]),
            Sample(f32(2, 3, 9, 7), f32(16, 3, 3, 3)),
        ],
    ),
    *(
        Blocked(
            name,
            [Sample(X, kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1)],
            [Sample(f32(2, 3, 9, 7), kernel_shape=[2, 2], match="fill blocks")],
        )
        for name in ("AveragePool", "MaxPool")
    ),
    *(Blocked(name, [Sample(X)]) for name in ("GlobalAveragePool", "GlobalMaxPool")),
    Blocked(
        "Upsample",
        [Sample(X, scales=[1, 1, 2, 3])],
        [Sample(X, scales=[1, 2, 2, 3], match="scales")],
    ),
)
