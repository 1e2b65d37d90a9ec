import onnx
import pytest
from onnx import helper

import inferlint
from inferlint.diagnostics import Source
from tests.models import AT_MOST_512, HEADER, parse, write


def only(model, code="shape-mismatch", **options):
    model = parse(model) if isinstance(model, str) else model
    (found,) = [d for d in inferlint.analyze(model, **options).diagnostics if d.code == code]
    return found


def origins(found):
    return [operand.origin for operand in found.operands]


def test_names_the_weight_and_the_constant_that_holds_the_wrong_size():
    found = only("""g (float[batch, seq, 48] x, float[48, 48] w, float[48] b) => (float y) {
        product = MatMul (x, w)
        query = Add (b, product)
        front = Shape <end = 2> (x)
        [heads] h = Constant <value = int64[1] {4}> ()
        [width] d = Constant <value = int64[1] {13}> ()
        target = Concat <axis = 0> (front, h, d)
        y = Reshape (query, target)
    }""")
    assert origins(found) == ["48 from input w, axis 1", "13 from width"]
    assert found.operands[1].type == "int64[4] = [batch, seq, 4, 13]"


def test_of_equal_sizes_it_follows_the_one_that_flows():
    found = only("""g (float[4, 4] x) => (float y) <float[2] b = {1, 2}> {
        [turn] t = Transpose (x)
        y = Add (t, b)
    }""")
    assert origins(found) == ["4 from input x, axis 0, moved by turn", "2 from weight b, axis 0"]


def test_a_size_that_only_happens_to_be_equal_is_not_the_origin():
    found = only("""g (float[1, 3, 8] x, float[2, 5] w) => (float y) {
        [pool] p = GlobalAveragePool (x)
        y = MatMul (p, w)
    }""")
    assert origins(found)[0] == "1 from pool"


def test_a_computed_size_names_its_node_and_its_parts():
    found = only("""g (float[N, 3] a, float[N, 4] b, float[8, 2] w) => (float y) {
        [join] both = Concat <axis = 1> (a, b)
        y = MatMul (both, w)
    }""")
    assert origins(found)[0] == "7 computed by join from input a, axis 1 and input b, axis 1"


def test_each_call_of_a_function_leads_to_its_own_arguments():
    found = only("""g (float[3] a, float[4] b) => (float y) {
        [one] p = Relu (a)
        [two] q = Tanh (a)
        first = com.example.Same (p)
        second = com.example.Same (q)
        third = com.example.Same (b)
        y = com.example.Plus (second, third)
    }
    <domain: "com.example", opset_import: ["" : 21]> Same (i) => (o) { o = Neg (i) }
    <domain: "com.example", opset_import: ["" : 21]> Plus (i, j) => (o) { o = Add (i, j) }""")
    assert found.within == ("Plus#5",)
    assert origins(found) == ["3 from input a, axis 0", "4 from input b, axis 0"]


def test_leads_through_a_loop():
    found = only("""g (int64 n, float[3] a, float[4] b) => (float y) {
        last = Loop (n, "", a) <body = step (int64 i, bool go, float[] s) => (bool on, float[] t) {
            on = Identity (go)
            t = Relu (s)
        }>
        y = Add (last, b)
    }""")
    assert origins(found)[0] == "3 from input a, axis 0"


def test_a_dtype_leads_to_the_cast_even_if_that_changes_nothing():
    graph = """g (float16[2] x, float[2] m) => (float y) {
        [cast] c = Cast <to = 1> (m)
        r = Relu (c)
        y = Add (x, r)
    }"""
    assert origins(only(graph, "dtype-mismatch")) == ["float16 from input x", "float32 from cast"]


def test_a_wrong_rank_leads_to_the_node_that_gave_the_shape():
    found = only("""g (float[N, 3, 8] x, float[2, 3, 1] w) => (float y) {
        [flat] f = Flatten (x)
        r = Relu (f)
        y = Conv (r, w)
    }""")
    assert origins(found) == ["shape from flat", None]


FROZEN = """g (float[batch, 8] x, float[3, 8] other) => (float[?, ?] y) {{
    [traced] target = Constant <value = int64[2] {{2, 8}}> ()
    [view] v = Reshape (x, target)
    y = {}
}}"""


def test_a_frozen_axis_names_the_constant():
    found = only(FROZEN.format("Relu (v)"), "dynamic-axis-fixed")
    assert origins(found) == ["batch from input x, axis 0", "2 from traced"]


def test_a_constraint_has_its_reason_and_its_constant_but_no_operands():
    found = only(AT_MOST_512, "input-constraint")
    assert (found.operands, found.notes[1:]) == ((), ("512 from input table, axis 0",))
    assert found.notes[0].startswith("Add needs")


def test_a_constraint_names_the_kernel_size_of_its_own_axis():
    graph = "g (float[1, 2, 9, W] x, float[1, 2, 5, 5] w) => (float y) { y = Conv (x, w) }"
    assert only(graph, "input-constraint").notes[1] == "5 from input w, axis 3"


