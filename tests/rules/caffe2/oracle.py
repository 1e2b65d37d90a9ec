"""Runs nets in the real Caffe2, for `kit`. Each line of JSON in gets a line of JSON out.

The answer is the text of the error, or the type of each output: null for one that is no tensor.
This runs under Python 3.8.
"""

import json
import os
import sys

import numpy as np
from caffe2.proto import caffe2_pb2
from caffe2.python import workspace


def array(dtype, shape, elements):
    if dtype.startswith(("str", "object")):
        return np.array([text.encode() for text in elements], object).reshape(shape)
    return np.array(elements, dtype).reshape(shape)


def feed(name, value, quantized):
    """An Int8 operator takes integers in a blob of its own kind, which only a fill can make."""
    if not quantized or value.dtype not in (np.uint8, np.int32):
        workspace.FeedBlob(name, value)
        return
    fill = caffe2_pb2.OperatorDef(output=[name], type="Int8GivenIntTensorFill")
    fill.arg.add(name="shape", ints=value.shape)
    fill.arg.add(name="Y_scale", f=1.0)
    if value.dtype == np.uint8:
        fill.type = "Int8GivenTensorFill"
        fill.arg.add(name="values", s=value.tobytes())
    else:
        fill.arg.add(name="values", ints=value.ravel().tolist())
    workspace.RunOperatorOnce(fill)


def type_of(name):
    try:
        value = workspace.FetchBlob(name)
    except TypeError:
        value = workspace.FetchInt8Blob(name).data
    if not isinstance(value, np.ndarray):
        return None
    return {"dtype": value.dtype.name, "shape": value.shape}


answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # Some kernels print.
for line in sys.stdin:
    request = json.loads(line)
    net = caffe2_pb2.NetDef.FromString(bytes.fromhex(request["net"]))
    workspace.ResetWorkspace()
    try:
        for name, given in request["inputs"].items():
            feed(name, array(*given), net.op[0].type.startswith("Int8"))
        workspace.C.run_net_once(net.SerializeToString())
        answer = [type_of(name) for name in net.external_output]
    except Exception as error:
        answer = str(error)
    print(json.dumps(answer), file=answers, flush=True)
