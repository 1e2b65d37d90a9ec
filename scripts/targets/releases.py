"""The files of `onnxruntime-cpu`: the newest release whole, and each older one as a difference."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing

from inferlint import analyze
from inferlint.signatures import history
from inferlint.targets import STANDARD_DOMAIN
from inferlint.targets.load import load
from scripts.targets.document import Key, Table, document, shared
from scripts.targets.registry import NAME, Release
from scripts.targets.runtime import Runtime
from tests.targets import rows


def newest(release: Release) -> str:
    settings = {
        "description": "onnxruntime, CPU provider",
        **release.settings(),
        "min-ir-version": 1,
        "include": [f"included/{NAME}-{part}.toml" for part in ("standard", "microsoft")],
        "casts.float16": "float32",
        "expands-functions": True,
        "needs-all-function-outputs": True,
    }
    return document(settings, shared({key: release.entries(key) for key in release.operators}))


def older(later: Release, releases: Iterable[Release]) -> Iterator[tuple[str, str]]:
    """The name and the text of each, which extends the one after it."""
    lifted: set[str] = set()
    for release in sorted(releases, key=lambda it: [*map(int, it.version.split("."))])[::-1]:
        settings = {"extends": f"{NAME}@{later.minor}"}
        settings |= {k: it for k, it in release.settings().items() if it != later.settings().get(k)}
        settings |= _removed(release, later)
        if lifts := sorted(_tolerated(release) - lifted):
            settings["lifts"] = lifts
            lifted.update(lifts)
        kernels = {
            key: entries
            for key in release.operators
            if (entries := release.entries(key)) != later.entries(key, release.opsets.get(key[0]))
        }
        limits = {key: list(_not_yet(key, release, later)) for key in release.operators}
        yield f"{NAME}@{release.minor}", document(settings, shared(kernels), shared(limits))
        later = release


def _removed(release: Release, later: Release) -> Table:
    gone = defaultdict(list)
    for domain, name in sorted({*later.operators} - {*release.operators}):
        gone[f'removes."{domain or STANDARD_DOMAIN}"'].append(name)
    return gone


def _not_yet(key: Key, release: Release, later: Release) -> Iterator[Table]:
    """onnxruntime's own operators gain inputs, outputs and attributes, and keep their version."""
    own, next_ = release.schemas.get(key), later.schemas.get(key)
    signatures = history(*key)
    if key[0] != "com.microsoft" or not (own and next_ and signatures):
        return
    signature, when = signatures[-1], f"which {later.minor} added"
    for side, parameters in (("inputs", signature.inputs), ("outputs", signature.outputs)):
        for index in range(own[side], min(next_[side], len(parameters))):
            reason = f"no {side[:-1]} {parameters[index].name}, {when}"
            yield {"needs": f"not given({side}[{index}])", "reason": reason}
    added = ({*next_["attributes"]} - {*own["attributes"]}) & {*signature.attributes}
    for name in sorted(added):
        default = signature.attributes[name].default
        needs = f"not given({name})" if default is None else f"{name} == {default!r}"
        yield {"needs": needs, "reason": f"no attribute {name}, {when}"}


def _tolerated(release: Release) -> set[str]:
    """The reasons of the newest release's limits that this one runs a call beyond."""
    reasons = set()
    with closing(Runtime("onnxruntime-run", release.packages)) as runtime:
        for row in rows.ROWS:
            model = rows.model(row, is_good=False)
            model.ir_version = min(model.ir_version, release.ir_version)
            model.opset_import[0].version = min(model.opset_import[0].version, release.opsets[""])
            if runtime.complaint(model.SerializeToString()) == "":
                node = model.graph.node[0]
                said = " ".join(it.message for it in analyze(model, target=NAME).diagnostics)
                limits = load(NAME).limits[node.domain, node.op_type]
                reasons |= {limit.reason for limit in limits if limit.reason in said}
    return reasons
