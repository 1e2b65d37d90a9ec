"""The data of tensors: an error just where onnxruntime refuses the model, without reading it."""

import os

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from inferlint import analyze, annotate
from tests.models import write
from tests.runtime import parse, session

LARGE = 20_000
HASHES = "a" * 64, "b" * 64


def holding(tensor, reader="Identity (w)"):
    model = parse(f"g (float[1] x) => (y) {{ y = {reader} }}")
    model.graph.initializer.append(tensor)
    return model


def tensor(dtype="float32", count=3, **data):
    number = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return onnx.TensorProto(name="w", data_type=number, dims=[count], **data)


def external(**entries):
    data = [onnx.StringStringEntryProto(key=key, value=value) for key, value in entries.items()]
    return tensor(data_location=onnx.TensorProto.EXTERNAL, external_data=data)


def loads(path):
    try:
        onnxruntime.InferenceSession(path)
    except Exception:
        return False
    return True


def agrees(path):
    """The codes that a model gets, having checked that they say what onnxruntime does."""
    codes = [found.code for found in analyze(path).diagnostics]
    assert loads(path) == ("invalid-weights" not in codes)
    return codes


@pytest.mark.parametrize("count", [3, LARGE])
@pytest.mark.parametrize("off", [-1, 0, 1])
@pytest.mark.parametrize(
    ("dtype", "field", "item"),
    [
        ("float32", "raw_data", bytes(4)),
        ("float32", "float_data", [1]),
        ("float64", "double_data", [1]),
    ],
)
def test_inline_lengths(tmp_path, dtype, field, item, count, off):
    model = holding(tensor(dtype, count, **{field: item * (count + off)}))
    assert agrees(write(tmp_path / "m.onnx", model)) == (["invalid-weights"] if off else [])


@pytest.mark.parametrize(("length", "codes"), [(3, []), (5, ["invalid-weights"])])
def test_four_bit_elements_are_packed(tmp_path, length, codes):
    packed = onnx.TensorProto(name="w", data_type=22, dims=[5], raw_data=bytes(length))
    assert agrees(write(tmp_path / "m.onnx", holding(packed, "DequantizeLinear (w, x)"))) == codes


def test_a_tensor_that_nothing_reads_only_breaks_the_spec(tmp_path):
    model = holding(tensor(raw_data=bytes(8)), "Neg (x)")
    assert agrees(write(tmp_path / "m.onnx", model)) == ["breaks-spec"]


@pytest.mark.parametrize(
    ("entries", "is_valid"),
    [
        ({"location": "w.bin", "offset": "4", "length": "12"}, True),
        ({"location": "sub/../w.bin", "length": "0"}, True),
        ({"location": "w.bin", "offset": "8"}, False),
        ({"location": "w.bin", "offset": "-4"}, False),
        ({"location": "w.bin", "length": "8"}, False),
        ({"location": "w.bin", "base": ""}, False),
        ({"location": "../w.bin"}, False),
        ({"location": "link.bin"}, False),
        ({"location": "/w.bin"}, False),
        ({"location": "sub"}, False),
        ({}, False),
    ],
    ids=str,
)
def test_external_data(tmp_path, entries, is_valid):
    for name in ("w.bin", "m/w.bin", "m/sub/other"):
        write(tmp_path / name, bytes(16))
    (tmp_path / "m/link.bin").symlink_to("../w.bin")
    path = write(tmp_path / "m/m.onnx", holding(external(**entries)))
    assert agrees(path) == ([] if is_valid else ["invalid-weights"])


@pytest.mark.parametrize(
    ("declared", "codes"),
    [
        ("float[n]", []),
        ("float[]", []),
        ("float[4]", ["invalid-weights"]),
        ("double[3]", ["invalid-weights"]),
    ],
)
def test_an_initializer_fits_the_input_of_its_name(tmp_path, declared, codes):
    model = parse(f"g ({declared} w) => (y) <float[3] w = {{1, 2, 3}}> {{ y = Neg (w) }}")
    assert agrees(write(tmp_path / "m.onnx", model)) == codes


@pytest.mark.parametrize("indices", [[1, 2], [[1], [2]]])
def test_a_sparse_constant_has_elements(indices):
    model = parse("g (float[2, 3] x) => (y) { y = Reshape (x, w) }")
    values, at = (numpy_helper.from_array(np.array(a), "w") for a in ([3, 1], indices))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, at, [3]))
    (y,) = session(model).run(None, {"x": np.ones((2, 3), "float32")})
    assert analyze(model).outputs["y"].shape == y.shape


def test_an_unknown_group_in_a_large_file_is_skipped(tmp_path):
    data = holding(tensor(count=LARGE, raw_data=bytes(4 * LARGE))).SerializeToString()
    group = b"\xa3\x06" + b"\x3a\x01x" + b"\xa4\x06"  # Field 100, around a field 7.
    assert agrees(write(tmp_path / "m.onnx", group + data)) == []


@pytest.mark.parametrize("output", ["snapshot/model.onnx", "snapshot/new.onnx", "new.onnx"])
def test_a_cache_of_links_into_shared_blobs(tmp_path, output):
    contents = holding(external(location="model.data")).SerializeToString(), bytes(12)
    (tmp_path / "snapshot").mkdir()
    for name, blob, content in zip(("model.onnx", "model.data"), HASHES, contents, strict=True):
        write(tmp_path / "blobs" / blob, content)
        os.symlink(f"../blobs/{blob}", tmp_path / "snapshot" / name)
    assert agrees(tmp_path / "snapshot/model.onnx") == []
    annotate(tmp_path / "snapshot/model.onnx", tmp_path / output)
    assert agrees(tmp_path / output) == agrees(tmp_path / "snapshot/model.onnx") == []
    assert tuple(path.read_bytes() for path in sorted((tmp_path / "blobs").iterdir())) == contents
