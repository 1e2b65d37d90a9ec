"""A freed batch: each row must be what the frozen model gives for that sample."""

import numpy as np
import pytest

from inferlint import InferlintError, analyze, fix
from tests.fixes.kit import assert_close, checked, model_of, noise, operators, outputs

TOKEN = noise(1, 1, 4)
ZEROS = np.zeros((2, 1, 3), "float32")

# The text, its constants, the frozen shape, the batch axes of input and output, the new nodes.
CASES = {
    "a flat head": (
        "<int64[2] to = {1, 12}> { f = Reshape (x, to) y = MatMul (f, w) }",
        {"w": (12, 5)}, (1, 3, 4), 0, 0, ["Reshape", "MatMul"],
    ),
    "heads merged with the batch, sequence first": (
        """<int64[3] heads = {5, 2, 3}, int64[3] back = {5, 1, 6}> {
        h = Reshape (x, heads) q = Transpose <perm = [1, 0, 2]> (h)
        k = Transpose <perm = [1, 2, 0]> (h)
        s = MatMul (q, k) p = Softmax (s) o = MatMul (p, q)
        t = Transpose <perm = [1, 0, 2]> (o) y = Reshape (t, back) }""",
        {}, (5, 1, 6), 1, 1,
        ["Reshape", *["Transpose"] * 2, "MatMul", "Softmax", "MatMul", "Transpose", "Reshape"],
    ),
    "an axis that a bare Squeeze drops": (
        """<int64[2] to = {1, 5}> {
        s = Squeeze (x) m = MatMul (s, w) p = Softmax <axis = 0> (m) y = Reshape (p, to) }""",
        {"w": (4, 5)}, (1, 4, 1), 0, 0, ["Reshape", "MatMul", "Softmax", "Reshape"],
    ),
    "a token that was tiled": (
        "{ y = Concat <axis = 1> (token, x) }",
        {"token": np.repeat(TOKEN, 3, 0)}, (3, 2, 4), 0, 0,
        ["Shape", "Gather", "Concat", "Expand", "Concat"],
    ),
    "a bias that was tiled": (
        "{ y = Add (x, bias) }", {"bias": np.repeat(TOKEN, 2, 0)}, (2, 2, 4), 0, 0, ["Add"],
    ),
    "a table that only lists the batch": (
        """{ f = Flatten <axis = 2> (x) y = Gather (f, table) }""",
        {"table": np.arange(8).reshape(2, 1, 4)}, (2, 4), 0, 0, ["Flatten", "Reshape"],
    ),
    "a Transpose that became a Reshape": (
        """<int64[3] to = {4, 1, 6}> {
        all = GRU <hidden_size = 3, direction = "bidirectional"> (x, w, r, "", "", zeros)
        flat = Reshape (all, to) y = GRU <hidden_size = 2> (flat, w2, r2) }""",
        {"w": (2, 9, 5), "r": (2, 9, 3), "zeros": ZEROS, "w2": (1, 6, 6), "r2": (1, 6, 2)},
        (4, 1, 5), 1, 2, None,
    ),
    "sizes of a Resize": (
        """<int64[4] to = {2, 1, 4, 4}> { y = Resize (x, "", "", to) }""",
        {}, (2, 1, 2, 2), 0, 0, ["Shape", "Gather", "Concat", "Resize"],
    ),
    "a mean over a batch of one": (
        "<int64[1] first = {0}> { m = ReduceMean (x, first) y = Sub (x, m) }",
        {}, (1, 4), 0, 0, None,
    ),
    "an assignment to a slice": (
        "{ part = Gather <axis = 2> (x, columns) n = Neg (part) y = ScatterND (x, places, n) }",
        {"columns": np.array([0]), "places": np.array([[[[0, 0, 0]], [[0, 1, 0]]]])},
        (1, 2, 3), 0, 0, None,
    ),
    "a row that the sample chooses": (
        """<int64[2] to = {3, 4}> { f = Reshape (x, to) s = MatMul (x, w)
        i = ArgMax <axis = 1, keepdims = 0> (s) y = Gather (f, i) }""",
        {"w": (4,)}, (1, 3, 4), 0, 0, None,
    ),
}  # fmt: skip


def frozen(body, constants, shape):
    return model_of(f"g (float{list(shape)} x) => (y) {body}", **constants)


def spec(shape, axis):
    return f"float32[{', '.join('batch' if a == axis else str(n) for a, n in enumerate(shape))}]"


