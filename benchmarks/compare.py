"""Whole-process CPU time and peak memory of `inferlint check` beside its peers, as a table.

Without arguments it generates and measures the standard set of models.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

_LOAD = "import sys, onnx; model = onnx.load(sys.argv[1], load_external_data=False)\n"
_SCRIPTS = {
    "onnx": _LOAD + "onnx.shape_inference.infer_shapes(model, data_prop=True)",
    "onnxruntime": _LOAD + "from onnxruntime.tools import symbolic_shape_infer as s\n"
    "s.SymbolicShapeInference.infer_shapes(model, auto_merge=True)",
    "onnx-shape-inference": "import sys, onnx_ir, onnx_shape_inference as s\n"
    "s.infer_symbolic_shapes(onnx_ir.load(sys.argv[1]))",
}
COMMANDS = {"inferlint": [str(Path(sys.executable).with_name("inferlint")), "check"]} | {
    peer: [sys.executable, "-c", script] for peer, script in _SCRIPTS.items()
}

COMPARED = ("transformer 10", "transformer 100", "transformer 1000", "weights 1000")
STRESSES = (
    "functions 200", "loops 30", "wide 10000", "convs 128", "bigconst 1000000000000",
    "chain 100000", "nested 30",
)  # fmt: skip
"""Measured without the peers, which need not terminate on them."""


def measure(tool: str, model: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one run, which must succeed."""
    process = subprocess.Popen([*COMMANDS[tool], str(model)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{tool} exited with {os.waitstatus_to_exitcode(status)} on {model.name}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return usage.ru_utime + usage.ru_stime, kilobytes / 1024


def row(model: Path, peers: Sequence[str], runs: int) -> list[str]:
    """The tools take turns, so that a change in the machine's load hits them all."""
    rounds = [[measure(tool, model) for tool in ("inferlint", *peers)] for _ in range(runs)]
    ours, *theirs = results = [
        (statistics.median(seconds for seconds, _ in each), max(peak for _, peak in each))
        for each in zip(*rounds, strict=True)
    ]
    ratios = [f"{ours[i] / min(other[i] for other in theirs):.2f}" for i in (0, 1) if theirs]
    return [model.stem, *(f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in results), *ratios]


def generated(folder: Path, recipes: Sequence[str]) -> Iterator[Path]:
    """In a process of its own: a child's peak memory starts from that of its parent."""
    for recipe in recipes:
        path = folder / f"{recipe}.onnx"
        script = Path(__file__).with_name("generate.py")
        subprocess.run([sys.executable, script, *recipe.split(), path], check=True)
        yield path
        path.unlink()


def table(models: Iterator[Path], peers: Sequence[str], runs: int) -> None:
    header = ["Model", "inferlint", *peers, *(["Time ratio", "Memory ratio"] if peers else [])]
    print("|", " | ".join(header), "|\n|" + " --- |" * len(header))
    for model in models:
        print("|", " | ".join(row(model, peers, runs)), "|", flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--peers", nargs="*", choices=_SCRIPTS, default=list(_SCRIPTS))
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    if args.models:
        table(iter(args.models), args.peers, args.runs)
        return
    with tempfile.TemporaryDirectory() as folder:
        table(generated(Path(folder), COMPARED), args.peers, args.runs)
        table(generated(Path(folder), STRESSES), [], args.runs)


if __name__ == "__main__":
    main()
