import subprocess
import sys

from onnxruntime.capi.onnxruntime_pybind11_state import get_all_opkernel_def

from inferlint import signatures
from inferlint.engine.registry import find_rule, known_operators
from inferlint.ir.graph import Operator


def test_every_cpu_kernel_has_a_rule():
    kernels = {
        (k.domain, k.op_name)
        for k in get_all_opkernel_def()
        if k.provider == "CPUExecutionProvider"
    }
    ours = {(domain, name) for domain, name in kernels if domain.startswith("com.microsoft")}
    assert len(ours) > 80
    assert ours - {*known_operators()} == set()


def test_every_vendor_operator_of_the_default_domain_has_a_rule():
    names = {name for name in signatures.operators("") if signatures.history("", name)[0].vendor}
    assert "SimplifiedLayerNormalization" in names
    assert [name for name in names if not find_rule(Operator("", name, 1, 1))] == []


def test_every_rule_is_for_an_operator_that_onnxruntime_defines():
    ours = [key for key in known_operators() if key[0].startswith("com.microsoft")]
    assert [key for key in ours if not signatures.history(*key)] == []


def test_the_dialect_loads_before_the_standard_one_that_it_builds_on():
    code = """if True:
        from inferlint.engine.registry import find_rule
        from inferlint.ir.graph import Operator
        assert find_rule(Operator("com.microsoft", "Pad", 1, 1))"""
    subprocess.run([sys.executable, "-c", code], check=True)
