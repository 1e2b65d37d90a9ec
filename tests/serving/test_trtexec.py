"""Optimization profiles. onnxruntime runs the model at each of their shapes."""

import shlex

import numpy as np
import onnxruntime
import pytest

from tests.models import CLEAN, parse, write

HALVES = """net (float[batch, n] x) => (float[batch, ?, 6] y) <int64[3] to = {0, -1, 6}> {
    y = Reshape (x, to) }"""
CACHE = """net (float[past] a, float[seq] b, float[total] mask) => (float[?] y) {
    joined = Concat <axis = 0> (a, b)
    y = Concat <axis = 0> (joined, mask) }"""
TIED = """net (float[past, 1] a, float[seq, 1] b, float[total, 1] mask) => (float[?, 2] y) {
    joined = Concat <axis = 0> (a, b)
    y = Concat <axis = 1> (joined, mask) }"""


@pytest.fixture
def profile(run):
    def shapes(model, *flags):
        path = write("m.onnx", parse(model) if isinstance(model, str) else model)
        result = run("shapes", path, "--format", "trtexec", *flags)
        assert result.exit_code == 0, result.output
        session, points = onnxruntime.InferenceSession(path), []
        for flag in shlex.split(result.stdout):
            specs = (spec.rpartition(":") for spec in flag.partition("=")[2].split(","))
            point = {name: tuple(map(int, sizes.split("x"))) for name, _, sizes in specs}
            session.run(None, {name: np.zeros(shape, np.float32) for name, shape in point.items()})
            points.append(point)
        return {name: [point[name] for point in points] for name in points[0]}

    return shapes


def test_the_shapes_meet_the_contract_and_the_assumptions(profile):
    shapes = profile(HALVES, "--assume", "2 <= batch <= 16", "--assume", "10 <= n <= 100")
    assert shapes == {"x": [(2, 12), (8, 48), (16, 96)]}


def test_an_axis_without_a_bound_gets_a_default_and_a_note(profile, run):
    assert profile(HALVES) == {"x": [(1, 6), (4, 510), (8, 1020)]}
    assert "nothing bounds batch and n" in run("shapes", "m.onnx", "--format", "trtexec").stderr


def test_an_axis_that_the_user_fixes_is_still_listed(profile):
    assert profile(CLEAN, "--dim", "batch=3") == {"x": [(3, 4)] * 3}


def test_axes_share_a_joint_bound(profile):
    shapes = profile(CACHE, "--assume", "past + seq <= 512", "--dim", "total=1")
    (past,), (seq,) = shapes["a"][-1], shapes["b"][-1]
    assert past + seq == 512
    assert min(past, seq) > 200


def test_tied_axes_grow_together(profile):
    shapes = profile(TIED, "--assume", "total <= 100")
    assert shapes["mask"][::2] == [(2, 1), (100, 1)]
    assert all(points == sorted(points) for points in shapes.values())


def renamed(name):
    model = parse(CLEAN)
    model.graph.input[0].name = model.graph.node[0].input[0] = name
    return model


@pytest.mark.parametrize("name", ["input:0", 'a b; $(id) `id` "é" \\'])
def test_a_name_stays_text_in_a_shell(profile, name):
    assert list(profile(renamed(name))) == [name]


@pytest.mark.parametrize("name", ["a,b", "a'b", "a\nb", "##[error]"])
def test_a_name_that_trtexec_cannot_take_is_refused(run, name):
    result = run("shapes", write("m.onnx", renamed(name)), "--format", "trtexec")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "rename that input" in result.stderr


def test_a_static_model_needs_no_flags(run):
    result = run("shapes", write("m.onnx", parse(CLEAN.replace("batch", "1"))), "--format=trtexec")
    assert (result.exit_code, result.stdout) == (0, "")
