import pytest
from click.testing import CliRunner

from inferlint.cli.group import cli
from tests.models import parse, write

AUDIO = """g (float[N, 1, samples] audio, float[8, 1, 10] w0, float[6, 8, 3] w1) => (float[] y) {
    [conv0] a = Conv <strides = [5]> (audio, w0)
    [act] b = Relu (a)
    [conv1] c = Conv <strides = [2]> (b, w1)
    [turn] d = Transpose <perm = [0, 2, 1]> (c)
    [skipped] e = Tanh (d)
    [last] y = Relu (e)
}"""


@pytest.fixture
def why(tmp_path):
    def run(model, *arguments, status=0):
        path = write(tmp_path / "m.onnx", parse(model)) if isinstance(model, str) else model
        result = CliRunner().invoke(cli, ["why", "--no-config", str(path), *arguments])
        assert result.exit_code == status, result.output
        return result.output

    return run


def labels(output):
    return [line.split()[1] for line in output.splitlines() if line.startswith("  ")]


def test_leads_through_the_nodes_that_change_a_size(why):
    assert labels(why(AUDIO, "y", "--axis", "1")) == [
        "audio",
        "w0",
        "conv0",
        "w1",
        "conv1",
        "turn",
        "last",
    ]


def test_each_axis_has_a_chain(why):
    _, batch, _, channels = why(AUDIO, "y").split("\n\n")
    assert labels(batch) == ["audio", "last"]
    assert labels(channels) == labels(why(AUDIO, "y", "--axis", "-1"))
    assert labels(channels) == ["w1", "conv1", "turn", "last"]


def test_a_lost_shape_leads_to_its_cause(why):
    relus = "\n".join(f"[r{k}] v{k + 1} = Relu (v{k})" for k in range(20))
    output = why(
        f"g (float[N] x) => (float[] v20) {{ [odd] v0 = com.example.Odd (x) {relus} }}", "v20"
    )
    assert labels(output)[:6] == ["odd", "r0", "r1", "r17", "r18", "r19"]
    assert "there is no rule for the operator com.example.Odd" in output


def test_an_input_without_a_shape_is_the_cause(why):
    output = why("g (float[] x) => (float[] y) { y = Relu (x) }", "y", "--axis", "0")
    assert "it was lost at x" in output
    assert "--input" in output


def test_a_fixed_axis_names_the_node_that_fixed_it(why):
    graph = (
        "g (float[N, 2] x, float[2, 5] w) => (float[] y) { [join] y = Concat <axis = 1> (x, w) }"
    )
    assert "N == 2, because join needs" in why(graph, "x", "--axis", "0")


def test_a_long_chain_is_cut(why):
    pads = "\n".join(f"v{k + 1} = Pad (v{k}, pads)" for k in range(100))
    output = why(
        f"g (float[N] v0) => (float[] v100) <int64[2] pads = {{0, 1}}> {{ {pads} }}", "v100"
    )
    assert len(output.splitlines()) < 50
    assert "earlier steps are left out" in output


def test_a_scalar(why):
    graph = (
        "g (float[N] x) => (float y) { [sum] s = ReduceSum <keepdims = 0> (x) [neg] y = Neg (s) }"
    )
    assert labels(why(graph, "y")) == ["sum", "neg"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["audi"], "did you mean 'audio'?"),
        (["conv1"], "'conv1' is a node, not a value; did you mean 'c'?"),
        (["y", "--axis", "3"], "'y' has no axis 3"),
    ],
)
def test_refusals(why, arguments, message):
    assert message in why(AUDIO, *arguments, status=2)


def test_a_caffe2_blob_is_traced_from_its_final_state(why, tmp_path):
    net = """external_input: "x"
    op { type: "Concat" name: "twice" input: "x" input: "x" output: "y" output: "sizes" }
    op { type: "Transpose" name: "turn" input: "y" output: "y" }"""
    path = write(tmp_path / "predict_net.pbtxt", net)
    output = why(path, "y", "--input", "x=float32[N,3]", "--axis", "0")
    assert output.startswith("y: float32[6, N]")
    assert labels(output) == ["x", "twice", "turn"]


def test_drawings_have_shapes_on_the_edges_and_names_as_text(why, tmp_path):
    model = parse("g (float[N] x) => (float[] y) { y = Relu (x) }")
    model.graph.node[0].name = 'a"]<b>\\\n'
    path = write(tmp_path / "odd.onnx", model)
    assert why(path, "y", "--format", "mermaid").splitlines() == [
        "flowchart TD",
        '  n0["input<br>x"]',
        '  n1["Relu<br>a#34;]#60;b#62;#92;#92;n"]',
        '  n2["y"]',
        '  n0 -->|"float32[N]"| n1',
        '  n1 -->|"float32[N]"| n2',
    ]
    drawing = why(path, "y", "--format", "dot")
    assert r'n1 [label="Relu\na\"]<b>\\\\n"];' in drawing
    assert 'n0 -> n1 [label="float32[N]"];' in drawing
