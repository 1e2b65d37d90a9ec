from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, errors, op

X, W, B = "float32[2,3,4]", "float32[5,12]", "float32[5]"

test_rules = table(
    Call("FC", "float32[2,3]", "float32[4,3]", "float32[4,1]", error="the bias to have rank 1"),
    Call("FC", X, W, B, gives="float32[2,5]"),
    Call("FC", X, "float32[5,4]", B, axis=-1, gives="float32[2,3,5]"),
    Call("FC", "float32[0,12]", "float32[5,3,4]", B, gives="float32[0,5]"),
    Call("FC", X, "float32[2,3,12]", "float32[6]", axis_w=2, gives="float32[2,6]"),
    Call("FCTransposed", X, "float32[12,5]", B, gives="float32[2,5]"),
    Call("FC", X, "float32[5,11]", B, error="11 input features, as W has, but X has 12"),
    Call("FC", X, W, "float32[4]", error="the bias"),
    Call("FC", X, W, B, axis=3, error="axis"),
    Call("FC", X, W, B, axis="1", error="axis to be an integer"),
    Call("FC", X, W, error="3 inputs"),
    Call("FCGradient", X, W, "float32[2,5]", gives=[W, B, X]),
    Call("FCTransposedGradient", X, "float32[12,5]", "float32[2,5]", gives=["float32[12,5]", B]),
)


def test_packed_weights_keep_their_sizes(tmp_path):
    net = op("FbGemmPack", "w", "packed") + op("FbFCPacked", "x packed b", "y")
    report = analyze(tmp_path, net, {"x": "float32[n,12]", "w": W, "b": B})
    assert report.values["y"].shape == ("n", 5)


def test_half_precision_needs_a_gpu(tmp_path):
    net = op("FC", "x w b", "y")
    inputs = {"x": "float16[2,12]", "w": "float16[5,12]", "b": "float16[5]"}
    assert [d.code for d in errors(analyze(tmp_path, net, inputs))] == ["dtype-mismatch"]
    report = analyze(tmp_path, "device_option { device_type: 1 }" + net, inputs)
    assert report.values["y"].type == "float16[2, 5]"
