"""Write the shipped targets that come from a runtime's own registry.

    python scripts/generate_targets.py onnxruntime-cpu
    python scripts/generate_targets.py ideep FACTS.json

The first asks the installed onnxruntime; the limits that its file includes are written by hand, as
no registry has them. For the second, the file's `ideep` lists the operators that are
`native` and `fallback`, and `engine_only` maps those that need an engine to its name.
"""

from __future__ import annotations

import argparse
import json
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, groupby
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as registry

from inferlint.signatures import UNBOUNDED, Signature, signature_at
from inferlint.signatures.schemas import type_name
from inferlint.targets import FORMAT, SHIPPED, STANDARD_DOMAIN

Types = dict[str, set[str]]

EMPTY = "g (float x) => (float x) {}"
OWN_FUNCTIONS = {("com.microsoft", name) for name in ("FastGelu", "Gelu", "QuickGelu")}


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{k} = {toml(v)}" for k, v in value.items()) + " }"
    return json.dumps(value)


def lines(table: dict[str, Any]) -> str:
    """A line for each key, or several for a long list."""
    text = ""
    for key, value in table.items():
        line = f"{key} = {toml(value)}"
        if len(line) > 100 and isinstance(value, list):
            items = textwrap.indent(textwrap.fill(toml(value)[1:-1] + ",", 96), "    ")
            line = f"{key} = [\n{items}\n]"
        text += line + "\n"
    return text


def document(source: str, settings: dict[str, Any], kernels: list[dict[str, Any]]) -> str:
    head = f"# Written by scripts/generate_targets.py from {source}.\n"
    entries = (f"\n[[kernels]]\n{lines(kernel)}" for kernel in kernels)
    return head + lines({"format": FORMAT, **settings}) + "".join(entries)


def ideep(path: Path) -> str:
    facts = json.loads(path.read_bytes())
    native, fallback, engines = (facts["ideep"][k] for k in ("native", "fallback", "engine_only"))
    kernels: list[dict[str, Any]] = [{"operators": sorted({*native} - {*engines})}]
    for engine in sorted({*engines.values()}):
        operators = sorted(name for name in engines if engines[name] == engine)
        kernels.append({"operators": operators, "attributes.engine": [engine]})
    kernels.append({"operators": sorted(fallback), "support": "fallback"})
    settings = {
        "description": "Caffe2's MKL-DNN backend",
        "checked": {"how": "measured", "source": facts["source"]},
        "tensors.min-rank": 1,
        "tensors.otherwise": "fallback",
    }
    return document(facts["source"], settings, [{"domain": "caffe2", **k} for k in kernels])


def onnxruntime_cpu() -> str:
    standard = onnx.defs.C.schema_version_map()
    domains = {schema.domain for schema in registry.get_all_operator_schema()} | {*standard}
    newest = {domain: newest_opset(domain, standard[""][1]) for domain in sorted(domains)}
    definitions = defaultdict(list)
    for definition in registry.get_all_opkernel_def():
        if definition.provider == "CPUExecutionProvider":
            definitions[definition.domain, definition.op_name].append(definition)
    # A Constant becomes an initializer as the model is loaded, and so needs no kernel.
    operators: dict[tuple[str, str], list[str]] = defaultdict(list, {("", "{}"): ["Constant"]})
    for (domain, name), found in sorted(definitions.items()):
        for limits in entries(domain, name, found, newest.get(domain, 1)):
            operators[domain, json.dumps(limits)].append(name)
    kernels = [
        ({"domain": domain} if domain else {}) | {"operators": sorted(names)} | json.loads(limits)
        for (domain, limits), names in operators.items()
    ]
    settings = {
        "description": "onnxruntime, CPU provider",
        "version": onnxruntime.__version__.rpartition(".")[0],
        "checked": {"how": "measured", "source": f"onnxruntime {onnxruntime.__version__}"},
        "include": [f"included/onnxruntime-cpu-{part}.toml" for part in ("standard", "microsoft")],
        "min-ir-version": 1,
        "max-ir-version": newest_ir_version(),
        **{f'max-opsets."{domain or STANDARD_DOMAIN}"': opset for domain, opset in newest.items()},
        "casts.float16": "float32",
        "expands-functions": True,
        "needs-all-function-outputs": True,
    }
    return document(f"onnxruntime {onnxruntime.__version__}", settings, kernels)


