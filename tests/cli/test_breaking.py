import json
import os
import subprocess

import numpy as np
import pytest

from tests.fixes.kit import model_of
from tests.models import write

SAME = "g (float[n,4] x) => (y) { y = Relu (x) }"
ANY_WIDTH = "g (float[n,w] x) => (y) { y = Relu (x) }"
PAIR = "g (float[{}] x, float[{}] z) => (y, v) {{ y = Relu (x) v = Relu (z) }}"
WITH_K = "g (float[n,4] x, float[4] k) => (y) {} {{ y = Add (x, k) }}"
DEFAULT = "<float[4] k = {1, 2, 3, 4}>"
RENAMED = "g (float[n,4] in) => (y) { y = Relu (in) }"

BREAKS = [
    (SAME, RENAMED, "'x' is gone; it seems to be named 'in'"),
    (SAME, "g (float[n,4] x) => (out) { out = Relu (x) }", "the output 'y' is gone"),
    (SAME, "g (double[n,4] x) => (y) { y = Cast <to = 1> (x) }", "and is float64[n, 4]"),
    (SAME, "g (float[1,4] x) => (y) { y = Relu (x) }", "and is float32[1, 4]"),
    (SAME, "g (float[n,4] x) => (y) { y = Cast <to = 10> (x) }", "and is float16"),
    (SAME, "g (float[n,4] x) => (y) { y = Concat <axis = 0> (x, x) }", "is float32[2 * n, 4]"),
    (SAME, WITH_K.format(""), "new required input 'k'"),
    (WITH_K.format(DEFAULT), WITH_K.format(""), "no longer has a default"),
    (PAIR.format("a", "b"), PAIR.format("a", "a"), "the input 'z'"),
    (
        ANY_WIDTH,
        """g (float[n,w] x) => (y) <int64[3] to = {0, -1, 2}> {
        r = Reshape (x, to) y = Flatten (r) }""",
        "now needs w % 2 == 0",
    ),
    (
        "g (int64[n] x) => (y) <float[3] t = {1,2,3}> { y = Gather (t, x) }",
        "g (int64[n] x) => (y) <float[2] t = {1,2}> { y = Gather (t, x) }",
        "up to 1, and no longer 2",
    ),
    (SAME, "g (float[n,4] x) => (y) { y = Relu (x) bad = Gemm (x, x, x, x) }", "it has an error"),
]
HARMLESS = [
    (SAME, "g (float[batch,4] x) => (y) { a = Neg (x) y = Sigmoid (a) }"),
    (SAME, ANY_WIDTH),
    ("g (float[1,4] x) => (y) { y = Relu (x) }", SAME),
    (SAME, "g (float[n,4] x) => (more, y) { y = Relu (x) more = Neg (x) }"),
    (SAME, WITH_K.format(DEFAULT)),
    (PAIR.format("a", "a"), PAIR.format("a", "b")),
    ("g (float[n] x) => (y) { y = NonZero (x) }",) * 2,
]


def diff(run, old, new, *flags):
    return run("diff", write("a.onnx", model_of(old)), write("b.onnx", model_of(new)), *flags)


@pytest.mark.parametrize(("old", "new", "words"), BREAKS)
def test_what_breaks_a_caller(run, old, new, words):
    result = diff(run, old, new, "--breaking")
    assert (result.exit_code, words in result.output) == (1, True), result.output


@pytest.mark.parametrize(("old", "new"), HARMLESS)
def test_what_does_not(run, old, new):
    result = diff(run, old, new, "--breaking")
    assert (result.exit_code, result.output) == (0, "Nothing breaks a caller.\n")


def test_two_folders(run):
    for name, text in {"a/same": SAME, "a/sub/changed": SAME, "a/gone": SAME}.items():
        write(f"{name}.onnx", model_of(text))
    for name, text in {"b/same": SAME, "b/sub/changed": RENAMED, "b/added": SAME}.items():
        write(f"{name}.onnx", model_of(text))
    result = run("diff", "a", "b", "--breaking", "--format", "json")
    counts = {file["path"]: len(file["breaking"]) for file in json.loads(result.output)["files"]}
    assert (result.exit_code, counts) == (
        1,
        {"gone.onnx": 1, "same.onnx": 0, "sub/changed.onnx": 1},
    )


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def test_against_a_revision(run, monkeypatch):
    git("init")
    assert run("diff", "--breaking", "--against", "HEAD").exit_code == 0
    write("models/é.onnx", model_of(SAME))
    write("models/v1.onnx", model_of(SAME))
    write("notes.pb", b"no net")
    os.symlink("v1.onnx", "models/latest.onnx")
    git("add", ".")
    git("commit", "-m", "first")
    write("models/é.onnx", model_of(ANY_WIDTH))
    write("notes.pb", b"still none")
    assert (
        run("diff", "--breaking", "--against", "HEAD").output == "Compared 1 model: none failed.\n"
    )
    write("models/v2.onnx", model_of(RENAMED))
    os.remove("models/latest.onnx")
    os.symlink("v2.onnx", "models/latest.onnx")
    monkeypatch.chdir("models")
    result = run("diff", "--breaking", "--against", "HEAD", "latest.onnx")
    assert (result.exit_code, "'x' is gone" in result.output) == (1, True)
    for words in (
        ["--against", "nowhere"],
        ["--against=--output=x"],
        ["--against", "HEAD", "typo"],
    ):
        assert run("diff", "--breaking", *words).exit_code == 2


def test_a_summary_counts_what_a_conversion_did(run):
    text = "g ({0}[n,4] x) => (y) {{ a = Add (x, eps) m = Mul (a, big) y = {1} (m, w) }}"
    with np.errstate(over="ignore"):
        for name, dtype, last in (("a", "float32", "MatMul"), ("b", "float16", "Gemm")):
            constants = {"eps": 1e-12, "big": -1e9, "w": np.ones((4, 4))}
            arrays = {key: np.array(value).astype(dtype) for key, value in constants.items()}
            write(f"{name}.onnx", model_of(text.format(dtype.replace("32", ""), last), **arrays))
    result = run("diff", "a.onnx", "b.onnx", "--summary")
    lines = {" ".join(line.split()) for line in result.output.splitlines()}
    assert result.exit_code == 1
    assert lines >= {
        "input x float32[n, 4] -> float16[n, 4]",
        "MatMul 1 -> 0",
        "Gemm 0 -> 1",
        "float16 values 0 -> 3",
        "eps became zero from 1e-12",
        "big became infinite from -1e+09",
        "weights 72 bytes -> 36 bytes -50.00%",
    }
    assert run("diff", "a.onnx", "a.onnx", "--summary").exit_code == 0
