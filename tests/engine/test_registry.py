"""Mistakes in a rule are named, and do not pass for a clean result."""

import pytest

from inferlint import InferlintError, analyze
from inferlint.engine.plugins import load_file
from inferlint.engine.registry import all_rules
from inferlint.rules import rule
from tests.runtime import parse


def test_a_float_dim_is_a_crash_of_the_rule():
    @rule("Halve", domain="test.registry")
    def halve(c, x):
        return x.with_shape([x.shape[0] / 2])

    text = "g (float[4] x) => (float[] y) { y = test.registry.Halve (x) }"
    (error,) = analyze(parse(text, more=', "test.registry" : 1')).diagnostics
    assert error.code == "rule-crashed"
    assert error.message.startswith("halve (test_registry.py:")


def test_the_decorator_needs_its_parentheses():
    with pytest.raises(TypeError, match="names of operators"):
        rule(lambda c, x: x)


def test_the_default_domain_has_two_names(monkeypatch):
    monkeypatch.setitem(all_rules(), ("", "OnlyInThisTest"), {})
    rule("OnlyInThisTest", domain="ai.onnx")(lambda c, x: x)
    report = analyze(parse("g (float[4] x) => (float[] y) { y = OnlyInThisTest (x) }"))
    assert report.values["y"].shape == (4,)


def test_a_rules_file_cannot_end_the_check(tmp_path):
    (tmp_path / "quits.py").write_text("raise SystemExit(0)")
    with pytest.raises(InferlintError, match="did not load"):
        load_file(tmp_path / "quits.py")
