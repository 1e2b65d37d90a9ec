import json
import tracemalloc

import pytest
from onnx import helper

import inferlint
from inferlint.readers.caffe2 import init_net_beside, is_net, read_net
from inferlint.readers.caffe2.messages import load, parse_text
from tests.rules.caffe2.nets import errors, op

PREDICT = 'name: "net"\n' + op("FC", "data w b", "y") + op("Relu", "y", "y")
INIT = op("XavierFill", "", "w", shape=[4, 3]) + op("ConstantFill", "", "b", shape=[4])
DATA = {"data": "float32[n,3]"}


def write(path, text):
    binary = path.suffix == ".pb"
    path.write_bytes(parse_text(text).SerializeToString() if binary else text.encode())
    return path


@pytest.fixture(params=[".pb", ".pbtxt"])
def predict(request, tmp_path):
    write(tmp_path / "init_net.pb", INIT)
    return write(tmp_path / f"predict_net{request.param}", PREDICT)


def test_the_init_net_beside_it_is_used(predict):
    assert init_net_beside(predict).name == "init_net.pb"
    assert inferlint.analyze(predict, DATA).values["y"].shape == ("n", 4)


def test_a_given_init_net_comes_first(predict, tmp_path):
    other = write(tmp_path / "weights.pbtxt", INIT.replace("4", "7"))
    assert inferlint.analyze(predict, DATA, init_net=other).values["y"].shape == ("n", 7)


def test_value_info_gives_the_inputs_unless_the_user_does(predict):
    predict.with_name("value_info.json").write_text(json.dumps({"data": [1, [8, 3]]}))
    assert inferlint.analyze(predict).values["y"].shape == (8, 4)
    assert inferlint.analyze(predict, DATA).values["y"].shape == ("n", 4)


@pytest.mark.parametrize("content", ["{", "[]", '{"data": [1]}', '{"data": [1, ["n"]]}'])
def test_bad_value_info_is_named(predict, content):
    predict.with_name("value_info.json").write_text(content)
    with pytest.raises(inferlint.InferlintError, match=r"value_info\.json"):
        inferlint.analyze(predict)


def test_an_input_without_a_shape_is_one_error(predict):
    (error,) = errors(inferlint.analyze(predict))
    assert error.code == "not-inferred"
    assert "--input 'data=" in error.help


def test_a_placeholder_in_the_init_net_is_no_shape(predict):
    write(predict.with_name("init_net.pb"), INIT + op("ConstantFill", "", "data", shape=[1]))
    assert [d.code for d in errors(inferlint.analyze(predict))] == ["not-inferred"]


def test_a_fed_blob_overrides_the_init_net(predict):
    report = inferlint.analyze(predict, DATA | {"w": "float32[k,3]", "b": "float32[k]"})
    assert list(report.values) == ["y"]
    assert report.values["y"].shape == ("n", "k")


def test_blobs_are_renamed_to_single_assignment(predict):
    model = read_net(predict)
    written = [name for node in model.graph.nodes for name in node.outputs]
    assert len(set(written)) == 4
    assert [model.shown(name) for name in written] == ["w", "b", "y", "y"]
    labels = [node.label for node in model.graph.nodes]
    assert labels == ["init_net/XavierFill#0", "init_net/ConstantFill#1", "FC#0", "Relu#1"]


def test_a_blob_may_be_named_like_a_renamed_one(tmp_path):
    net = op("Transpose", "x", "x") + op("Relu", "x@1", "y") + op("Relu", "x", "z")
    inputs = {"x": "float32[2,3]", "x@1": "float32[5]"}
    values = inferlint.analyze(write(tmp_path / "net.pbtxt", net), inputs).values
    assert {name: value.shape for name, value in values.items()} == {
        "x": (3, 2),
        "y": (5,),
        "z": (3, 2),
    }


def test_operators_may_share_a_name(tmp_path):
    path = write(tmp_path / "net.pbtxt", 'op { name: "a" input: "x" output: "x" type: "Relu" }' * 2)
    assert not errors(inferlint.analyze(path, {"x": "float32[2]"}))