def test_an_error_names_the_node_that_fixed_its_size():
    assert only(FROZEN.format("Add (x, other)")).notes[0].startswith("batch == 2, because view ")


def test_an_error_names_the_node_that_bounded_its_size():
    found = only("""g (float[N, 1, T] x, float[1, 1, 9] w, float[N, 1, 4] b) => (float y) {
        [conv] c = Conv (x, w)
        y = Add (x, b)
    }""")
    assert found.notes[0].startswith("T >= 9, because conv ")


def test_an_unrelated_requirement_is_not_blamed():
    found = only("""g (float[N, 1, T] x, float[1, 1, 9] w, float[N, 2, T] b) => (float y) {
        c = Conv (x, w)
        y = Concat <axis = 2> (x, b)
    }""")
    assert found.notes == ()


def test_the_same_fault_in_each_layer_is_one_diagnostic():
    layers = "\n".join(f"[l{k}] s{k} = Add (a, b)\n r{k} = Relu (s{k})" for k in range(32))
    found = only(f"g (float[3] a, float[4] b) => (float r0) {{ {layers} }}")
    assert (found.node, found.count, found.others[-1]) == ("l0", 32, "l31")
    assert found.notes == ("32 later values were not checked",)
    assert found.to_dict()["count"] == 32


def test_of_many_inputs_the_odd_one_is_shown():
    names = ", ".join("b" if k == 700 else "a" for k in range(1000))
    found = only(
        f"g (float[2, 3] a, float[2, 4] b) => (float y) {{ y = Concat <axis = 0> ({names}) }}"
    )
    assert [operand.role for operand in found.operands] == ["inputs[0]", "inputs[700]"]
    assert found.notes == ("998 more inputs are not shown",)


FAULTY = "g (float[3] a, float[4] b) => (float y) {\n r = Relu (a)\n [add] y = Add (r, b)\n}"
PYTHON = """File "/project/train.py", line 9, in forward
    return self.block(x)
  File "/project/torch/block.py", line 31, in forward
    return self.linear(x)
  File "/venv/site-packages/torch/nn/modules/linear.py", line 125, in forward"""
TORCHSCRIPT = """/venv/site-packages/torch/nn/functional.py(1500): relu
/project/torch/block.py(31): forward
/project/train.py(9): forward"""


@pytest.mark.parametrize("inputs", [None, {"a": "float32[3]"}])
def test_the_source_is_the_innermost_frame_of_the_user(inputs):
    dynamo, traced = parse(FAULTY), parse(FAULTY)
    helper.set_metadata_props(dynamo.graph.node[1], {"pkg.torch.onnx.stack_trace": PYTHON})
    traced.graph.node[1].doc_string = TORCHSCRIPT
    for model in (dynamo, traced):
        assert only(model, inputs=inputs).source == Source("/project/torch/block.py", 31)
    assert only(FAULTY).source is None


@pytest.mark.parametrize(
    ("call", "code", "counts"),
    [
        ("Add (a, b)", "shape-mismatch", [1, 1]),
        ("com.example.Sparkle (a)", "not-inferred", [2]),
        ("Relu (a)", "target-fallback", [2]),
    ],
)
def test_lines_of_python_split_only_the_faults_that_are_mended_there(tmp_path, call, code, counts):
    model = parse(f"g (float[3] a, float[4] b) => (float[3] y) {{ y = {call}\n z = {call} }}")
    for line, node in enumerate(model.graph.node, 1):
        node.doc_string = f"net.py({line}): forward"
    target = write(tmp_path / "npu.toml", 'format = 1\nunlisted = "fallback"')
    found = inferlint.analyze(model, target=target).diagnostics
    assert [d.count for d in found if d.code == code] == counts


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_line_in_onnx_text(tmp_path, newline):
    text = f"{HEADER}# y = Add (r, b)\n{FAULTY}\n# y = Add (r, b)".replace("\n", newline)
    assert only(write(tmp_path / "m.onnxtxt", text)).line == 5


@pytest.mark.parametrize("suffix", [".textproto", ".json"])
def test_the_line_in_protobuf_text(tmp_path, suffix):
    path = tmp_path / f"m{suffix}"
    onnx.save(parse(FAULTY), path)
    lines = path.read_text().splitlines()
    assert '"y"' in "".join(lines[only(path).line - 1 :][:2])


def test_caffe2_blobs_keep_their_names_lines_and_sources(tmp_path):
    net = r"""external_input: "x"
    op { type: "Relu" input: "x" output: "x" }
    op { type: "ConstantFill" output: "b" arg { name: "shape" ints: 4 } }
    op { type: "Add" input: "x" input: "b" output: "x" debug_info: "File \"net.py\", line 7" }
    op { type: "Relu" input: "x" output: "x" }"""
    found = only(write(tmp_path / "predict_net.pbtxt", net), inputs={"x": "float32[3]"})
    assert [operand.name for operand in found.operands] == ["x", "b"]
    assert origins(found) == ["3 from input x, axis 0", "4 from ConstantFill#1, axis 0"]
    assert (found.line, found.source) == (4, Source("net.py", 7))
