"""Every operator of the installed `onnx` has a signature, a rule and tests."""

import importlib
import json
from pathlib import Path

import onnx
import pytest

from inferlint import signatures
from inferlint.engine.registry import find_rule
from inferlint.ir.graph import Operator
from inferlint.signatures.schemas import describe
from inferlint.testing import OpInfo
from tests.rules.nets import Net

SCHEMAS = onnx.defs.get_all_schemas_with_history()
DOMAINS = sorted({schema.domain for schema in SCHEMAS})
WITH_TESTS_OF_THEIR_OWN = {
    ("", "If"),  # tests/engine
    ("", "Loop"),
    ("", "Scan"),
    ("", "ImageDecoder"),  # onnx/test_vision.py: onnxruntime cannot run it.
}


def test_every_operator_version_has_a_rule():
    versions = [(s.domain, s.name, s.since_version) for s in SCHEMAS if not s.deprecated]
    assert [version for version in versions if find_rule(Operator(*version, 1)) is None] == []


def test_every_operator_has_a_valid_sample():
    sampled = set(WITH_TESTS_OF_THEIR_OWN)
    for case in _cases():
        if isinstance(case, OpInfo) and case.samples:
            sampled.add((case.domain, case.op_type))
        elif isinstance(case, Net) and not case.error:
            sampled |= {(node.domain, node.op_type) for node in case.model.graph.node}
    assert sorted({(s.domain, s.name) for s in SCHEMAS} - sampled) == []


def _cases():
    """The arguments of the parametrized tests of the standard domains."""
    for path in Path(__file__).parent.glob("onnx*/test_*.py"):
        module = importlib.import_module(f"tests.rules.{path.parent.name}.{path.stem}")
        tests = (test for name, test in vars(module).items() if name.startswith("test"))
        for mark in (mark for test in tests for mark in getattr(test, "pytestmark", ())):
            for case in mark.args[1] if mark.name == "parametrize" else ():
                yield from case.values if isinstance(case, type(pytest.param())) else [case]


@pytest.mark.parametrize("domain", DOMAINS, ids=lambda domain: domain or "ai.onnx")
def test_signature_table_matches_the_installed_onnx(domain):
    """If this fails after an upgrade, run scripts/generate_signatures.py."""
    installed = {
        (s.name, s.since_version): signatures.Signature.from_json(
            json.loads(json.dumps(describe(s)))
        )
        for s in SCHEMAS
        if s.domain == domain
    }
    tabled = {
        (name, signature.since): signature._replace(takes_any_attribute=False)
        for name in signatures.operators(domain)
        for signature in signatures.history(domain, name)
        if not signature.vendor
    }
    assert tabled == installed
    assert signatures.newest_opset(domain) == onnx.defs.C.schema_version_map()[domain][1]