def test_an_unlisted_input_is_a_fault_if_others_are_listed(tmp_path):
    path = write(tmp_path / "net.pbtxt", op("Add", "x typo", "y") + 'external_input: "x"')
    (error,) = errors(inferlint.analyze(path, {"x": "float32[2]"}))
    assert (error.code, "typo" in error.message) == ("invalid-graph", True)


def test_a_fault_has_its_line_and_its_python_source(tmp_path):
    trace = r'debug_info: "  File \"model.py\", line 12, in build\n"'
    path = write(tmp_path / "net.pbtxt", f'\n\nop {{ input: "x" output: "y" type: "FC" {trace} }}')
    (error,) = errors(inferlint.analyze(path, {"x": "float32[2]"}))
    assert (error.line, str(error.source)) == (3, "model.py:12")


def test_text_with_a_byte_order_mark_comments_and_crlf(tmp_path):
    path = write(tmp_path / "net.pbtxt", "\ufeff# A net.\n" + PREDICT.replace("\n", "\r\n"))
    assert is_net(path)
    assert [each.type for each in load(path).op] == [b"FC", b"Relu"]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"junk",
        helper.make_model(
            helper.make_graph([], "g", [], []), producer_name="x"
        ).SerializeToString(),
        b'ir_version: 8 graph { node { input: "x" op_type: "Relu" } }',
        b'node { name: "x" op: "Placeholder" }',
        b"\x0a\x10\x0a\x01x\x12\x0bPlaceholder\x12\x02\x0a\x00",
        b'name: "LeNet" layer { name: "data" type: "Input" }',
        b'op { name: "Abs" input_arg { name: "x" } }',
    ],
)
def test_other_files_are_not_nets(tmp_path, content):
    (tmp_path / "file.pb").write_bytes(content)
    assert not is_net(tmp_path / "file.pb")


def test_a_missing_file_is_not_a_net(tmp_path):
    assert not is_net(tmp_path / "absent.pb")


def test_a_truncated_net_is_refused(predict):
    predict.write_bytes(predict.read_bytes()[:-3])
    with pytest.raises(inferlint.InferlintError, match="Caffe2 net"):
        inferlint.analyze(predict)


def test_deep_nesting_is_refused(tmp_path):
    text = 'op { input: "c" type: "If" arg { name: "then_net" n { ' * 500 + "} } }" * 500
    with pytest.raises(inferlint.InferlintError, match="too deep"):
        inferlint.analyze(write(tmp_path / "net.pbtxt", text))


@pytest.mark.parametrize("suffix", [".pb", ".pbtxt"])
def test_large_values_are_never_built(tmp_path, suffix):
    count = 400_000
    text = op("GivenTensorFill", "", "w", values=[0.25], shape=[count])
    text += op("Int8GivenTensorFill", "", "q", shape=[100_000], values='}"' * 50_000)
    text += op("GivenTensorInt64Fill", "", "dims", shape=[2], values=[4, 7])
    text += op("XavierFill", "dims", "y", input_as_shape=1)
    net, path = parse_text(text), tmp_path / f"net{suffix}"
    net.op[0].arg[0].floats[:] = [0.25] * count
    text = text.replace("floats: 0.25", "floats: 0.25 # }\n" * count)
    path.write_bytes(net.SerializeToString() if suffix == ".pb" else text.encode())
    tracemalloc.start()
    size = load(path).ByteSize()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size < 1000
    assert peak < 1_000_000
    shapes = [value.shape for value in inferlint.analyze(path).values.values()]
    assert shapes == [(count,), (100_000,), (2,), (4, 7)]


@pytest.mark.parametrize("offset", range(0, 320, 16))
def test_skimming_keeps_all_else_wherever_a_window_ends(tmp_path, offset):
    small = op("GivenTensorIntFill", "", "a", shape=[2], values=[1, 2])
    large = op("GivenTensorIntFill", "", "b", values=[1] * 2000, shape=[2000])
    path = write(tmp_path / "net.pbtxt", f'name: "n" {" " * (65_200 + offset)}{large}{small}')
    expected = parse_text('name: "n"' + large + small)
    expected.op[0].arg[0].Clear()
    assert load(path) == expected


def test_other_long_arguments_are_kept(tmp_path):
    path = write(tmp_path / "net.pb", op("Bucketize", "x", "y", boundaries=[0.5] * 14_000))
    assert len(load(path).op[0].arg[0].floats) == 14_000
