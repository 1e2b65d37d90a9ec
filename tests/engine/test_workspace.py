"""An analysis leaves the process as it found it, from any number of threads."""

import gc
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

from inferlint import analyze
from inferlint.dims import memo
from inferlint.engine.workspace import workspace
from tests.models import UNKNOWN_OPERATOR, write
from tests.runtime import parse

FIRST_USE = """
import sys
from concurrent.futures import ThreadPoolExecutor
from inferlint import analyze

analyze("unknown.onnx")
sys.setswitchinterval(1e-6)
with ThreadPoolExecutor(8) as pool:
    for report in pool.map(analyze, ["fused.onnx"] * 8):
        print(*report.diagnostics)
"""


def windows(name):
    return parse(f"""g (float[1, 1, {name}] x, float[1, 1, 3] w) => (y) {{
        a = Conv <strides = [2]> (x, w) b = ConvTranspose <strides = [2]> (a, w)
        y = Add (x, b) }}""")


def test_threads_wait_for_a_dialect_that_another_is_loading(tmp_path):
    write(tmp_path / "unknown.onnx", parse(UNKNOWN_OPERATOR, more=', "com.example" : 1'))
    fused = "g (float[n] x) => (y) { y = com.microsoft.QuickGelu (x) }"
    write(tmp_path / "fused.onnx", parse(fused, more=', "com.microsoft" : 1'))
    assert subprocess.check_output([sys.executable, "-c", FIRST_USE], cwd=tmp_path).strip() == b""


def test_threads_agree_with_one_another():
    models = [windows(f"n{index % 3}") for index in range(12)]
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(lambda model: analyze(model).to_dict(), models))
    assert threaded == [analyze(model).to_dict() for model in models]


def test_the_recursion_limit_is_restored_when_work_overlaps():
    before, first, second = sys.getrecursionlimit(), workspace(), workspace()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    during = sys.getrecursionlimit()
    second.__exit__(None, None, None)
    assert sys.getrecursionlimit() == before < during


def test_models_with_new_symbols_leave_nothing_behind(monkeypatch):
    monkeypatch.setattr(memo, "MAX_CARRIED_OVER", 10)

    def kept_after(names):
        for name in names:
            analyze(windows(f"size_{name}"))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = kept_after(range(2)), kept_after(range(2, 6))
    finally:
        tracemalloc.stop()
    assert late - early < 100_000
