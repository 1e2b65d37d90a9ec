"""Files as people have them."""

import contextlib
import gzip
import io
import pickle
import random
import zipfile

import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import helper

from inferlint import InferlintError, analyze
from inferlint.readers.specs import read_spec
from inferlint.render import as_json
from tests.models import AT_MOST_512, CAFFE2, CLEAN, FAULTY, HEADER, ROOT, parse, write

LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


def zipped(name):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, "...")
    return buffer.getvalue()


def nested(depth):
    model = parse("net (bool c) => (bool y) {}")
    graph = model.graph
    for _ in range(depth):
        branch = graph.node.add(op_type="If").attribute.add(name="then_branch", type="GRAPH")
        graph = branch.g
        graph.name = "branch"
    return model


def with_weights():
    model = parse(CLEAN)
    model.graph.initializer.append(helper.make_tensor("w", 2, [10**5], bytes(10**5), raw=True))
    return model.SerializeToString()


@pytest.mark.parametrize("suffix", [".onnx", ".pb", ".onnxtxt", ".json"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (LFS, "git lfs pull"),
        (b"\n<!DOCTYPE html>\n<html>", "HTML page"),
        (zipped("model/data.pkl"), "PyTorch zip"),
        (zipped("notes.txt"), "a zip archive"),
        (gzip.compress(b"...", mtime=0), "gzip"),
        (pickle.dumps({"weight": [1]}, 2), "pickle"),
        (b'\x0a\0\0\0\0\0\0\0{"w": {}} ', "safetensors"),
        (b'\x80\x02\0\0\0\0\0\0{"w": {}} ', "safetensors"),
        (b"\x0a\x10\x0a\x01x\x12\x0bPlaceholder", "TensorFlow GraphDef"),
        (b'node {\n  name: "x"\n  op: "Placeholder"\n}', "TensorFlow GraphDef"),
        (b"\x14\0\0\0ORTM\0\0", ".ort format"),
        (CLEAN.encode("utf-16"), "UTF-16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_impostor_is_named(tmp_path, suffix, content, cause):
    path = write(tmp_path / f"model{suffix}", content)
    with pytest.raises(InferlintError, match=cause) as error:
        analyze(path)
    assert str(error.value).startswith(f"{path}: ")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.onnx", parse(CLEAN).SerializeToString()[:30], "truncated"),
        ("m.onnx", with_weights()[:90_000], "truncated"),
        ("m.onnx", "404: Not Found\n", "text that starts '404: Not Found'"),
        ("m.onnx", b"\x89PNG\r\n\x1a\n", "some other kind of file"),
        ("m.onnx", b"\x08\x0a", "it has no graph"),
        ("m.onnx", b"\x08\x0a\x3a\x02\x0a\x7f", "it is damaged"),
        ("m.onnx", nested(40), "nest to a depth of 40"),
        ("m.onnx", HEADER + CLEAN, r"rename it to \.onnxtxt"),
        ("m.onnxtxt", HEADER + CLEAN.replace("=>", "->"), "line: 2"),
        pytest.param(
            "m.onnxtxt",
            HEADER + "g () => () {" + "y = If (c) <b = g () => () {" * 10**5,
            "model",
            marks=pytest.mark.skipif(onnx.IR_VERSION < 14, reason="onnx's older parsers overflow"),
        ),
        ("m.textproto", "graph {" + "node { attribute { g {" * 1000, "nest too deep"),
        ("m.json", "[" * 10**5, "recursion depth|nest too deep"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_broken_model_gets_one_line(tmp_path, name, content, cause):
    with pytest.raises(InferlintError, match=cause) as error:
        analyze(write(tmp_path / name, content))
    assert "\n" not in str(error.value)


def test_what_is_no_file(tmp_path):
    cases = {
        tmp_path / "m.onnx": "No such file",
        tmp_path: "a folder",
        "\0": "not a path",
        3: "int",
    }
    for source, cause in cases.items():
        with pytest.raises(InferlintError, match=cause):
            analyze(source)


def test_an_init_net_that_was_not_pulled(tmp_path):
    write(tmp_path / "init_net.pb", LFS)
    with pytest.raises(InferlintError, match=r"init_net.pb: .*git lfs pull"):
        analyze(write(tmp_path / "predict_net.pbtxt", CAFFE2))


@pytest.mark.parametrize("form", ["onnxtxt", "textproto", "json"])
def test_text_as_windows_saves_it(tmp_path, form):
    model = parse(AT_MOST_512)
    onnx.save(model, plain := tmp_path / f"m.{form}")
    text = "\ufeff" + plain.read_text().replace("\n", "\r\n")
    report = analyze(write(tmp_path / f"my modèle.{form.upper()}", text))
    assert report.to_dict() == analyze(plain).to_dict()
    assert report.values == analyze(model).values


@pytest.mark.parametrize("name", [b"add", b"Add", b"rows", b"left"])
def test_names_that_are_not_utf8(tmp_path, name):
    graph = FAULTY.replace("[n,", "[rows,").replace("a,", "left,")
    data = parse(graph).SerializeToString().replace(name, b"\xe9" + name[1:])
    proto = onnx.ModelProto.FromString(data)
    for source in (write(tmp_path / "m.onnx", data), proto):
        assert "xe9" + name[1:].decode() in as_json(analyze(source).to_dict())
    assert proto.SerializeToString() == data


def test_an_undefined_result_of_a_function_that_is_not_utf8(tmp_path):
    model = parse("""g (float[2] x) => (float[2] y) { y = com.example.F (x) }
        <domain: "com.example", opset_import: ["" : 21]> F (i) => (lost) { o = Relu (i) }""")
    path = write(tmp_path / "m.onnx", model.SerializeToString().replace(b"lost", b"\xe9ost"))
    assert r"'\\xe9ost'" in analyze(path).diagnostics[0].message


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data))
        byte = rng.choice([rng.randrange(256), rng.randrange(16), rng.choice(data)])
        data[at : at + rng.choice([1, 1, 1, 1, 1, 0, 8])] = [byte]
    return bytes(data)


@pytest.mark.parametrize("suffix", [".onnx", ".onnxtxt", ".textproto", ".json"])
def test_damage_raises_nothing_but_inferlint_error(tmp_path, suffix):
    rng, path, analyzed = random.Random(suffix), tmp_path / f"m{suffix}", 0
    for fixture in sorted(ROOT.glob("fixtures/*.onnxtxt")):
        onnx.save(onnx.parser.parse_model(fixture.read_text()), path)
        data = path.read_bytes()
        for _ in range(30 if suffix == ".onnx" else 10):
            with contextlib.suppress(InferlintError):
                as_json(analyze(write(path, mutated(data, rng))).to_dict())
                analyzed += 1
    assert analyzed


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("?-19²٣n_, []\n").map("float32[{}]".format))
def test_a_spec_is_refused_or_reads_back(spec):
    with contextlib.suppress(InferlintError):
        declared = read_spec(spec)
        assert read_spec(str(declared)) == declared
