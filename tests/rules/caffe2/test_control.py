import numpy as np

from inferlint.readers.caffe2.messages import parse_text
from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import Net, analyze, errors, op

X = {"x": "float32[n,3]", "flag": "bool[]"}
GROW = op("Concat", "acc x", "acc info", axis=1)


def types(folder, net, inputs=X):
    report = analyze(folder, net + 'external_input: ["x", "flag"]', inputs)
    assert not errors(report)
    return {name: value.type for name, value in report.values.items()}


def counting(limit, body):
    """A loop that runs `limit` times."""
    constants = {"i": 0, "one": 1, "limit": limit}
    net = "".join(op("ConstantFill", "", name, value=value) for name, value in constants.items())
    net += op("ConstantFill", "", "go", dtype=5) + op("Copy", "x", "acc")
    nets = {"loop_net": body + op("Add", "i one", "i"), "cond_net": op("LT", "i limit", "go")}
    return net + op("While", "go", "", **{role: Net(text) for role, text in nets.items()})


def test_both_branches_replace_a_placeholder(tmp_path):
    then, otherwise = Net(op("Relu", "x", "y")), Net(op("Tanh", "x", "y"))
    net = op("ConstantFill", "", "y", shape=[1], value=0)
    net += op("If", "flag", "y", then_net=then, else_net=otherwise)
    assert types(tmp_path, net)["y"] == "float32[n, 3]"


def test_a_blob_of_one_branch_is_visible_afterwards(tmp_path):
    net = op("If", "flag", "", then_net=Net(op("Relu", "x", "y"))) + op("Relu", "y", "z")
    assert types(tmp_path, net)["z"] == "float32[n, 3]"


def test_without_an_else_the_earlier_value_may_stay(tmp_path):
    net = op("Copy", "x", "acc") + op("If", "flag", "", then_net=Net(GROW))
    rows, columns = analyze(tmp_path, net, X).values["acc"].shape
    assert rows == "n"
    assert columns.isidentifier()
    assert types(tmp_path, net, X | {"flag": np.array(True)})["acc"] == "float32[n, 6]"
    assert types(tmp_path, net, X | {"flag": np.array(False)})["acc"] == "float32[n, 3]"


def test_branches_may_leave_different_dtypes(tmp_path):
    then, otherwise = Net(op("Shape", "x", "y")), Net(op("Relu", "x", "y"))
    net = op("If", "flag", "y", then_net=then, else_net=otherwise)
    assert [d.code for d in errors(analyze(tmp_path, net, X))] == ["not-inferred"]


def test_a_condition_is_one_bool(tmp_path):
    net = op("If", "x", "", then_net=Net(op("Relu", "x", "y")))
    (error,) = errors(analyze(tmp_path, net, {"x": "float32[1]"}))
    assert "bool" in error.message


def test_a_short_loop_is_followed(tmp_path):
    assert types(tmp_path, counting(3, GROW))["acc"] == "float32[n, 12]"
    assert types(tmp_path, counting(0, GROW))["acc"] == "float32[n, 3]"


def test_a_long_loop_keeps_what_does_not_change(tmp_path):
    report = analyze(tmp_path, counting(10**6, GROW + op("Relu", "x", "y")), {"x": X["x"]})
    assert not errors(report)
    assert report.values["y"].shape == ("n", 3)
    assert report.values["acc"].shape[0] == "n"
    assert report.values["acc"].shape[1].isidentifier()


def test_a_fault_in_a_loop_is_reported_once(tmp_path):
    (error,) = errors(
        analyze(tmp_path, counting(5, op("Squeeze", "x", "y", dims=[1])), {"x": X["x"]})
    )
    assert "Squeeze" in error.message


def test_a_gap_in_a_loop_leaves_no_size_of_an_early_iteration(tmp_path):
    net = counting(5, GROW + op("Mystery", "x", "y"))
    report = analyze(tmp_path, net, {"x": X["x"]})
    assert [d.code for d in errors(report)] == ["not-inferred"]
    assert report.values["acc"].shape is None


def test_do_renames_blobs_and_keeps_its_own_apart(tmp_path):
    inner = Net(op("Transpose", "a", "x") + op("Relu", "x", "b"))
    links = {"inner_blobs": ["a", "b"], "outer_blobs_idx": [0, 1]}
    net = op("CreateScope", "", "s") + op("Do", "x s", "y s", net=inner, **links)
    found = types(tmp_path, net + op("Relu", "x", "z"), {"x": X["x"]})
    assert (found["y"], found["s/x"], found["z"]) == (*["float32[3, n]"] * 2, "float32[n, 3]")


def test_a_backward_do_sees_the_blobs_of_the_forward_one(tmp_path):
    net = op("CreateScope", "", "s")
    forward, backward = Net(op("Transpose", "x", "t")), Net(op("Relu", "t", "y"))
    net += op("Do", "x s", "s", net=forward, inner_blobs=["x"], outer_blobs_idx=[0])
    net += op(
        "Do", "s", "y s", net=backward, inner_blobs=["y"], outer_blobs_idx=[0], reuse_workspace=1
    )
    assert types(tmp_path, net, {"x": X["x"]})["y"] == "float32[3, n]"


def onnx_while(trips, scanned):
    ports = [f'external_input: "{blob}"' for blob in ("i", "go", "a")]
    ports += [f'external_output: "{blob}"' for blob in ("go", "b", "b")]
    body = parse_text(op("Relu", "a", "b") + " ".join(ports))
    inputs = np.array(trips), np.array(True), "float32[1]"
    return Call("ONNXWhile", *inputs, body=body, has_trip_count=1, gives=["float32[1]", scanned])


test_onnx_while = table(
    onnx_while(0, "int32[0]"), onnx_while(4, "float32[4]"), onnx_while(500, "float32[500]")
)
