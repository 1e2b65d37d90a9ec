"""`check`, the library and `annotate` agree on what was not inferred."""

import pytest
from click.testing import CliRunner

from inferlint import InferlintError, analyze
from inferlint.cli.group import cli
from tests.models import parse, write

HOLES = {
    "a rank that a size decides": "g (float[N, 3] x) => (y) { [at] s = Squeeze (x) y = Relu (s) }",
    "a rank that data decides": """g (float[2] x, bool c) => (y) { [at] y = If (c) <
        then_branch = a () => (p) { p = Neg (x) },
        else_branch = b () => (q) { q = ReduceSum <keepdims = 0> (x) }> }""",
    "only inside a branch": """g (float[2] x, int64[n] s, bool c) => (y) { y = If (c) <
        then_branch = a () => (p) { [at] unused = Reshape (x, s) p = Neg (x) },
        else_branch = b () => (q) { q = Neg (x) }> }""",
    "only inside a function": """g (float[2] x, int64[n] s) => (y) { y = com.example.F (x, s) }
        <domain: "com.example", opset_import: ["" : 21]>
        F (a, t) => (b) { [at] unused = Reshape (a, t) b = Neg (a) }""",
    "only declared": "g (float[2] x) => (float[2] y) { [at] y = com.example.Op (x) }",
}


@pytest.mark.parametrize("graph", HOLES.values(), ids=HOLES)
def test_all_three_object(graph, tmp_path):
    path = str(write(tmp_path / "m.onnx", parse(graph)))
    report = analyze(path)
    assert [d.node for d in report.diagnostics if d.code == "not-inferred"] == ["at"]
    with pytest.raises(InferlintError, match="at: "):
        report.assert_inferred()
    for command in (["check", path], ["annotate", path, "-o", path]):
        assert CliRunner().invoke(cli, [*command, "--no-config"]).exit_code == 1


def test_an_unknown_that_later_facts_fill_is_no_gap():
    report = analyze(
        parse("""g (float[n] x, float[3] w) => (y) { s = Shape (x) f = Cast <to = 1> (s)
        e = Exp (f) k = Cast <to = 7> (e) z = ConstantOfShape (k) y = MatMul (z, w) }""")
    )
    report.assert_inferred()
    assert report.values["z"].shape == (3,)


def test_a_gap_in_a_branch_does_not_rule_that_branch_out():
    report = analyze(
        parse("""g (float[n] x) => (y) <int64 two = {2}> { s = Size (x) c = Less (s, two)
        y = If (c) <then_branch = a () => (p) { p = com.example.Op (x) },
        else_branch = b () => (q) { q = Neg (x) }> }""")
    )
    assert (report.constraints, [d.code for d in report.diagnostics]) == ((), ["not-inferred"])