def loads(domain: str, opset: int, graph: str, ir_version: int = 8) -> bool:
    imports = ", ".join(f'"{name}": {version}' for name, version in {"": 21, domain: opset}.items())
    text = f"<ir_version: {ir_version}, opset_import: [{imports}]> {graph}"
    try:
        onnxruntime.InferenceSession(onnx.parser.parse_model(text).SerializeToString())
    except (registry.Fail, registry.NotImplemented):
        return False
    return True


def newest_opset(domain: str, opset: int) -> int:
    """The newest opset, from this one down, that onnxruntime loads a model of."""
    return next(older for older in range(opset, 0, -1) if loads(domain, older, EMPTY))


def newest_ir_version() -> int:
    return next(version for version in count(8) if not loads("", 21, EMPTY, version + 1))


def expanded(domain: str, name: str) -> list[Types]:
    """The types that load through a function body of onnxruntime's own, which it does not list."""
    if (domain, name) not in OWN_FUNCTIONS:
        return []
    graph = "g ({0}[2] x) => ({0}[2] y) {{ y = {1}.{2} (x) }}"
    wide = (t for t in ("double", "bfloat16") if loads(domain, 1, graph.format(t, domain, name)))
    return [{"T": {*map(type_name, wide)}}]


def entries(domain: str, name: str, definitions: list[Any], newest: int) -> Iterator[Any]:
    """The limits of an operator's kernels. Opsets that have the same ones share an entry."""

    def kernels_at(opset: int) -> list[dict[str, list[str]]]:
        signature = signature_at(domain, name, opset)
        if signature is None:
            return []
        found = [types_of(d, signature) for d in definitions if serves(d, signature.since)]
        return [narrower(types, signature) for types in merged(found + expanded(domain, name))]

    for kernels, run in groupby(range(1, newest + 1), kernels_at):
        opsets = list(run)
        span = {"min-opset": opsets[0]} if opsets[0] > 1 else {}
        span |= {"max-opset": opsets[-1]} if opsets[-1] < newest else {}
        for types in kernels:
            yield span | {f"types.{variable}": names for variable, names in types.items()}


def serves(definition: Any, version: int) -> bool:
    """A kernel with no last version is for its first alone: a later one may mean something else."""
    first, last = definition.version_range
    return bool(first <= version <= (first if last == UNBOUNDED else last))


def types_of(definition: Any, signature: Signature) -> Types:
    """What the kernel takes for each type variable, of the types that the signature allows."""
    limits = {v: {*map(type_name, names)} for v, names in definition.type_constraints.items()}
    return {v: {*names} & limits.get(v, {*names}) for v, names in signature.types.items()}


def merged(kernels: list[Types]) -> list[Types]:
    """Kernels that differ in one type variable become one."""
    kept: list[Types] = []
    for kernel in (kernel for kernel in kernels if all(kernel.values())):
        twin = next((k for k in kept if sum(k[v] != kernel[v] for v in k) <= 1), None)
        if twin is None:
            kept.append(kernel)
        else:
            twin.update({v: twin[v] | kernel[v] for v in twin})
    return kept if len(kept) == len(kernels) else merged(kept)


def narrower(types: Types, signature: Signature) -> dict[str, list[str]]:
    return {v: sorted(names) for v, names in types.items() if names != {*signature.types[v]}}


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a shipped target.")
    targets = parser.add_subparsers(dest="target", required=True)
    targets.add_parser("onnxruntime-cpu")
    targets.add_parser("ideep").add_argument("facts", type=Path)
    arguments = parser.parse_args()
    text = ideep(arguments.facts) if arguments.target == "ideep" else onnxruntime_cpu()
    (SHIPPED / f"{arguments.target}.toml").write_text(text, "utf-8", newline="\n")


if __name__ == "__main__":
    main()
