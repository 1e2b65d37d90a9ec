"""The targets whose runtime has no registry to read, and so is asked about probes."""

from __future__ import annotations

import pickle
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

import onnx

from inferlint.checks.target import check
from inferlint.targets import STANDARD_DOMAIN
from inferlint.targets.match import Type
from inferlint.targets.operands import Origins
from scripts.targets import wording
from scripts.targets.document import Key, Table, document, measured, shared
from scripts.targets.probes import Built
from scripts.targets.runtime import Runtime
from scripts.targets.seeds import seeds
from scripts.targets.survey import Record, Survey, Trial

SETTINGS: dict[str, Table] = {
    "onnxruntime-web": {"description": "onnxruntime-web, WASM build"},
    "openvino": {"description": "OpenVINO, CPU device on x86-64", "unlisted": "supported"},
    "qnn-htp": {
        "description": "onnxruntime's QNN provider, HTP backend of a Snapdragon 8 Gen 3",
        "host": "onnxruntime-cpu",
        "expands-functions": False,
        "folds-constants": True,
    },
    "tensorrt-rtx": {"description": "TensorRT-RTX's ONNX parser", "unlisted": "supported"},
}
PACKAGES = {"openvino": "OpenVINO", "qnn-htp": "onnxruntime-qnn", "tensorrt-rtx": "TensorRT-RTX"}
FALLS_BACK = "fallback to CPU EP"
ENOUGH = 20
"""Refusals, with no exception, by which a runtime is taken to hold no tensor of some kind."""


