"""Tables of Caffe2 calls, one to a line, for `inferlint.testing`.

    test_rules = table(
        Call("FC", "float32[2,3]", "float32[4,3]", "float32[4]", gives="float32[2,4]"),
        Call("FC", "float32[2,3]", "float32[4,5]", "float32[4]", error="columns"),
    )

What a call gives is what Caffe2 gave. To check the tables against Caffe2 itself, set CAFFE2_PYTHON
to an interpreter that has it (torch 1.10.2).
"""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from inferlint.testing import OpInfo, Sample
from inferlint.testing.compare import check_error, check_sample
from inferlint.testing.nets import Net


class Call:
    """A `Sample` of an operator, which has its other keywords.

    In `gives`, a size such as `~3` depends on data. `error` is text that the one error must have.
    With `exact=False`, symbolic inputs may leave a rank or a size open. With `replay=False`, Caffe2
    is not asked: it needs a GPU or real data, or it crashes.
    """

    def __init__(self, op_type, *inputs, gives=(), error=None, exact=True, replay=True, **more):
        specs = [gives] if isinstance(gives, str) else gives
        outcome = {"match": error} if error else {"gives": [s.replace("~", "") for s in specs]}
        self.sample = Sample(*inputs, **outcome, **more)
        self.info = OpInfo(
            op_type,
            [self.sample],
            domain="caffe2",
            data_dependent=not exact or "~" in "".join(specs),
            ensure_outputs_are_inferred=exact,
            runtime=_run_in_caffe2 if replay and "CAFFE2_PYTHON" in os.environ else None,
        )


def table(*calls):
    """A pytest test with one case for each call. Assign it to a name that starts with `test`."""

    @pytest.mark.parametrize("call", calls, ids=[call.info.op_type for call in calls])
    def test(call):
        info, sample = call.info, call.sample
        if sample.match:
            check_error(info, sample)
            return
        check_sample(info, sample)
        report, _ = Net.of(info, sample).infer()
        assert sample.warning or not [d for d in report.diagnostics if d.severity == "warning"]

    return test


@cache
def _oracle():
    command = [os.environ["CAFFE2_PYTHON"], str(Path(__file__).with_name("oracle.py"))]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _run_in_caffe2(net, feeds):
    inputs = {name: [x.dtype.name, x.shape, x.ravel().tolist()] for name, x in feeds.items()}
    request = {"net": net.SerializeToString().hex(), "inputs": inputs}
    print(json.dumps(request), file=_oracle().stdin, flush=True)
    line = _oracle().stdout.readline()
    if not line:
        _oracle.cache_clear()
        pytest.fail("Caffe2 crashed")
    answer = json.loads(line)
    if isinstance(answer, str):
        raise RuntimeError(answer)
    return [output and np.empty(**output) for output in answer]
