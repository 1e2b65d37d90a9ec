"""The cost of a net, as the library and the commands present it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

from inferlint.diagnostics import joined
from inferlint.dims import Dim
from inferlint.dims.atoms import has_broadcast
from inferlint.dims.polynomial import polynomial
from inferlint.dims.printing import as_meant
from inferlint.dims.search import given_all
from inferlint.engine.infer import infer_at
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis
from inferlint.ir.steps import Step
from inferlint.passes.contract import contract
from inferlint.passes.cost import shares
from inferlint.passes.cost.budget import Fit, fit
from inferlint.passes.cost.cache import bytes_per_token
from inferlint.passes.cost.memory import memory
from inferlint.passes.cost.modules import Module
from inferlint.passes.cost.shares import Part
from inferlint.passes.cost.work import tally
from inferlint.report import FORMAT, ValueInfo, info_of
from inferlint.text.spelling import first_few

Figure: TypeAlias = int | str
"""A number, or a Python expression in the symbols of the inputs."""

K = TypeVar("K", bound=Hashable)
_POWERS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}


class Share(NamedTuple):
    """What a module, with all that is in it, or a type of operator costs."""

    macs: Figure
    parameters: int
    weight_bytes: int


class Cost:
    """What `cost` found. It is not built directly."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._tally, self._memory = analysis, tally(analysis), memory(analysis)
        self.inputs: Mapping[str, ValueInfo] = {
            name: info_of(value) for name, value in analysis.inputs.values.items()
        }
        macs, self.parameters, self.weight_bytes = shares.whole(analysis)
        self.macs = figure(macs)
        self.peaks: Sequence[tuple[Figure, str]] = [
            (figure(size), _label(step)) for size, step in self._memory.peaks
        ]
        """The live bytes at each node where the peak may be, depending on the sizes."""
        sizes = [size for size, _ in self.peaks] or [figure(self._memory.lives.at_start)]
        self.peak_bytes: Figure = f"max({', '.join(map(str, sizes))})" if sizes[1:] else sizes[0]
        self.cache_bytes_per_token = figure(bytes_per_token(analysis))
        uncounted = {**self._memory.uncounted, **self._tally.uncounted}
        self.uncounted: Mapping[str, str] = {_label(step): why for step, why in uncounted.items()}
        """By node, why its products or its result are not in the figures."""
        self.notes: Sequence[str] = tuple(self._tally.notes)

    @cached_property
    def by_operator(self) -> Mapping[str, Share]:
        """The dearest first."""
        return _shares(shares.by_operator(self._analysis))

    @cached_property
    def by_module(self) -> Mapping[Module, Share]:
        """By the path of each module, the dearest first. A module includes those within it."""
        return _shares(shares.by_module(self._analysis))

    def as_meant(self) -> Cost:
        """Without the sizes at which the model runs only because an axis happens to broadcast.

        Its formulas are plainer, and a note says where they hold.
        """
        if not any(has_broadcast(item.macs) for item in self._tally.items):
            return self
        readings = (as_meant(clause.condition) for clause in contract(self._analysis))
        meant = [condition for condition, chance in readings if chance is not False]
        if not meant or (facts := given_all(self._analysis.shipped, meant)) is None:
            return self
        plainer = Cost(infer_at(self._analysis, facts))
        where = first_few(list(map(str, meant)), 3)
        plainer.notes = *plainer.notes, f"these hold where {where}; the JSON has every case"
        return plainer if plainer.uncounted.keys() <= self.uncounted.keys() else self

    def within(self, budget: int | str) -> Fit:
        """The greatest value of the one open size at which weights and activations fit."""
        peaks = [peak.bytes for peak in self._memory.peaks]
        return fit(self._analysis, read_bytes(budget), self.weight_bytes, peaks)

    def to_dict(self) -> dict[str, Any]:
        """What `inferlint cost --format json` prints."""
        return {
            "format": FORMAT,
            "inputs": {name: info.to_dict() for name, info in self.inputs.items()},
            "macs": self.macs,
            "parameters": self.parameters,
            "weight_bytes": self.weight_bytes,
            "peak_bytes": self.peak_bytes,
            "uncounted": list(self.uncounted),
            "reasons": dict(self.uncounted),
            "notes": list(self.notes),
            "peaks": [{"bytes": size, "node": node} for size, node in self.peaks],
            "cache_bytes_per_token": self.cache_bytes_per_token,
            "operators": {name: share._asdict() for name, share in self.by_operator.items()},
            "modules": {"/".join(path): share._asdict() for path, share in self.by_module.items()},
        }


def read_bytes(text: int | str) -> int:
    """`2GiB` is 2 * 1024**3, and `2GB` is 2 * 1000**3."""
    match = re.fullmatch(
        r"([0-9]{1,18}(?:\.[0-9]+)?) ?(?:([kmgt])(i?))?b?", str(text).strip().lower()
    )
    if not match:
        raise InferlintError(f"expected a number of bytes, such as 2GiB or 500MB, not {text!r}")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** _POWERS[match[2] or ""])


def figure(size: Dim) -> Figure:
    """A sum of costs is shown as a sum, even where a difference of products would be shorter."""
    if isinstance(size, int):
        return size
    if all(coefficient > 0 for _, coefficient in size.terms) and " - " in str(size):
        return " + ".join(str(polynomial([term])) for term in size.terms)
    return str(size)


def _label(step: Step) -> str:
    return joined(step.labels)


def _shares(parts: Mapping[K, Part]) -> dict[K, Share]:
    return {key: Share(figure(macs), *stored) for key, (macs, *stored) in parts.items()}
