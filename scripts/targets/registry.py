"""The releases of `onnxruntime-cpu`, from the kernels and schemas that each has registered."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import count, groupby
from pathlib import Path

import onnx

from inferlint.signatures import UNBOUNDED, Signature, signature_at
from inferlint.signatures.schemas import type_name
from inferlint.targets import STANDARD_DOMAIN
from scripts.targets.document import Key, Table, measured
from scripts.targets.runtime import Runtime

Types = dict[str, set[str]]

NAME = "onnxruntime-cpu"
EMPTY = "g (float x) => (float x) {}"
OWN_FUNCTIONS = {("com.microsoft", name) for name in ("FastGelu", "Gelu", "QuickGelu")}


class Release:
    """The one in a folder of packages, or else the installed one."""

    def __init__(self, packages: Path | None = None) -> None:
        self.packages = packages
        with closing(Runtime(NAME, packages)) as self._runtime:
            self.version = self._runtime.version
            registry = self._runtime.registry
            self.schemas = {(it["domain"], it["name"]): it for it in registry["schemas"]}
            standard = onnx.defs.C.schema_version_map()
            domains = sorted({domain for domain, _ in self.schemas} | {*standard})
            self.opsets = {it: self._newest_opset(it, standard[""][1]) for it in domains}
            self.ir_version = next(n for n in count(8) if not self._loads("", 13, EMPTY, n + 1))
            # A Constant becomes an initializer as the model is loaded, and so needs no kernel.
            self._definitions: dict[Key, list[Table]] = defaultdict(list, {("", "Constant"): []})
            for definition in registry["kernels"]:
                self._definitions[definition["domain"], definition["name"]].append(definition)
            self._expanded = {key: self._expanded_types(*key) for key in OWN_FUNCTIONS}

    @property
    def minor(self) -> str:
        return self.version.rpartition(".")[0]

    @property
    def operators(self) -> list[Key]:
        return [key for key in self._definitions if self.entries(key)]

    def settings(self) -> Table:
        opsets = {f'max-opsets."{it or STANDARD_DOMAIN}"': n for it, n in self.opsets.items()}
        about = {"version": self.minor} | measured(f"onnxruntime {self.version}")
        return about | {"max-ir-version": self.ir_version} | opsets

    def entries(self, key: Key, newest: int | None = None) -> list[Table]:
        """The limits of an operator's kernels, up to an opset. Opsets that are alike share one."""
        if key == ("", "Constant"):
            return [{}]
        return list(by_opset(partial(self._at, key), newest or self.opsets.get(key[0], 1)))

    def _at(self, key: Key, opset: int) -> list[dict[str, list[str]]]:
        signature, definitions = signature_at(*key, opset), self._definitions.get(key)
        if signature is None or not definitions:
            return []
        found = [types_of(it, signature) for it in definitions if serves(it, signature.since)]
        kernels = merged(found + self._expanded.get(key, []))
        return sorted((narrower(types, signature) for types in kernels), key=str)

    def _loads(self, domain: str, opset: int, graph: str, ir_version: int = 8) -> bool:
        imports = ", ".join(f'"{name}": {n}' for name, n in {"": 13, domain: opset}.items())
        text = f"<ir_version: {ir_version}, opset_import: [{imports}]> {graph}"
        return self._runtime.complaint(onnx.parser.parse_model(text).SerializeToString()) == ""

    def _newest_opset(self, domain: str, opset: int) -> int:
        """The newest opset, from this one down, that a model of it loads with."""
        return next(older for older in range(opset, 0, -1) if self._loads(domain, older, EMPTY))

    def _expanded_types(self, domain: str, name: str) -> list[Types]:
        """Those that load through a function body of onnxruntime's own, which it does not list."""
        graph = "g ({0}[2] x) => ({0}[2] y) {{ y = {1}.{2} (x) }}"
        wide = ("double", "bfloat16")
        loaded = (it for it in wide if self._loads(domain, 1, graph.format(it, domain, name)))
        return [{"T": {*map(type_name, loaded)}}]


def by_opset(at: Callable[[int], list[dict[str, list[str]]]], newest: int) -> Iterator[Table]:
    """An entry for each kernel that `at` gives. Opsets that are alike share one."""
    for kernels, run in groupby(range(1, newest + 1), at):
        opsets = list(run)
        span = {"min-opset": opsets[0]} if opsets[0] > 1 else {}
        span |= {"max-opset": opsets[-1]} if opsets[-1] < newest else {}
        for types in kernels:
            yield span | {f"types.{variable}": names for variable, names in types.items()}


def serves(definition: Table, version: int) -> bool:
    """A kernel with no last version is for its first alone: a later one may mean something else."""
    first, last = definition["versions"]
    return bool(first <= version <= (first if last == UNBOUNDED else last))


def types_of(definition: Table, signature: Signature) -> Types:
    """What the kernel takes for each type variable, of the types that the signature allows."""
    limits = {v: {*map(type_name, names)} for v, names in definition["types"].items()}
    return {v: {*names} & limits.get(v, {*names}) for v, names in signature.types.items()}


def merged(kernels: list[Types]) -> list[Types]:
    """Kernels that differ in one type variable become one."""
    kept: list[Types] = []
    for kernel in (dict(kernel) for kernel in kernels if all(kernel.values())):
        twin = next((k for k in kept if sum(k[v] != kernel[v] for v in k) <= 1), None)
        if twin is None:
            kept.append(kernel)
        else:
            twin.update({v: twin[v] | kernel[v] for v in twin})
    return kept if len(kept) == len(kernels) else merged(kept)


def narrower(types: Types, signature: Signature) -> dict[str, list[str]]:
    return {v: sorted(names) for v, names in types.items() if names != {*signature.types[v]}}
