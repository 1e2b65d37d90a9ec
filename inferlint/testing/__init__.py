"""Test a rule against a real runtime, from a table of sample calls.

    test_rules = rule_tests(
        OpInfo("Relu", samples=[Sample("float32[2,3]")], errors=[Sample("bool[2]")]),
    )

Each sample is inferred three times: with its own sizes, with a symbol for each distinct size above
1, and with a symbol for every axis. Each result must agree with the runtime's.
"""

from __future__ import annotations

from collections.abc import Callable

import pytest

from inferlint.testing.compare import check_error, check_sample
from inferlint.testing.samples import Fed, OpInfo, Sample

__all__ = ["Fed", "OpInfo", "Sample", "rule_tests"]


def rule_tests(*infos: OpInfo) -> Callable[..., None]:
    """A pytest test with one case for each sample. Assign it to a name that starts with `test`."""
    cases = [
        pytest.param(check, info, sample, id=f"{info.op_type}-{kind}{index}")
        for info in infos
        for check, kind, samples in (
            (check_sample, "", info.samples),
            (check_error, "error", info.errors),
        )
        for index, sample in enumerate(samples)
    ]

    @pytest.mark.parametrize(("check", "info", "sample"), cases)
    def test(check: Callable[[OpInfo, Sample], None], info: OpInfo, sample: Sample) -> None:
        check(info, sample)

    return test
