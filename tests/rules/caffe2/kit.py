"""Tables of calls for the tests of the Caffe2 rules.

    from tests.rules.caffe2.kit import Call, table

    test_rules = table(
        Call("FC", "float32[2,3]", "float32[4,3]", "float32[4]", gives="float32[2,4]"),
        Call("FC", "float32[2,3]", "float32[4,5]", "float32[4]", error="columns"),
    )

A call is inferred with its own sizes, and again with a symbol for each distinct size above 1.
What it gives is what Caffe2 gave. To check the tables against Caffe2 itself, set CAFFE2_PYTHON to
an interpreter that has it (torch 1.10.2).
"""

import json
import os
import re
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import inferlint
from inferlint.dims import broadcast


class Call:
    """One call of an operator. Keywords other than those named here are its arguments.

    An input is a type such as `"float32[2,3]"`, or a NumPy array whose elements the rule may read.
    `gives` has the type of each output: `"*"` for one that is not a tensor, and a size such as `~3`
    for one that depends on data. `error` is text that the one error must have, and `outputs` is
    then the number of outputs. `warning` is text that a warning must have. `in_place` maps outputs
    to the inputs that they overwrite, by index. `arguments` holds those whose names are taken.
    With `runs=False`, Caffe2 is not asked: it needs a GPU, real data, or it crashes.
    """

    def __init__(
        self, op_type, *inputs, gives=(), error=None, warning=None, outputs=1, in_place=None,
        runs=True, symbolic=True, engine="", arguments=None, **more,
    ):  # fmt: skip
        self.op_type, self.error, self.warning, self.engine = op_type, error, warning, engine
        self.runs, self.symbolic, self.arguments = runs, symbolic, more | (arguments or {})
        self.inputs = {f"x{index}": given for index, given in enumerate(inputs)}
        self.gives = [gives] if isinstance(gives, str) else list(gives)
        self.outputs = [
            f"x{in_place[index]}" if index in (in_place or ()) else f"y{index}"
            for index in range(outputs if error else len(self.gives))
        ]

    def net(self):
        text = op(self.op_type, self.inputs, self.outputs, engine=self.engine, **self.arguments)
        return text + "".join(f'external_input: "{name}"\n' for name in self.inputs)


class Net(str):
    """The text of a net, as the argument of an operator."""


def op(op_type, inputs, outputs, /, engine="", **arguments):
    """An operator in the text format. Its blobs are a list, or names with spaces between."""
    fields = [
        f"{role}: {json.dumps(blob)}"
        for role, blobs in (("input", inputs), ("output", outputs))
        for blob in (blobs.split() if isinstance(blobs, str) else blobs)
    ]
    fields += [f'type: "{op_type}"', *([f'engine: "{engine}"'] if engine else [])]
    fields += [f'arg {{ name: "{name}" {_value(value)} }}' for name, value in arguments.items()]
    return f"op {{ {' '.join(fields)} }}\n"


def _value(value):
    if isinstance(value, Net):
        return f"n {{ {value} }}"
    if isinstance(value, list | tuple):
        fields = {"i": "ints", "f": "floats", "s": "strings"}
        return " ".join(fields[text[0]] + text[1:] for text in map(_value, value))
    if isinstance(value, str):
        return f"s: {json.dumps(value)}"
    return f"f: {value}" if isinstance(value, float) else f"i: {int(value)}"


def analyze(folder, net, inputs):
    """The report on a net in the text format."""
    path = folder / "net.pbtxt"
    path.write_text(net, "utf-8")
    return inferlint.analyze(path, inputs)


def errors(report):
    return [d for d in report.diagnostics if d.severity == "error"]


def table(*calls):
    """A pytest test with one case for each call. Assign it to a name that starts with `test`."""

    @pytest.mark.parametrize("call", calls, ids=[call.op_type for call in calls])
    def test(call, tmp_path):
        if call.runs and "CAFFE2_PYTHON" in os.environ:
            _check_with_caffe2(call)
        if call.error:
            found = errors(analyze(tmp_path, call.net(), call.inputs))
            assert len(found) == 1, found
            assert found[0].code not in ("not-inferred", "rule-crashed"), found
            assert call.error in found[0].message
            return
        report = analyze(tmp_path, call.net(), call.inputs)
        _check(call, report, {})
        warnings = [d.message for d in report.diagnostics if d.severity == "warning"]
        assert any(call.warning in w for w in warnings) if call.warning else not warnings, warnings
        if call.symbolic:
            inputs = {name: _with_symbols(given) for name, given in call.inputs.items()}
            sizes = {f"s{size}": int(size) for size in re.findall(r"\bs(\d+)", str(inputs))}
            _check(call, analyze(tmp_path, call.net(), inputs), sizes)

    return test


def _with_symbols(given):
    if not isinstance(given, str):
        return given
    dtype, dims = _parse(given)
    return f"{dtype}[{','.join(f's{dim}' if int(dim) > 1 else dim for dim in dims)}]"


def _parse(spec):
    dtype, _, dims = spec.replace(" ", "").removesuffix("]").partition("[")
    return dtype, dims.split(",") if dims else []


def _check(call, report, sizes):
    assert not errors(report)
    names = {"__builtins__": {"min": min, "max": max, "broadcast": broadcast}, **sizes}
    for name, expected in zip(call.outputs, call.gives, strict=True):
        value = report.values[name]
        if expected == "*":
            assert value.dtype is None
            continue
        dtype, dims = _parse(expected)
        wrong = f"{name} is {value.type}, not {expected}"
        assert (value.dtype, len(value.shape)) == (dtype, len(dims)), wrong
        for dim, size in zip(value.shape, dims, strict=True):
            if size.startswith("~"):
                assert set(re.findall(r"[A-Za-z_]\w*", str(dim))) - sizes.keys(), wrong
            else:
                assert eval(str(dim), names) == int(size), wrong
    for constraint in report.constraints:
        assert eval(constraint.expr, names), constraint


@cache
def _caffe2():
    command = [os.environ["CAFFE2_PYTHON"], str(Path(__file__).with_name("oracle.py"))]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _check_with_caffe2(call):
    inputs = {
        name: [*_parse(given), None]
        if isinstance(given, str)
        else [given.dtype.name, given.shape, np.ravel(given).tolist()]
        for name, given in call.inputs.items()
    }
    request = {"net": call.net(), "inputs": inputs, "outputs": call.outputs}
    print(json.dumps(request), file=_caffe2().stdin, flush=True)
    line = _caffe2().stdout.readline()
    if not line:
        _caffe2.cache_clear()
        pytest.fail("Caffe2 crashed")
    answer = json.loads(line)
    if call.error:
        assert isinstance(answer, str), f"Caffe2 runs this call, and gives {answer}"
    else:
        assert answer == [re.sub("[~ ]", "", spec) for spec in call.gives], f"Caffe2: {answer}"
