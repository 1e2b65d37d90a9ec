"""What the conditions of `[[limits]]` mean, and when they join the contract."""

import pytest

from inferlint import analyze
from tests.models import parse, write

CONV = """net (float[n, 4, h, 8] x, float[6, 2, 3, 3] w) => (y) {
    y = Conv <group = 2, pads = [1, 1, 1, 2]> (x, w) }"""


def limit(needs, operator="Conv", more=""):
    return f"[[limits]]\noperators = ['{operator}']\nneeds = '''{needs}'''\n{more}\n"


@pytest.fixture
def report(tmp_path):
    def with_target(target, model=CONV, **options):
        path = write(tmp_path / "npu.toml", f'format = 1\nunlisted = "supported"\n{target}')
        return analyze(parse(model) if isinstance(model, str) else model, target=path, **options)

    return with_target


def errors(found):
    return [d.message for d in found.diagnostics if d.severity == "error"]


def contract(found):
    return [clause["expr"] for clause in found.to_dict()["constraints"]]


@pytest.mark.parametrize(
    "truth",
    [
        "X.rank == 4 and X.dtype == 'float32'",
        "W.size == 108 and W.shape[2:] == [3, 3] and Y.shape[-1] == 9",
        "1 < group <= 2 and -group // 4 == -1 and auto_pad in ['NOTSET', 'VALID']",
        "lower(auto_pad) == 'notset' and max(pads) == 2 and min(group, 5) == 2",
        "given(W) and not given(B) and not given(inputs[7]) and not given(strides)",
        "len(inputs) == 2 and all(each.rank == 4 for each in inputs)",
        "any(a < b for a, b in zip(pads, pads[2:]))",
        "W.shape != [6, 2, 3] and group > 1.5",
    ],
)
def test_a_condition_and_its_opposite(report, truth):
    assert errors(report(limit(f"({truth})"))) == []
    assert len(errors(report(limit(f"not ({truth})")))) == 1


@pytest.mark.parametrize(
    "unknown",
    [
        "B.rank == 1",
        "W.elements[0] > 0",
        "X.shape[4] != 1",
        "all(s == 1 for s in strides)",
        "group // 0 == 1",
        "auto_pad < 1",
        "group in strides",
        "all(a == b for a, b in pads)",
    ],
)
def test_what_is_not_known_never_objects(report, unknown):
    for condition in (unknown, f"not ({unknown})"):
        target = limit(condition) + limit("False", more=f"when = '{condition}'")
        assert errors(report(target)) == []
    assert errors(report(limit(f"{unknown} and group == 1")))


def test_the_message_has_the_reason_and_the_attributes(report):
    target = limit("max(pads) <= 1", more="reason = 'small pads'") + limit("group == 1")
    (found,) = (d for d in report(target).diagnostics if d.severity == "error")
    assert (found.code, found.message) == (
        "target-unsupported",
        "npu cannot run Conv: it needs small pads",
    )
    assert "pads is [1, 1, 1, 2]" in found.notes
    assert errors(report(limit("group == 1"))) == ["npu cannot run Conv: it needs group == 1"]


@pytest.mark.parametrize(
    "more",
    [
        "when = 'group == 1'",
        "max-opset = 20",
        "[[kernels]]\noperators = ['Conv']\nsupport = 'fallback'",
    ],
)
def test_a_limit_that_does_not_apply(report, more):
    assert errors(report(limit("False", more=more))) == []


def test_a_limit_on_sizes_joins_the_contract(report):
    target = limit("X.shape[0] <= 8")
    assert "n <= 8" in contract(report(target))
    assert errors(report(target, dims={"n": 8})) == []
    assert len(errors(report(target, dims={"n": 9}))) == 1
    codes = {d.code for d in report(target, assume=["n <= 16"]).diagnostics}
    assert "assumption-violated" in codes


def test_limits_that_conflict(report):
    assert errors(report(limit("X.shape[0] <= 8") + limit("X.shape[0] >= 9"))) == [
        "npu cannot run Conv: it needs X.shape[0] >= 9"
    ]


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ("y = com.example.Act (x)", ["n <= 8"]),
        (
            """y = If (c) <then_branch = t () => (a) { a = Relu (x) },
                else_branch = e () => (b) { b = Neg (x) }>""",
            [],
        ),
        ("i = NonZero (x)  j = Transpose (i)  y = Relu (j)", []),
    ],
)
def test_only_what_every_run_needs_of_its_inputs_joins_the_contract(report, nodes, expected):
    model = f"""net (bool c, float[n] x) => (y) {{ {nodes} }}
        <domain: "com.example", opset_import: ["" : 21]> Act (p) => (q) {{ q = Relu (p) }}"""
    found = report(limit("X.shape[0] <= 8", "Relu"), model)
    assert (contract(found), errors(found)) == (expected, [])


@pytest.mark.parametrize(("flag", "count"), [("false", 0), ("true", 1)])
def test_an_expanded_function_has_no_kernel_to_limit(report, flag, count):
    target = "expands-functions = true\n[[kernels]]\noperators = ['HardSwish']\ndtypes = ['int8']\n"
    target += limit("X.rank == 4", "HardSwish", f"even-expanded = {flag}")
    assert len(errors(report(target, "net (float[n] x) => (y) { y = HardSwish (x) }"))) == count


def test_an_included_file_is_beside_the_target(report, tmp_path):
    write(tmp_path / "parts/conv.toml", limit("group == 1"))
    assert len(errors(report("include = ['parts/conv.toml']"))) == 1


def test_caffe2_has_arguments_and_no_ir_version(report, tmp_path):
    net = 'op { input: "x" output: "y" type: "Softmax" arg { name: "axis" i: 1 } }'
    path = write(tmp_path / "predict_net.pbtxt", net)
    target = "min-ir-version = 3\n"
    target += limit("axis == inputs[0].rank - 1", "Softmax", "domain = 'caffe2'")
    assert errors(report(target, path, inputs={"x": "float32[n,3]"})) == []
    assert len(errors(report(target, path, inputs={"x": "float32[n,3,3]"}))) == 1
