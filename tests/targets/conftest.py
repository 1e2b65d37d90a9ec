import pytest

from inferlint import analyze
from tests.models import parse, write


@pytest.fixture
def judge(tmp_path):
    """What a target with this text says of a model."""

    def diagnostics(target, model):
        path = write(tmp_path / "npu.toml", f"format = 1\n{target}")
        found = analyze(parse(model) if isinstance(model, str) else model, target=path).diagnostics
        return [d for d in found if d.code.startswith("target-")]

    return diagnostics
