"""Write the shipped targets that are measured. Run it as `python -m scripts.generate_targets`.

    onnxruntime-cpu [FOLDER...]   from the installed onnxruntime, and an older one in each folder
    onnxruntime-cuda FOLDER       from onnxruntime-gpu; see scripts/targets/providers.py
    onnxruntime-webgpu FOLDER     from onnxruntime-ep-webgpu; the same
    NAME FOLDER                   from probes of the runtime in the folder, which takes many minutes
    ideep FACTS.json              from Caffe2's registry

A folder is filled by `pip install --target` or `npm install --prefix`. The limits that
`onnxruntime-cpu` includes are written by hand, as no registry has them. In the facts, `ideep` lists
the operators that are `native` and `fallback`, and `engine_only` maps those that need an engine to
its name.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from inferlint.targets import SHIPPED
from inferlint.targets.catalog import OLDER
from scripts.targets import providers, releases
from scripts.targets.document import Table, document, measured
from scripts.targets.probed import SETTINGS, probed
from scripts.targets.registry import NAME, Release


def ideep(path: Path) -> str:
    facts = json.loads(path.read_bytes())
    native, fallback, engines = (facts["ideep"][k] for k in ("native", "fallback", "engine_only"))
    kernels: list[Table] = [{"operators": sorted({*native} - {*engines})}]
    for engine in sorted({*engines.values()}):
        operators = sorted(name for name in engines if engines[name] == engine)
        kernels.append({"operators": operators, "attributes.engine": [engine]})
    kernels.append({"operators": sorted(fallback), "support": "fallback"})
    settings = {
        "description": "Caffe2's MKL-DNN backend",
        **measured(facts["source"]),
        "tensors.min-rank": 1,
        "tensors.otherwise": "fallback",
    }
    return document(settings, [{"domain": "caffe2", **k} for k in kernels])


def write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    targets = parser.add_subparsers(dest="target", required=True)
    targets.add_parser(NAME).add_argument("older", type=Path, nargs="*")
    targets.add_parser("ideep").add_argument("facts", type=Path)
    for name in providers.PROVIDERS:
        targets.add_parser(name).add_argument("packages", type=Path)
    for name in SETTINGS:
        options = targets.add_parser(name)
        options.add_argument("packages", type=Path)
        options.add_argument("--journal", type=Path, help="a folder to keep the answers in")
        options.add_argument("--effort", type=float, default=1, help="0 asks only about the seeds")
    arguments = parser.parse_args()
    path = SHIPPED / f"{arguments.target}.toml"
    if arguments.target == "ideep":
        write(path, ideep(arguments.facts))
    elif arguments.target in providers.PROVIDERS:
        write(path, providers.table(arguments.target, arguments.packages))
    elif arguments.target in SETTINGS:
        write(
            path, probed(arguments.target, arguments.packages, arguments.journal, arguments.effort)
        )
    else:
        newest = Release()
        write(path, releases.newest(newest))
        for name, text in releases.older(newest, map(Release, arguments.older)):
            write(OLDER / f"{name}.toml", text)


if __name__ == "__main__":
    main()
