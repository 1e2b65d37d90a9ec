import numpy as np

from tests.fuzz.comparisons import Run, check, compare
from tests.fuzz.excuses import unexcused, without_skipped_loops
from tests.fuzz.oracle import Oracle
from tests.runtime import parse

# onnxruntime does not check the shape of an empty input of Concat, so `m` need not be 3.
TEXT = """g (float[n,m] x, float[2,3] w) => (before, joined, after) {
    [first] before = Neg (x)
    [concat] joined = Concat <axis = 0> (w, x)
    [last] after = Abs (x)
}"""


def checked():
    return check(parse(TEXT))


def run_on_an_empty_input():
    feeds = {"x": np.ones([0, 5], "float32"), "w": np.ones([2, 3], "float32")}
    return Run({"n": 0, "m": 5}, feeds | Oracle(parse(TEXT)).run(feeds))


def test_what_rests_on_a_broken_premise_is_excused():
    run = run_on_an_empty_input()
    assert {node for node, _ in compare(checked(), run)} == {"first", "concat", "last"}
    assert unexcused(checked(), run) == []


def test_a_value_that_is_not_downstream_is_not_excused():
    run = run_on_an_empty_input()
    run.arrays["after"] = np.ones([0, 6], "float32")
    assert [node for node, _ in unexcused(checked(), run)] == ["last"]


def test_a_run_with_no_empty_tensor_is_not_excused():
    sizes, arrays = run_on_an_empty_input()
    run = Run(sizes, {name: np.ones([2, 3], "float32") for name in arrays})
    assert unexcused(checked(), run) == compare(checked(), run) != []


def test_a_fault_in_a_loop_body_stands_only_against_a_run_that_enters_it():
    model = parse("""g (int64 trips, float x) => (y) <int64[1] axes = {0}> {
        [loop] y = Loop (trips, "", x) <body = b (int64 i, bool go, float[] s) => (on, r) {
            on = Identity (go)
            r = ReduceSum <keepdims = 0> (s, axes)
        }>
    }""")
    feeds = {"trips": np.array(0), "x": np.ones([], "float32")}
    faulty, skips = check(model), Run({}, feeds | Oracle(model).run(feeds))
    assert [node for node, _ in compare(faulty, skips)] == ["loop"]
    assert compare(without_skipped_loops(faulty, skips), skips) == []
    enters = Run({}, skips.arrays | {"trips": np.array(1)})
    assert without_skipped_loops(faulty, enters) is faulty
