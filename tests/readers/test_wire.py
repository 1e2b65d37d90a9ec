"""The wire scanner against protobuf's parser, on whole, truncated and corrupted files."""

import io
import tracemalloc

import numpy as np
import onnx
import pytest
from google.protobuf.message import DecodeError
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import helper, numpy_helper

from inferlint import analyze
from inferlint.readers import wire
from inferlint.readers.onnx.messages import MODEL

SMALL = 48
DATA = (
    "raw_data",
    "float_data",
    "int32_data",
    "int64_data",
    "string_data",
    "double_data",
    "uint64_data",
)
seeded = settings(max_examples=150, derandomize=True, deadline=None)
randoms = st.randoms(use_true_random=True)


def a_tensor(rng):
    count = rng.choice([0, 1, 3, 40, 200])
    if rng.random() < 0.4:
        return numpy_helper.from_array(np.arange(count, dtype="float32"), "raw")
    dtype, item = rng.choice([(1, 0.5), (6, -1), (7, 2**40), (8, b"text"), (11, 0.25), (13, 7)])
    return helper.make_tensor("typed", dtype, [count], [item] * count)


def a_graph(rng, depth=2):
    def a_node():
        options = {"t": a_tensor(rng), "ts": [a_tensor(rng)], "ints": [*range(30)], "f": 0.5}
        options |= {"g": a_graph(rng, depth - 1)} if depth else {}
        chosen = rng.sample(sorted(options), rng.randint(0, 2))
        return helper.make_node(
            "Op",
            ["x"],
            ["y"],
            doc_string="d" * rng.choice([0, 99]),
            **{k: options[k] for k in chosen},
        )

    nodes = [a_node() for _ in range(rng.randint(0, 2))]
    return helper.make_graph(nodes, "g", [], [], [a_tensor(rng) for _ in range(rng.randint(0, 2))])


def a_model(rng):
    function = helper.make_function("local", "f", [], [], a_graph(rng, 1).node, [])
    return helper.make_model(a_graph(rng), functions=[function])


def tensors(message):
    if isinstance(message, onnx.TensorProto):
        yield message
    for field, value in message.ListFields():
        if field.type == field.TYPE_MESSAGE:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from tensors(inner)


def without_data(model):
    model.DiscardUnknownFields()
    for tensor in list(tensors(model)):
        for field in DATA:
            tensor.ClearField(field)
    return model.SerializeToString()


def skimmed(data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wire, "LARGE", SMALL)
        return onnx.ModelProto.FromString(wire.skim(io.BytesIO(data), MODEL))


@seeded
@given(randoms)
def test_only_the_data_of_large_tensors_goes(rng):
    model = a_model(rng)
    result = skimmed(model.SerializeToString())
    for tensor in list(tensors(model)):
        for field in DATA if tensor.ByteSize() > SMALL else ():
            tensor.ClearField(field)
    result.DiscardUnknownFields()  # The lengths of what was removed.
    assert result == model


@seeded
@given(randoms)
def test_a_truncated_file_is_refused_when_protobuf_refuses_it(rng):
    data = a_model(rng).SerializeToString()
    data = data[: rng.randrange(len(data))]
    try:
        expected = onnx.ModelProto.FromString(data)
    except DecodeError:
        with pytest.raises((wire.WireError, DecodeError)):
            skimmed(data)
    else:
        assert without_data(skimmed(data)) == without_data(expected)


@seeded
@given(randoms)
def test_a_corrupted_file_reads_as_in_protobuf_or_is_refused(rng):
    """Damage inside data that is skipped goes unnoticed, so only protobuf may refuse alone."""
    data = bytearray(a_model(rng).SerializeToString())
    for _ in range(rng.randint(1, 3)):
        data[rng.randrange(len(data))] = rng.randrange(256)
    results = []
    for parse in (skimmed, onnx.ModelProto.FromString):
        try:
            results.append(without_data(parse(bytes(data))))
        except (wire.WireError, DecodeError) as error:
            results.append(error)
    ours, theirs = results
    assert isinstance(theirs, DecodeError) or ours == theirs or "wire type" in str(ours)


def test_a_file_of_zeros_is_refused_at_once():
    with pytest.raises(wire.WireError, match="no valid number"):
        wire.skim(io.BytesIO(bytes(2 * wire.LARGE)), MODEL)


def test_weights_are_not_loaded(tmp_path):
    weight = numpy_helper.from_array(np.zeros((1024, 2048), "float32"), "w")
    nodes = [
        helper.make_node("Constant", [], ["k"], value=weight),
        helper.make_node("Add", ["k", "w"], ["y"]),
    ]
    onnx.save(
        helper.make_model(helper.make_graph(nodes, "g", [], [], [weight])), tmp_path / "m.onnx"
    )
    analyze(tmp_path / "m.onnx")
    tracemalloc.start()
    report = analyze(tmp_path / "m.onnx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert report.values["y"].shape == (1024, 2048)
    assert peak < len(weight.raw_data) / 8


@seeded
@given(randoms)
def test_what_was_skimmed_with_a_mark_can_be_put_back_after_a_change(rng):
    model = a_model(rng)
    data, mark = model.SerializeToString(), rng.randbytes(16)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wire, "LARGE", SMALL)
        changed = onnx.ModelProto.FromString(wire.skim(io.BytesIO(data), MODEL, mark))
    for each in (model, changed):
        each.graph.initializer.reverse()
        each.graph.doc_string = "longer than it was"
    pieces = wire.unskim(changed.SerializeToString(), mark)
    joined = b"".join(p if isinstance(p, bytes) else data[p.start : p.stop] for p in pieces)
    assert onnx.ModelProto.FromString(joined) == model