@pytest.mark.parametrize("name", CASES)
def test_each_row_is_the_frozen_answer(name):
    body, constants, shape, axis, out_axis, expected = CASES[name]
    model = frozen(body, constants, shape)
    freed = checked(fix(model, inputs={"x": spec(shape, axis)}))
    x = noise(*shape[:axis], 2 * shape[axis], *shape[axis + 1 :])
    answers = [outputs(model, x=part)[0] for part in np.split(x, 2, axis)]
    assert_close(outputs(freed, x=x), [np.concatenate(answers, out_axis)])
    assert freed.graph.output[0].type.tensor_type.shape.dim[out_axis].dim_param == "batch"
    assert expected in (None, operators(freed))
    assert not analyze(freed).diagnostics


def test_an_output_that_lost_its_batch_gets_it_back():
    model = frozen("{ y = Squeeze (x) }", {}, (1, 4, 1))
    repair = fix(model, inputs={"x": "float32[batch,4,1]"})
    x = noise(3, 4, 1)
    assert_close(outputs(checked(repair), x=x), [x[..., 0]])
    assert "has lost its batch axis" in repair.assumptions[0]


def test_an_output_keeps_its_rank_after_a_step_that_needs_a_new_axis():
    body = "{ y = GatherND (x, places) }"
    model, x = frozen(body, {"places": np.array([[[0, 2], [0, 1]]])}, (1, 3, 4)), noise(5, 3, 4)
    freed = checked(fix(model, inputs={"x": "float32[batch,3,4]"}))
    assert_close(outputs(freed, x=x), [x[:, [2, 1]]])


def test_another_number_stays_static():
    model = frozen(CASES["a flat head"][0], {"w": (12, 5)}, (1, 3, 4))
    freed = checked(fix(model, inputs={"x": "float32[6,3,4]"}))
    assert analyze(freed).outputs["y"].shape == (6, 5) == outputs(freed, x=noise(6, 3, 4))[0].shape


def test_a_baked_batch_is_freed_with_no_flag_beside_a_dynamic_length():
    model = model_of("""g (float[batch, seq, 4] x) => (float[batch, seq, 2, 2] y)
        <int64[1] one = {1}, int64[2] heads = {2, 2}> { length = Shape <start = 1, end = 2> (x)
        to = Concat <axis = 0> (one, length, heads) y = Reshape (x, to) }""")
    (finding,) = analyze(model).diagnostics
    assert (finding.code, finding.fix) == ("dynamic-axis-fixed", "safe")
    x = noise(3, 5, 4)
    assert_close(outputs(checked(fix(model)), x=x), [x.reshape(3, 5, 2, 2)])


def test_a_function_is_freed_too():
    model = model_of(
        """g (float[1, 6] x) => (y) { y = my.Pairs (x) }
        <domain: "my", opset_import: ["" : 21]> Pairs (a) => (b) {
        to = Constant <value_ints = [1, 3, 2]> () b = Reshape (a, to) }""",
        more=', "my" : 1',
    )
    x, freed = noise(4, 6), checked(fix(model, inputs={"x": "float32[batch,6]"}))
    assert_close(outputs(freed, x=x), [x.reshape(4, 3, 2)])


@pytest.mark.parametrize(
    ("body", "constants", "shape", "words"),
    [
        ("{ [s] y = Softmax <axis = 0> (x) }", {}, (2, 4), "s: Softmax works across the batch"),
        ("{ [a] y = Add (x, k) }", {"k": (2, 4)}, (2, 4), "'k', which differs by sample"),
        ("<int64[2] to = {3, 2}> { y = Reshape (x, to) }", {}, (2, 3), "over several axes"),
        ("{ [n] y = NonZero (x) }", {}, (1, 4), "n: NonZero has no batched form"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(tmp_path, body, constants, shape, words):
    with pytest.raises(InferlintError, match=words):
        fix(frozen(body, constants, shape), tmp_path / "out.onnx", inputs={"x": spec(shape, 0)})
    assert not list(tmp_path.iterdir())


def test_a_refusal_names_all_that_is_in_the_way():
    body = "{ [a] s = Add (x, k) [b] t = Mul (s, m) [c] y = Softmax <axis = 0> (t) }"
    with pytest.raises(InferlintError) as refusal:
        fix(frozen(body, {"k": (2, 4), "m": (2, 1)}, (2, 4)), inputs={"x": "float32[batch,4]"})
    assert sorted(line[2] for line in str(refusal.value).splitlines()[1:-1]) == ["a", "b", "c"]
