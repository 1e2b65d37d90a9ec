"""Which inputs, dims and assumptions apply to which of several models."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from inferlint.engine.symbols import name_inputs
from inferlint.errors import InferlintError
from inferlint.ir.graph import Model
from inferlint.project.settings import Settings
from inferlint.readers.bounds import read_bounds
from inferlint.readers.expressions import names_in
from inferlint.request import NO_BATCH, with_inputs
from inferlint.text.spelling import did_you_mean, first_few


class Names(NamedTuple):
    """The names in a model that a setting can refer to."""

    inputs: tuple[str, ...]
    dims: tuple[str, ...]

    @classmethod
    def of(cls, model: Model, specs: Mapping[str, str]) -> Names:
        """An input's type from `specs` brings its own symbols."""
        declared = dict(model.graph.inputs)
        given = {name: spec for name, spec in specs.items() if name in declared}
        symbols = name_inputs(with_inputs(model, given).graph, {}).by_name
        return cls(tuple(declared), tuple(symbols))

    def applicable(self, settings: Settings) -> Settings:
        return settings._replace(
            inputs={name: spec for name, spec in settings.inputs.items() if name in self.inputs},
            dims={name: size for name, size in settings.dims.items() if name in self.dims},
            values={name: n for name, n in settings.values.items() if name in self.inputs},
            batch=settings.batch if settings.batch in (NO_BATCH, *self.dims) else None,
            assume=tuple(filter(self.covers, settings.assume)),
        )

    def covers(self, condition: str) -> bool:
        return self.bounds_input(condition) or all(n in self.dims for n in names_in(condition))

    def bounds_input(self, condition: str) -> bool:
        bounds = read_bounds(condition)
        return bounds is not None and bounds.name in self.inputs


def refuse_unused(settings: Settings, models: Sequence[Names]) -> None:
    """Raise for a setting that applies to none of the models."""
    alone = len(models) == 1
    lacks, has = ("the model has no", "it has") if alone else ("no model has the", "they have")
    of_sizes = [text for text in settings.assume if not any(m.bounds_input(text) for m in models)]
    symbols = [*settings.dims, *(name for text in of_sizes for name in names_in(text))]
    if settings.batch not in (None, NO_BATCH):
        symbols.append(str(settings.batch))
    for noun, wanted, known in (
        ("input", [*settings.inputs, *settings.values], _union(model.inputs for model in models)),
        ("dynamic axis", symbols, _union(model.dims for model in models)),
    ):
        for name in wanted:
            if name not in known:
                hint = did_you_mean(name, known) or f"; {has}: {first_few(known, 8) or 'none'}"
                raise InferlintError(f"{lacks} {noun} {name!r}{hint}")
    for condition in settings.assume:
        if not any(model.covers(condition) for model in models):
            raise InferlintError(f"no one model has every axis in {condition!r}")


def _union(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for group in groups for name in group))
