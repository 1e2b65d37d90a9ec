"""Mistakes in a rule are named, and do not pass for a clean result."""

import pytest

from inferlint import InferlintError, analyze
from inferlint.engine.plugins import load_file
from inferlint.engine.registry import Registry, Subject, find_rule, registrar
from inferlint.ir.graph import Operator
from inferlint.rules import register_code, rule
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


def test_the_default_domain_has_two_names():
    rule("OnlyInThisTest", domain="ai.onnx")(lambda c, x: x)
    report = analyze(parse("g (float[4] x) => (float[] y) { y = OnlyInThisTest (x) }"))
    assert report.values["y"].shape == (4,)


def test_a_rules_file_cannot_end_the_check(tmp_path):
    (tmp_path / "quits.py").write_text("raise SystemExit(0)")
    with pytest.raises(InferlintError, match="did not load"):
        load_file(tmp_path / "quits.py")


def test_a_built_in_rule_cannot_be_registered_twice():
    registry, relu = Registry(), Subject("shape", "", "Relu")
    registry.add(relu, 1, print, is_built_in=True)
    registry.add(relu, 7, print, is_built_in=True)
    with pytest.raises(ValueError, match="Relu already has a built-in shape rule since opset 7"):
        registry.add(relu, 7, len, is_built_in=True)


def test_a_rule_from_outside_wins_even_if_it_came_first():
    registry, relu = Registry(), Subject("shape", "", "Relu")
    registry.add(relu, 1, len, is_built_in=False)
    registry.add(relu, 1, print, is_built_in=True)
    registry.add(relu, 7, repr, is_built_in=True)
    assert [registry.find(relu, opset) for opset in (6, 7)] == [len, repr]


def test_the_kinds_of_rule_stand_side_by_side():
    registrar("cost", ("Priced",), 1, "test.registry")(len)
    rule("Priced", domain="test.registry")(print)
    priced = Operator("test.registry", "Priced", 1, 1)
    assert [find_rule(priced, kind) for kind in ("shape", "cost", "rows")] == [print, len, None]


def test_a_code_that_nobody_registered_is_a_warning_or_an_error():
    @rule("Fussy", domain="test.registry")
    def fussy(c, x):
        c.warn("my-code", "it is odd")
        c.fail("more", code="my-other-code")

    text = "g (float[4] x) => (float[] y) { y = test.registry.Fussy (x) }"
    found = analyze(parse(text, more=', "test.registry" : 1')).diagnostics
    assert [d[:2] for d in found] == [("my-code", "warning"), ("my-other-code", "error")]


@pytest.mark.parametrize(
    "arguments", [("shape-mismatch", "note"), ("two words", "note"), ("mine", "fatal")]
)
def test_a_bad_code_is_refused(arguments):
    with pytest.raises(ValueError, match=r"code|severity"):
        register_code(*arguments, "Summary.")