class Boundary:
    """The kinds of value that a runtime never holds, or never takes as an input or output."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        loaded: set[tuple[str, str]] = set()
        refused: Counter[tuple[str, str]] = Counter()
        for trial in trials:
            (refused if trial.complaint else loaded).update(self._kinds(trial))
        self._never = {it for it, count in refused.items() if count >= ENOUGH and it not in loaded}

    @staticmethod
    def _kinds(trial: Trial) -> set[tuple[str, str]]:
        kinds = {(place, _kind(it)) for place, types in trial.types.items() for it in types}
        is_dynamic = any(it.is_static is False for it in trial.types["inputs"])
        return kinds | ({("inputs", "dynamic")} if is_dynamic else set())

    def explains(self, trial: Trial) -> bool:
        return not self._never.isdisjoint(self._kinds(trial))

    def settings(self, otherwise: str) -> Table:
        never: dict[str, set[str]] = defaultdict(set)
        for place, kind in self._never:
            never[place].add(kind)
        never["outputs"] -= never["tensors"]
        settings: Table = {}
        for place, kinds in sorted(never.items()):
            if dtypes := sorted(kinds - {"dynamic", ""}):
                settings[f"{place}.without"] = dtypes
            if "dynamic" in kinds:
                settings[f"{place}.static"] = True
            if kinds and otherwise != "unsupported":
                settings[f"{place}.otherwise"] = otherwise
        return settings


def _kind(type_: Type) -> str:
    return (type_.name or "").partition("(")[0]


class Campaign:
    """All the probes of one runtime. A later run goes on from the folder `journal`, if given."""

    def __init__(self, name: str, runtime: Runtime, desktop: Runtime, journal: Path | None) -> None:
        self._desktop = desktop
        self._name, self._runtime, self._journal = name, runtime, journal
        self._version = ".".join(runtime.version.split(".")[:2])
        self._settings = SETTINGS[name].copy()
        if name == "onnxruntime-web":
            self._settings["extends"] = f"onnxruntime-cpu@{self._version}"
        self.surveys = {
            key: Survey(self._ask, probes, self._recorded(key)) for key, probes in seeds().items()
        }

    def _file(self, key: Key) -> Path | None:
        return self._journal and self._journal / self._runtime.version / ".".join([*key, "pickle"])

    def _recorded(self, key: Key) -> list[Record]:
        path = self._file(key)
        return pickle.loads(path.read_bytes()) if path and path.exists() else []

    def _record(self, key: Key) -> None:
        survey = self.surveys[key]
        print(*key, f"{len(survey.loaded)} of {len(survey.trials)} load", file=sys.stderr)
        if path := self._file(key):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(survey.records))

    def _ask(self, built: Built) -> str | None:
        """What the target's other keys decide is no question, nor what onnxruntime refuses too."""
        if self._settings.get("folds-constants") and Origins().is_folded(built.step):
            return None
        model = built.model.SerializeToString()
        complaint, base = self._runtime.complaint(model), self._settings.get("extends")
        if (
            complaint
            and base
            and (self._desktop.complaint(model) or check(built.analysis, base)[1])
        ):
            return None
        return complaint

    def _trials(self) -> list[Trial]:
        return [trial for survey in self.surveys.values() for trial in survey.trials]

    def run(self, effort: float) -> None:
        for key, survey in self.surveys.items():
            survey.explore(effort)
            self._record(key)
        boundary = Boundary(self._trials())
        for key, survey in self.surveys.items() if effort else ():
            survey.challenge(boundary.explains)
            self._record(key)

    def text(self) -> str:
        trials, is_guest = self._trials(), "host" in self._settings
        boundary = Boundary(trials)
        source = f"{PACKAGES.get(self._name, self._name)} {self._runtime.version}"
        settings = self._settings | {"version": self._version}
        settings |= measured(f"{source}, {len(trials):,} probes")
        if "unlisted" in settings:
            settings |= self._newest() | ({} if self._calls() else {"local-functions": False})
        settings |= boundary.settings("fallback" if is_guest else "unsupported")
        kernels: dict[Key, list[Table]] = {}
        limits: dict[Key, list[Table]] = {}
        for key, survey in self.surveys.items():
            if survey.loaded:
                limits[key] = self._limits(survey, boundary)
                kernels |= {key: [{}]} if is_guest else {}
            elif not is_guest and _is_missing(key, survey, boundary):
                kernels[key] = [{"support": "unsupported"}]
        return document(settings, shared(kernels), shared(limits))

    def _limits(self, survey: Survey, boundary: Boundary) -> list[Table]:
        causes = [each for each in survey.causes(boundary.explains) if each[0].lacks <= 0]
        kinds: Mapping[bool, list[wording.Traits]] = defaultdict(list)
        for cause, evidence in causes:
            if survey.has_subgraphs and any(".rank" in it.condition for it in cause.traits):
                continue  # A probe's subgraph does not change with the rank of its operands.
            fails = not any(FALLS_BACK in trial.complaint for trial in evidence)
            kinds["host" in self._settings and fails].append(cause.safest)
        loaded = [trial.traits for trial in survey.loaded]
        more = {"even-expanded": True} if "extends" in self._settings else {}
        return [
            table | more | ({"otherwise": "unsupported"} if fails else {})
            for fails, traits in kinds.items()
            for table in wording.limits(traits, loaded)
        ]

    def _newest(self) -> Table:
        """The newest IR version and opset, unless it loads any."""

        def loads(ir_version: int = 8, opset: int = 13) -> bool:
            head = f'<ir_version: {ir_version}, opset_import: ["": {opset}]>'
            model = onnx.parser.parse_model(head + "g (float[2] x) => (float[2] y) {y = Relu (x)}")
            return self._runtime.complaint(model.SerializeToString()) == ""

        ir_version = max(n for n in range(8, 100) if loads(ir_version=n))
        opset = max(n for n in range(13, 100) if loads(opset=n))
        newest = {"max-ir-version": ir_version, f'max-opsets."{STANDARD_DOMAIN}"': opset}
        return {key: number for key, number in newest.items() if number < 99}

    def _calls(self) -> bool:
        """Whether it loads a model that calls a function of its own."""
        model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 17, "local": 1]>
            g (float[2] x) => (float[2] y) {y = local.f (x)}
            <domain: "local", opset_import: ["": 17]> f (a) => (b) {b = Relu (a)}""")
        return self._runtime.complaint(model.SerializeToString()) == ""


def _is_missing(key: Key, survey: Survey, boundary: Boundary) -> bool:
    """The samples of a vendor's operator may all be beyond a kernel that real models suit.

    A sequence may be taken only between certain nodes.
    """
    witnesses = [it for it in survey.trials if it.is_witness and not boundary.explains(it)]
    witnesses = [it for it in witnesses if not it.has_containers]
    return survey.is_unknown or (key[0] != "com.microsoft" and len(witnesses) >= 8)


def probed(name: str, packages: Path, journal: Path | None, effort: float) -> str:
    with (
        closing(Runtime(name, packages)) as runtime,
        closing(Runtime("onnxruntime-cpu")) as desktop,
    ):
        campaign = Campaign(name, runtime, desktop, journal)
        campaign.run(effort)
        return campaign.text()
